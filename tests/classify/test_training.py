import polars as pl
import pytest

from entourage import api
from tests.support.people import even, people


def named(tables):
    """Without a gender column, and with names that say it."""
    name = pl.col("gender").replace({"female": "Maria Obi", "male": "Robert Obi"})
    return tables | {"users": tables["users"].select("user", name=name)}


def test_groups_without_data_are_dropped_with_a_notice(caplog):
    caplog.set_level("INFO", "entourage")
    assert api.train(even(20)).provenance.groups == (
        "lexicon",
        "behaviour",
        "ngrams",
        "style",
        "bundled",
    )
    assert "Dropped age, celebrity-gender, famous-for, knowledge" in caplog.text


def test_it_is_an_error_when_no_group_is_left():
    with pytest.raises(api.InputError, match=r"No feature group has data.*entourage enrich"):
        api.train(even(20), features="age")


def test_names_label_users_and_stay_out_of_the_features():
    tables = named(even(60, lean=0))
    signed = tables["posts"].join(tables["users"], on="user")
    tables["posts"] = signed.select("user", text=pl.col("text") + " " + pl.col("name"))
    model = api.train(tables, labels_from="names")
    assert model.provenance.label_origin == "first names"
    assert model.provenance.class_counts == {"female": 30, "male": 30}
    assert "screen-name" not in model.provenance.groups
    result = api.evaluate(tables, labels_from="names", folds=3)
    assert result.accuracy < 0.7
    assert any("agreement with first names" in notice for notice in result.notices)


def test_pronouns_win_over_names_as_labels_and_unsure_users_get_none():
    tables = named(even(40))
    row = pl.int_range(pl.len())
    tables["users"] = tables["users"].with_columns(
        pronouns=pl.when(row < 6).then(pl.lit("they/them")),
        name=pl.when(row < 37).then("name").otherwise(pl.lit("Robert Quote Bot")),
    )
    counts = api.train(tables, labels_from="names,pronouns").provenance.class_counts
    assert counts == {"female": 14, "male": 17}


def test_any_column_can_be_the_target():
    tables = people({"18-24": 10, "25-34": 10, "35+": 10}, lean=2)
    tables["users"] = tables["users"].select("user", age="gender", pronouns=pl.lit("she/her"))
    predictions = api.predict(tables, api.train(tables, target="Age"))
    assert predictions.columns[:6] == ["user", "age", "p_18-24", "p_25-34", "p_35+", "basis"]
    assert predictions["age"].equals(tables["users"]["age"])


@pytest.mark.parametrize(
    ("label", "name", "answer"),
    [("brand", None, "brand"), ("X", "Harbour Town Council", "x"), ("agender", None, "unknown")],
)
def test_a_class_of_organisations_is_not_overruled(label, name, answer):
    tables = people({"female": 20, "male": 20, label: 20}, lean=2)

    def called(name):
        theirs = pl.when(pl.col("gender") == label).then(pl.lit(name, pl.String))
        return tables | {"users": tables["users"].with_columns(name=theirs)}

    api.train(called(name), "a.model", features="ngrams")
    found = api.predict(called("Harbour Town Council"), "a.model")
    assert set(found["gender"][40:].str.to_lowercase()) == {answer}


def test_a_class_of_two_is_left_out_with_a_warning(caplog):
    model = api.train(people({"female": 10, "male": 10, "non-binary": 2}))
    assert model.classes == ["female", "male"]
    assert "too few to learn from: non-binary" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "party"}, "no column 'party'. They have user, platform, gender"),
        ({"target": "user"}, "60 different labels"),
        ({"target": "basis"}, "Rename yours"),
        ({"target": "odds_age"}, "Rename yours"),
        ({"labels_from": "pronouns"}, "declared pronouns gave no labels"),
        ({"labels_from": "faces"}, "Use one of names, pronouns"),
        ({"labels_from": "names", "features": "screen-name"}, "both labels and features"),
        ({"features": "ngram"}, "Unknown feature group of the default preset 'ngram'"),
        ({"features": "ngrams", "preset": "paper"}, "of the paper preset 'ngrams'"),
        ({"last_posts": 0}, "at least 1"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(api.InputError, match=message):
        api.train(even(60), **options)


def test_a_misspelt_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="last_post"):
        api.train(even(20), last_post=3)


def test_the_bundled_model_keeps_its_own_lexicon_beside_the_users(tmp_path):
    (tmp_path / "own.dic").write_text("%\n1\tfondness\n%\nlove\t1\n")
    tables = even(40, words=["i", "love", "the", "game", "my", "dress"], lean=1)
    tables["users"] = tables["users"].with_columns(bio=pl.lit("I love my family"))
    api.train(tables, "a.model", lexicon=tmp_path / "own.dic")
    assert {"odds_lexicon", "odds_bundled"} <= {
        *api.predict(tables, "a.model", explain=True).schema
    }
    own, default = (
        api.predict(tables, api.train(tables, features="bundled", lexicon=lexicon))
        for lexicon in (tmp_path / "own.dic", None)
    )
    assert own.equals(default)


@pytest.mark.parametrize("column", ["name_odds", "stored_kind", "row", "author"])
def test_a_users_own_column_is_not_lost_to_a_working_one(column):
    tables = people({"a": 10, "b": 10})
    tables["users"] = tables["users"].rename({"gender": column})
    assert api.train(tables, target=column, features="style").classes == ["a", "b"]


def test_the_bundled_score_alone_is_refused_where_it_cannot_serve():
    for call in (api.features, api.train):
        with pytest.raises(api.InputError, match="Name another group"):
            call(people({"non-binary": 10, "male": 10}), features="bundled")
