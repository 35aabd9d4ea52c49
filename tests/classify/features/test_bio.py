import numpy as np
import pytest

from entourage import api
from tests.support.profiles import profiles

ENGLISH = ["I love football and coffee ⚽", "Teacher who loves books and coffee ⚽"] * 3
GERMAN = ["Ich mag Fußball und Kaffee", "Bücher und Kaffee sind mein Leben"] * 3


def evidence(bios, **columns):
    users = profiles(user=list(map(str, range(len(bios)))), bio=bios, **columns)
    return api.evidence(api.Corpus(users.with_columns(platform=users["platform"].fill_null("x"))))


def fitted(bios, min_users=2, **columns):
    return api.GROUPS["bio"](min_users=min_users).fit(evidence(bios, **columns))


def features(group, bio):
    row = group.transform(evidence([bio])).toarray()[0]
    return {name for name, value in zip(group.feature_names(), row, strict=True) if value}


def test_reads_descriptions_categories_words_and_characters():
    found = features(fitted(ENGLISH), "Mum who loves tennis")
    assert {"<female_role>", "<sport>", "loves", "[love]"} <= found


def test_learns_no_handle_link_pronoun_own_name_or_rare_word():
    bios = ["Zelda here, she/her. Tea with @quixote at https://vvv.example/a or jjj.com/b"] * 3
    group = fitted([*bios, "kumquat"], name=["Zelda Hart"] * 4)
    learned = " ".join(group.feature_names()).lower()
    assert "tea" in learned
    assert not [part for part in ("zeld", "she", "quix", "vvv", "jjj", "kumq") if part in learned]


@pytest.mark.parametrize(
    ("training", "bio"),
    [
        (ENGLISH, "Leidenschaftlich gern unterwegs in den Bergen ⚽"),
        (ENGLISH, "Люблю футбол"),
        (ENGLISH, "サッカーが好きです"),
        (ENGLISH, "https://example.org @someone"),
        (ENGLISH, None),
        (GERMAN, "Teacher who loves books"),
    ],
)
def test_a_bio_that_cannot_be_read_counts_for_nothing(training, bio):
    group = fitted(training)
    assert features(group, bio) == set()
    assert group.amount(evidence([bio, training[0]])).astype(bool).tolist() == [False, True]


def test_a_self_description_counts_in_a_language_that_was_not_learned():
    group = fitted(ENGLISH)
    assert features(group, "Madre y abuela, jubilada") == {"<female_role>"}
    assert group.amount(evidence(["Madre y abuela, jubilada"]))[0] > 0


def test_a_short_self_description_is_trusted_as_a_long_bio_is():
    short, described, long = fitted(ENGLISH).amount(evidence(["Coffee", "Dad", ENGLISH[1] * 3]))
    assert short < long <= described


def test_a_row_ignores_the_other_users():
    group, bios = fitted(ENGLISH), ["Dad. Coffee!", None, "books and football", "⚽"]
    alone = [group.transform(evidence([bio])).toarray()[0] for bio in bios]
    assert np.array_equal(group.transform(evidence(bios)).toarray(), alone)


def test_a_model_learns_from_bios_alone_and_can_be_saved(tmp_path):
    bios = [f"{hobby} fan number {n}" for n in range(30) for hobby in ("ballet", "chess")]
    users = evidence(bios).users.drop("_stored_kind", "gender")
    corpus = api.Corpus(users.with_columns(gender=np.array(["female", "male"] * 30)))
    api.save_model(api.train(corpus), tmp_path / "bios.model")
    strangers = api.Corpus(evidence(["I like chess", "ballet!"]).users.drop("_stored_kind"))
    predicted = api.predict(strangers, model=tmp_path / "bios.model")
    assert predicted["gender"].to_list() == ["male", "female"]
