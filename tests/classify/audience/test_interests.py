import polars as pl
import pytest

from entourage import api
from tests.support.people import even, named, posts_of, trained


def following(people, **followers):
    """Each handle is followed by a range of the users."""
    rows = [(user, handle) for handle, users in followers.items() for user in users]
    return {"users": people, "follows": pl.DataFrame(rows, ["user", "handle"], orient="row")}


def test_interests_are_shares_of_the_users_who_follow_one(celebrity_store):
    tables = following(
        named(25, 25),
        young_singer=range(30),
        other_singer=range(20, 40),
        old_politician=range(9),
        unlisted=range(12),
    )
    result = api.audience(tables, db=celebrity_store)
    assert result.links == "follow"
    assert result.interests.rows() == [
        ("celebrity", "Young Singer", 30, 0.75),
        ("celebrity", "Other Singer", 20, 0.5),
        ("account", "x/unlisted", 12, 0.3),
        ("occupation", "singer", 40, 1),
        ("famous_for", "Music", 40, 1),
    ]
    assert result.followed.filter(facet="famous_for").rows() == [("famous_for", "Music", 50, 1)]


def test_mentions_are_called_mentions(celebrity_store):
    posts = posts_of(**{f"u{n}": ["hello @young_singer"] for n in range(12)})
    result = api.audience(posts, db=celebrity_store)
    assert (result.links, result.interests["value"][0]) == ("mention", "Young Singer")


def test_no_user_and_no_small_account_is_named():
    users = named(10, 10).with_columns(screen_name=pl.format("user{}", "user"))
    tables = following(users, user3=range(4, 20), shy=range(20), star=range(20))
    tables["accounts"] = pl.DataFrame({"handle": ["shy"], "followers": [25]})
    assert api.audience(tables).interests["value"].to_list() == ["x/star"]


def test_compare_finds_the_difference_the_overlap_and_what_sets_each_apart(celebrity_store):
    a = following(named(160, 40), young_singer=range(120), rare=range(10), both=range(200))
    people = named(40, 160).with_columns(pl.col("user") + 180)
    b = following(people, old_politician=range(180, 280), young_singer=range(180, 185))
    b["follows"] = pl.concat([b["follows"], people.select("user", handle=pl.lit("both"))])
    result = api.compare(a, b, "bundled", db=celebrity_store)

    women = result.to_dict()["difference"]["female"]
    assert 0.45 < women["low"] < 0.6 < women["high"] < 0.8
    assert result.to_dict()["a"] == api.audience(a, "bundled", db=celebrity_store).to_dict()
    assert vars(result.overlap) == {"users": 20, "share_of_a": 0.1, "share_of_b": 0.1}
    assert result.distinctive.filter(facet="celebrity").rows() == [
        ("a", "celebrity", "Young Singer", 120, 0.6, None),
        ("b", "celebrity", "Old Politician", 100, 0.5, 0),
    ]
    assert "politician" in result.distinctive.filter(group="b", facet="occupation")["value"]
    assert "x/both" not in result.distinctive["value"]


def test_two_samples_of_one_audience_do_not_differ():
    a, b = (even(300, follows=8, seed=seed, prefix=f"{seed}-") for seed in (1, 2))
    result = api.compare(a, b, trained())
    assert not result.difference["female"].clear
    assert result.distinctive.is_empty()
    assert result.overlap.users == 0


def test_an_account_is_the_same_by_its_handle_or_its_id():
    a, b = following(named(50, 50), star=range(100)), {"users": named(50, 50)}
    a["accounts"] = pl.DataFrame({"handle": ["star"], "id": ["12345678"]})
    b["follows"] = b["users"].select("user", id=pl.lit("12345678"))
    assert api.compare(a, b, "bundled").distinctive.is_empty()


def test_follows_are_not_compared_with_mentions():
    posts = posts_of(**{f"u{n}": ["hello @someone"] for n in range(50)})
    result = api.compare(following(named(25, 25), star=range(50)), posts, "bundled")
    assert result.distinctive.is_empty()
    assert "not compared" in result.notices[0]


@pytest.mark.parametrize(("shared", "overlap"), [(0, 0), (3, None), (15, 15)])
def test_users_with_one_number_and_different_screen_names_are_different_people(shared, overlap):
    a = named(10, 10).with_columns(screen_name=pl.format("a{}", "user"))
    other = pl.when(pl.col("user") < shared).then("screen_name").otherwise(pl.format("b{}", "user"))
    assert api.compare(a, a.with_columns(screen_name=other)).overlap.users == overlap


def test_each_cell_is_set_against_the_rest():
    people = named(100, 100).with_columns(club=pl.col("user") < 120)
    result = api.audience(following(people, star=range(90), all=range(200)), "bundled", by="club")
    club = result.breakdown.row(0, named=True)
    assert (club["value"], club["class"]) == ("true", "female")
    assert 0.6 < club["difference_low"] < 100 / 120 < club["difference_high"]
    assert result.distinctive.rows() == [("true", "account", "x/star", 90, 0.75, 0)]
