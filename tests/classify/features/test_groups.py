"""Each group's figures, on users small enough to work out by hand."""

from datetime import date

import polars as pl
import pytest

from entourage import api
from tests.support.people import AS_OF, posts_of


def features(tables, group, **options):
    table = api.features(tables, features=group, **options)
    rows = table.rename(lambda name: name.removeprefix(f"{group}:")).rows(named=True)
    return {row.pop("user"): row for row in rows}


def follows_of(**handles):
    return {"follows": posts_of(**handles).rename({"text": "handle"})}


def test_behaviour_has_the_six_measures(celebrity_store):
    posts = posts_of(ada=["#a #b four", "RT @bo: #theirs", "six #c", "ab"]).with_columns(
        created_at=pl.Series(["2020-01-01", "2020-01-02", "2020-01-05", "2020-01-09"])
    )
    users = pl.DataFrame({"user": ["ada"], "followers": [30], "following": [120]})
    follows = follows_of(ada=["young_singer", "friend", "cousin", "neighbour"])
    tables = {"users": users, "posts": posts, **follows}
    assert features(tables, "behaviour", db=celebrity_store)["ada"] == {
        "posts_per_day": 4 / 8,
        "hashtags_per_day": 3 / 8,
        "mean_post_length": (10 + 6 + 2) / 3,
        "reposts_per_day": 1 / 8,
        "followers_per_following": 0.25,
        "celebrity_share_of_follows": 0.25,
    }


def test_a_span_under_a_day_counts_as_one():
    times = pl.Series(["2020-01-01T10:00:00Z", "2020-01-01T10:05:00Z"])
    posts = posts_of(ada=["a", "b"]).with_columns(created_at=times)
    assert features(posts, "behaviour")["ada"]["posts_per_day"] == 2


def test_a_missing_input_is_missing_not_zero():
    measures = features(posts_of(ada=["hi @bo"]), "behaviour")["ada"]
    assert {name for name, value in measures.items() if value is not None} == {"mean_post_length"}


def test_the_neighbourhood_has_5_2_and_13_shares(celebrity_store):
    tables = follows_of(
        ada=["Young_Singer", "other_singer", "old_politician", "miscounted_actor", "a_firm"],
        bo=["a_stranger"],
    )
    age, gender, field = (
        features(tables, group, db=celebrity_store, as_of=AS_OF)
        for group in ("age", "celebrity-gender", "famous-for")
    )
    assert age["ada"] == {"<23": 0.25, "23-29": 0.25, "30-39": 0.25, "40-49": 0, "50+": 0.25}
    assert gender["ada"] == {"female": 0.75, "male": 0.25}
    assert (len(field["ada"]), field["ada"]["Music"], field["ada"]["Politics"]) == (13, 0.4, 0.2)
    assert gender["bo"] == {"female": None, "male": None}


def test_the_paper_goes_by_counted_pronouns(celebrity_store):
    tables = follows_of(ada=["miscounted_actor"])
    found = features(tables, "celebrity-gender", db=celebrity_store, preset="paper")
    assert found["ada"] == {"female": 0, "male": 1}


@pytest.mark.parametrize(("as_of", "bucket"), [(None, "<23"), (date(2023, 1, 1), "23-29")])
def test_ages_are_taken_at_the_last_post_unless_told(celebrity_store, as_of, bucket):
    posts = posts_of(ada=["hi @young_singer"]).with_columns(created_at=pl.lit("2022-05-01"))
    assert features(posts, "age", db=celebrity_store, as_of=as_of)["ada"][bucket] == 1


def test_mentions_stand_in_only_without_a_follow_list(celebrity_store, caplog):
    caplog.set_level("INFO", "entourage")
    posts = posts_of(ada=["hi @old_politician"], bo=["RT @old_politician: vote"])
    tables = {"posts": posts, **follows_of(ada=["young_singer"])}
    found = features(tables, "celebrity-gender", db=celebrity_store)
    assert (found["ada"]["male"], found["bo"]["male"]) == (0, 1)
    assert "mention or repost stand in: 1." in caplog.text


def test_the_corpus_counts_win_over_the_stores(celebrity_store):
    tables = follows_of(ada=["young_singer", "old_politician"])
    tables["accounts"] = pl.DataFrame({"handle": ["old_politician"], "followers": [10_000]})
    assert features(tables, "celebrity-gender", db=celebrity_store)["ada"]["female"] == 1


def test_an_id_finds_a_renamed_account_and_rules_out_an_impostor(celebrity_store):
    follows = pl.DataFrame(
        {"user": ["ada", "bo"], "handle": ["renamed", "young_singer"], "id": ["7000000", "999"]}
    )
    found = features({"follows": follows}, "celebrity-gender", db=celebrity_store)
    assert (found["ada"]["female"], found["bo"]["female"]) == (1, None)


def test_knowledge_carries_over_to_an_unseen_celebrity(celebrity_store):
    tables = follows_of(a=["young_singer"], b=["young_singer"], c=["other_singer"])
    X = api.evidence(tables, db=celebrity_store)
    group = api.GROUPS["knowledge"]().fit(X[:2])
    assert "knowledge:occupation singer" in group.get_feature_names_out()
    assert group.transform(X[2]).toarray().tolist() == group.transform(X[0]).toarray().tolist()


def test_followed_leaves_out_small_and_rarely_followed_accounts():
    tables = follows_of(**{f"u{n}": ["star", "small", f"friend{n}"] for n in range(5)})
    tables["accounts"] = pl.DataFrame({"handle": ["small"], "followers": [50]})
    assert list(features(tables, "followed")["u0"]) == ["x/star"]


def test_celebrity_language_is_the_profile_of_followed_posters():
    users = pl.DataFrame({"user": ["star", "friend", "fan"], "followers": [90_000, 9, 9]})
    posts = posts_of(star=["my mother"], friend=["football"])
    tables = {"users": users, "posts": posts, **follows_of(fan=["star", "friend"])}
    profile = features(tables, "celebrity-language")["fan"]
    assert profile == features(tables, "lexicon")["star"]

    group = api.GROUPS["celebrity-language"]().fit(api.evidence(tables))
    later = api.evidence(follows_of(newcomer=["star"]))
    assert group.transform(later)[0].tolist() == list(profile.values())


def test_the_lexicon_reads_cleaned_up_words(tmp_path):
    dic = tmp_path / "own.dic"
    dic.write_text("%\n1\tself\n2\ttime\n%\ni\t1\nday*\t2\n")
    found = features(posts_of(ada=["idk #BestDayEver"]), "lexicon", lexicon=dic)["ada"]
    assert found == pytest.approx({"self": 1 / 6, "time": 1 / 6})


def test_style_counts_habits_a_token():
    habits = features(posts_of(ada=["sooo good!!! well... NO 😂 :)"]), "style")["ada"]
    used = {name for name, share in habits.items() if share == 1 / 8}
    assert used == {
        "lengthened_word",
        "repeated_exclamation",
        "ellipsis",
        "capitals",
        "emoji",
        "emoticon",
    }


def test_ngrams_keep_emoji_and_case_and_stay_within_a_post():
    terms = features(posts_of(a=["OMG 😂", "next"], b=["OMG 😂", "next"], c=["alone"]), "ngrams")[
        "a"
    ]
    assert {"omg", "😂", "omg 😂", "[␣OMG]"} <= terms.keys()
    assert not {"😂 next", "alone"} & terms.keys()


@pytest.mark.parametrize(
    ("posts", "feminine"),
    [
        (["Estoy muy cansada", "hoy me siento tan solo", "soy la única"], 2 / 3),
        (["tô muito cansado"], 0),
        (["Je suis pas fatiguée"], 1),
        (["Я уже пришла, он не пришёл"], 1),
        (["ella está cansada", "así soy", "cansada del lunes"], None),
    ],
)
def test_agreement_counts_what_writers_say_of_themselves(posts, feminine):
    tables = posts_of(ada=posts, bo=["estoy listo"])
    assert features(tables, "agreement")["ada"]["feminine"] == feminine
