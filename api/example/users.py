"""Synthetic users, whom they follow, and their posts, which are put together from stock phrases.

Gender shifts each of a user's habits a little, and chance shifts it as much, so the two groups
overlap. The shifts are invented to give the demo something to find, and say nothing of real people.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import exp
from random import Random
from typing import Any, NamedTuple

from ...core.attributes import Gender
from .accounts import PublicAccount, concepts, read_toml

COUNT = 200
_UNLABELLED = 12
_DECLARING = 4
"""Of the unlabelled users, how many state their pronouns."""
_PRONOUNS = {Gender.FEMALE: "she/her", Gender.MALE: "he/him"}
_MIDDLE_BIRTH_YEAR = 1972

_END = datetime(2026, 6, 30, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class SyntheticUser:
    id: str
    screen_name: str
    label: Gender | None
    pronouns: str | None
    region: str
    followers: int
    follows: tuple[str, ...]
    chattiness: float
    """The share of posts in the chatty voice."""
    sharing: float
    """The share of posts that are reposts."""


class SyntheticPost(NamedTuple):
    user: str
    text: str
    created_at: datetime
    is_repost: bool


def synthetic_users(accounts: Sequence[PublicAccount], random: Random) -> list[SyntheticUser]:
    parts = read_toml("users.toml")
    sides = {concepts()[gender].id: side for gender, side in (("female", 1), ("male", -1))}
    invented = list(parts["invented_accounts"])
    users = []
    for number in range(1, COUNT + 1):
        gender, side = random.choice([(Gender.FEMALE, 1), (Gender.MALE, -1)])
        names = parts["first_names"][gender] if random.random() < 0.4 else parts["nicknames"]
        from_last = COUNT - number
        follows = _follows(accounts, sides, side, random) + random.sample(invented, 2)
        users.append(
            SyntheticUser(
                id=f"synthetic_{number:03}",
                screen_name=f"{random.choice(names)}_syn_{number:03}",
                label=gender if from_last >= _UNLABELLED else None,
                pronouns=_declared(gender, from_last),
                region=random.choice(parts["regions"]),
                followers=int(random.lognormvariate(5, 0.9)),
                follows=tuple(follows),
                chattiness=_logistic(random.gauss(0.55 * side, 0.8)),
                sharing=_logistic(random.gauss(-2 + 0.2 * side, 0.5)),
            )
        )
    return users


def _declared(gender: Gender, from_last: int) -> str | None:
    if from_last == 0:
        return "they/them"
    return _PRONOUNS[gender] if from_last < _DECLARING else None


def _follows(
    accounts: Sequence[PublicAccount], sides: dict[str, int], side: int, random: Random
) -> list[str]:
    """Users lean towards people of their own gender, as the paper found, and of some age."""
    towards_women = random.gauss(0.35 * side, 0.35)
    towards_youth = random.gauss(0.1 * side, 0.25)
    keenness = random.gauss(-0.9, 0.3)

    def chance(account: PublicAccount) -> float:
        decades_younger = ((account.born or _MIDDLE_BIRTH_YEAR) - _MIDDLE_BIRTH_YEAR) / 10
        owners_side = sides.get(account.gender or "", 0)
        return _logistic(keenness + towards_women * owners_side + towards_youth * decades_younger)

    return [account.handle for account in accounts if random.random() < chance(account)]


def _logistic(value: float) -> float:
    return 1 / (1 + exp(-value))


def synthetic_posts(users: Sequence[SyntheticUser], random: Random) -> Iterator[SyntheticPost]:
    phrases = read_toml("posts.toml")
    for user in users:
        span = random.randint(20, 180) * 24 * 60
        for minutes_ago in sorted(random.sample(range(span), random.randint(15, 35)), reverse=True):
            is_repost = random.random() < user.sharing
            # Only synthetic users are reposted, so that no real person is given invented words.
            author = random.choice([u for u in users if u is not user]) if is_repost else user
            text = _compose(author, phrases, random)
            if is_repost:
                text = f"RT @{author.screen_name}: {text}"
            yield SyntheticPost(user.id, text, _END - timedelta(minutes=minutes_ago), is_repost)


def _compose(author: SyntheticUser, phrases: dict[str, Any], random: Random) -> str:
    voice = phrases["voices"]["chatty" if random.random() < author.chattiness else "dry"]
    topic = random.choice(phrases["topics"])
    if random.random() < 0.15:
        remark = random.choice(phrases["mentions"]).format(f"@{random.choice(author.follows)}")
    else:
        remark = random.choice(voice["remarks"]).format(random.choice(topic["subjects"]))

    def sometimes(choices: list[str], chance: float) -> str:
        return random.choice(choices) if random.random() < chance else ""

    parts = (
        sometimes(voice["openings"], 0.6),
        remark,
        sometimes(phrases["times"], 0.7),
        sometimes(voice["endings"], 0.6),
        sometimes(topic["hashtags"], 0.2),
        sometimes([f"https://example.org/{random.randrange(10_000)}"], 0.1),
    )
    return " ".join(filter(None, parts))
