"""Synthetic users' posts, put together from stock phrases."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any, NamedTuple

from .facts import read_toml
from .users import SyntheticUser

_END = datetime(2026, 6, 30, tzinfo=UTC)


class Post(NamedTuple):
    user: str
    text: str
    created_at: datetime
    is_repost: bool


def synthetic_posts(users: Sequence[SyntheticUser], random: Random) -> Iterator[Post]:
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
            yield Post(user.id, text, _END - timedelta(minutes=minutes_ago), is_repost)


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
