"""Predictions with no labels and no model."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import logit

from entourage import api
from entourage.classify.bundled import adaptation
from tests.support.people import even, people, posts_of

NAMES = {"female": "Maria Obi", "male": "Robert Obi"}


def partly_named(tables, every=2):
    """Without labels, and with a clear name for some users. Also the labels, and who has none."""
    truth = tables["users"]["gender"]
    nameless = np.arange(len(truth)) % every > 0
    names = truth.replace_strict(NAMES).set(pl.Series(nameless), None)
    return tables | {"users": tables["users"].select("user", name=names)}, truth, nameless


def test_it_learns_the_language_of_a_corpus_from_its_named_users():
    tables, truth, nameless = partly_named(even(300, lean=0.6))
    as_shipped = api.predict(tables, "bundled")
    assert as_shipped["basis"].to_list() == ["names", "no evidence"] * 150

    found = api.predict(tables)
    assert set(found["basis"]) == {"adapted model"}
    assert (found["gender"] == truth).filter(nameless).mean() > 0.85


def test_it_learns_a_corpus_s_own_celebrities(caplog):
    tables, truth, nameless = partly_named(even(400, posts=0, follows=12, lean=1.2))
    assert (api.predict(tables)["gender"] == truth).filter(nameless).mean() > 0.8
    assert "`entourage enrich` on this corpus" in caplog.text


def test_a_name_that_made_a_label_counts_once_and_noise_adds_nothing():
    tables, _, nameless = partly_named(even(300, lean=0, follows=6))
    by_name, adapted = (api.predict(each)["p_female"] for each in (tables["users"], tables))
    sureness = [np.abs(logit(each.filter(~nameless))).mean() for each in (by_name, adapted)]
    assert sureness[1] == pytest.approx(sureness[0], rel=0.1)
    assert (adapted - 0.5).abs().filter(nameless).mean() < 0.1


def test_an_audience_of_mostly_men_does_not_shift_what_a_name_says():
    tables, _, nameless = partly_named(people({"female": 60, "male": 540}, lean=0))
    assert api.predict(tables)["p_female"].filter(nameless).mean() == pytest.approx(0.5, abs=0.07)


def test_too_few_named_users_leave_the_bundled_model_as_it_is():
    tables, _, _ = partly_named(even(60, lean=1))
    assert_frame_equal(api.predict(tables), api.predict(tables, "bundled"))


def test_the_sample_is_bounded_and_does_not_depend_on_the_order(monkeypatch, caplog):
    caplog.set_level("INFO", "entourage")
    monkeypatch.setattr(adaptation, "MOST_USERS", 80)
    tables, _, _ = partly_named(even(300, lean=0.6))
    forwards = api.predict(tables)
    assert "on 80 users" in caplog.text
    backwards = api.predict(tables | {"users": tables["users"].reverse()})
    assert_frame_equal(forwards, backwards.reverse(), abs_tol=2e-4)


def test_labels_in_the_corpus_are_never_read():
    tables = even(120, lean=1)
    assert set(api.predict(tables)["basis"]) == {"no evidence"}


def test_non_binary_is_declared_and_never_guessed():
    tables, _, _ = partly_named(even(200, lean=0.6))
    declaring = pl.int_range(pl.len()) % 10 == 1
    tables["users"] = tables["users"].with_columns(
        pronouns=pl.when(declaring).then(pl.lit("they/them"))
    )
    for model in (None, api.train(tables, labels_from="names,pronouns")):
        found = api.predict(tables, model)
        assert found.select((pl.col("gender") == "non-binary") == declaring).to_series().all()


def test_a_third_class_of_a_users_own_labels_keeps_its_training_share():
    model = api.train(people({"female": 90, "male": 90, "non-binary": 20}, lean=0))
    found = api.predict(even(100, lean=0, seed=3), model)
    assert found["p_non-binary"].mean() == pytest.approx(0.1, abs=0.03)
    assert "non-binary" not in found["gender"]


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/a https://example.org/b",
        "Heute waren wir mit den Kindern im Wald spazieren, danach gab es warmen Kuchen.",
        "Hoje fomos passear com as crianças, e depois não houve tempo nenhum para o bolo.",
        "今日は子供たちと森を散歩しました。",
    ],
)
def test_posts_that_cannot_be_read_count_for_nothing(text):
    assert api.predict(posts_of(ada=[text] * 20))["basis"].item() == "no evidence"


@pytest.mark.parametrize(
    ("text", "gender"),
    [
        ("So excited for brunch with my husband, I love my new dress 😍", "female"),
        ("What a game mate, that was never a penalty, the ref is a joke", "male"),
        ("Estoy cansada pero muy contenta, mi novio me hizo la cena ❤️", "female"),
        ("Qué golazo, el mejor jugador del partido y del equipo", "male"),
    ],
)
def test_posts_in_english_and_spanish_are_read(text, gender):
    found = api.predict(posts_of(ada=[text] * 10)).select("gender", "basis", "evidence")
    assert found.row(0) == (gender, "bundled model", "posts")


def test_the_celebrities_followed_count_with_no_labels(celebrity_store):
    follows = posts_of(ada=["young_singer", "other_singer"], bo=["old_politician"])
    tables = {"follows": follows.rename({"text": "handle"})}
    ada, bo = api.predict(tables, db=celebrity_store)["p_female"]
    assert ada > 0.5 > bo
    assert set(api.predict(tables)["basis"]) == {"no evidence"}


@pytest.mark.parametrize("model", [None, "bundled"])
def test_explanations_add_up(model):
    tables, _, _ = partly_named(even(200, lean=0.6))
    tables["users"] = tables["users"].with_columns(bio=pl.lit("Proud mum, and I love to run"))
    found = api.predict(tables, model, explain=True)
    confidence = pl.max_horizontal("p_female", "p_male")
    gap = 1 / (1 + (-pl.sum_horizontal("^odds_.*$")).exp()) - confidence
    assert found.select(gap.abs().max()).item() < 0.01
    assert found.columns[-2:] == ["screen_name", "name"]
    assert "name (+" in found["strongest_features"][0]


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("users", "bio", pl.col("name")),
        ("users", "bio", pl.when(name=NAMES["male"]).then(pl.lit("he/him"))),
        ("posts", "text", pl.lit("")),
        ("posts", "text", pl.format("RT @friend_of_{}: hello", "user")),
        ("follows", "handle", "friend_of_" + pl.col("user")),
    ],
)
def test_a_corpus_with_nothing_to_teach_leaves_the_bundled_model_as_it_is(table, column, value):
    users = partly_named(even(120, posts=0), every=1)[0]["users"]
    rows = users.with_columns(value.alias(column))
    tables = {"users": users} | {table: rows if table == "users" else rows["user", column]}
    assert_frame_equal(api.predict(tables), api.predict(tables, "bundled"))


@pytest.mark.parametrize("model", [None, "bundled"])
def test_a_signature_does_not_count_a_name_again(model):
    words = ["the", "day", "was", "so", "good", "and", "we", "love", "it", "sarah"]
    tables, _, _ = partly_named(even(120, words=words), every=1)
    users = pl.DataFrame({"user": ["signs", "does not"], "name": "Sarah"})
    posts = posts_of(**{"signs": ["a lovely day Sarah"], "does not": ["a lovely day"]})
    model = model or api.train(tables, labels_from="names")
    signs, does_not = api.predict({"users": users, "posts": posts}, model)["p_female"]
    assert signs == pytest.approx(does_not, abs=0.002)
