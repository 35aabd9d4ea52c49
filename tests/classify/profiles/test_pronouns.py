import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.classify.profiles.pronouns import MAY_DECLARE, declared_gender, without_pronouns
from tests.support.profiles import profile, profiles

DECLARATIONS = {
    "female": [
        "she/her",
        "She / Her / Hers",
        "she|her",
        "she, her, hers",
        "𝓼𝓱𝓮/𝓱𝓮𝓻",
        "ella/she",
        "sie/ihr",
        "pronouns: she",
        "🌻she/her🌻",
        "☀️she/her",
        "she ♡ her",
        "she//her",
        "sʜᴇ/ʜᴇʀ",
        "🅢🅗🅔/🅗🅔🅡",
        "hun/hende",
        "elle/she",
        "Pronombres: ella",
        "вона/її",
        "she/her/hän",
        "https://en.pronouns.page/she/her",
    ],
    "male": [
        *("he/him", "HE/HIM/HIS", "he-him", "he him his", "he/él", "ele/dele", "il/lui"),
        *("🏳️‍🌈he/him", "he•his", "er/he", "on/jego", "han/honom", "Pronomen: er", "pronoun.is/he"),
    ],
    "non-binary": [
        "they/them",
        "she/they",
        "he/they",
        "she/he",
        "xe/xem",
        "it/its",
        "any pronouns",
        "she/her or they/them",
        "he/him, she/her",
        "he or they",
        "her/them",
        "ella/elle",
        "il/iel",
        "hen/hun",
        "die/diens",
        "sie/dey",
        "они/их",
        "(any/all)",
        "cualquier pronombre",
        "pronouns.page/she&they",
        "pronoun.is/she?or=they",
        "genderfluid",
        "queer nonbinary software engineer",
    ],
}
CASES = [(text, gender) for gender, texts in DECLARATIONS.items() for text in texts]


@pytest.mark.parametrize(("text", "gender"), CASES)
def test_reads_a_declaration_wherever_it_stands(text, gender):
    for user in (
        profile(pronouns=text),
        profile(name=f"Ada Obi ({text})"),
        profile(bio=f"Cats, love them | Chicago, IL | {text} | views my own"),
    ):
        assert declared_gender(user).to_list() == [gender]


@pytest.mark.parametrize(
    ("text", "gender"),
    [
        ("She", "female"),
        ("him", "male"),
        ("he, they", "non-binary"),
        ("any", "non-binary"),
        ("il", "male"),
        ("Elle", "female"),
        ("✨ sie ✨", "female"),
        ("ask me about it", None),
        ("", None),
    ],
)
def test_the_pronouns_column_needs_no_slash(text, gender):
    assert declared_gender(profile(pronouns=text)).to_list() == [gender]


@pytest.mark.parametrize(
    "bio",
    [
        "She believed she could",
        "He is risen",
        "If a reader writes, he/she gets an answer",
        "To each his/her own",
        "Gifts for him/her",
        "ER/IL nurse",
        "cache/hit ratio",
        "on/off switch collector",
        "Head of IT/ITS services",
        "Whoever he or she may be",
        "She, her husband and a van",
        "Pronouns: on request",
        "pronouns are all made up",
        "example.org/he/him",
        "https://pronouns.page/@hedy",
        "alt of @she_her",
        None,
    ],
)
def test_prose_declares_nothing(bio):
    assert declared_gender(profile(bio=bio)).to_list() == [None]


@pytest.mark.parametrize(
    "bio",
    [
        "Engaged to @kit (they/them)",
        "pfp by @inkwell (he/him)",
        "header: @inkwell (she/her)",
        "💍 @kit (he/him)",
        "Servant to Mochi (she/her), a cat",
        "My rabbit Otto is he/him",
        "my dog's pronouns are he/him",
        "dad to one teen (Ash, they/them)",
        "Mãe de Lia (ela/dela)",
        "Jo (she/her) & Bea (she/her) talk about films",
        "Hosts: Al (he/him), Bo (they/them)",
        "never she/her",
        "husband is he/him",
        "Spouse (they/them) and I keep bees",
        "Stop asking if I'm he/him",
        "she/her gays are valid",
        "Gifts for him/her/them",
        "Don't call me he/him",
        "I don't use any pronouns",
        "All pronouns are valid",
        "they/them in bio = instant block",
        "he/him dni",
        "People who put she/her everywhere tire me",
        'Tired of the "they/them" debate',
        "non-binary ally",
        "Father of a nonbinary teen",
        "Non-binary rights are human rights",
        "A club for women, trans, non-binary, and intersex cyclists",
        "not non-binary",
        "Research on non-binary codes",
        "Two cats and my kid (nonbinary)",
        "Partner: Jo, she/her",
        "Proud mom of a trans son, he/him",
        "Dad to Mia, she/her",
        "Biographer of Kit Obi (they/them)",
        "Driver for Dr. Ada Obi (she/her)",
        "Making a show with @al (he/him) about bees",
    ],
)
def test_pronouns_that_are_not_the_writers_declare_nothing(bio):
    assert declared_gender(profile(bio=bio)).to_list() == [None]


@pytest.mark.parametrize(
    "bio",
    [
        "she/her. Married to @sam (he/him)",
        "dating @kit (they/them) | she/her",
        "she/her. @kit (he/him) took the photo",
        "Jo (she/her), married to Al (he/him)",
        "she/her, never they/them",
        "not he/him. she/her",
        "Mother of 2 (she/her)",
        "Wife, sister, daughter (she/her)",
        "Engineer @acme (she/her)",
        "I love my dog, she/her",
        "not a bot she/her",
        "Let's talk about it // she/her",
        "Chicago, IL / she/her",
        "she/her/ON",
        "she/her, IT/ITS lead",
        "Mum of two boys she/her",
        "she/her dni if rude",
        "she/her is fine",
        "My pronouns are she/her",
        "she/her | non-binary ally",
        "Mum of a son, she/her",
        "Professor of History (she/her) at Leeds",
        "Researcher with @acme (she/her)",
        "pfp: @inkwell, she/her",
    ],
)
def test_her_own_pronouns_are_found_among_others(bio):
    assert declared_gender(profile(bio=bio)).to_list() == ["female"]


def test_a_stated_gender_wins_over_pronouns():
    assert declared_gender(profile(pronouns="she/her", bio="Poet. Non-binary."))[0] == "non-binary"


def test_the_location_is_read_last_and_only_for_pronouns():
    users = profiles(location=["Leeds | he/him", "he/him", "Enby"], bio=[None, "she/her", None])
    assert declared_gender(users).to_list() == ["male", "female", None]


@pytest.mark.parametrize(
    "text", ["she/her", "He / Him", "they them", "ona/jej", "он/его", "ꜱʜᴇ/ʜᴇʀ"]
)
def test_the_filter_for_posts_lets_declarations_through(text):
    assert pl.Series([f"New here, {text}!", "New here!"]).str.contains(MAY_DECLARE).to_list() == [
        True,
        False,
    ]


@given(st.lists(st.text(max_size=8) | st.sampled_from([*dict(CASES), "my cat (he/him)"])))
def test_an_answer_ignores_the_other_users(bios):
    together = declared_gender(profiles(bio=bios)).to_list()
    assert together == [declared_gender(profile(bio=bio))[0] for bio in bios]


def test_the_column_wins_over_the_bio():
    assert declared_gender(profile(pronouns="he/him", bio="she/her"))[0] == "male"


def test_removal_leaves_the_rest():
    texts = pl.Series(["Ada (she/her)", "𝓐da said she would", None])
    assert without_pronouns(texts).to_list() == ["Ada  ", "𝓐da said she would", None]
    assert texts[0] == "Ada (she/her)"


@pytest.mark.parametrize(
    "name", ["AdaSheHer", "Ada_she_her", "Ada_he/him/his", "Adatheythem", "Ada (she)"]
)
def test_removal_takes_pronouns_that_are_run_into_a_name(name):
    assert without_pronouns(pl.Series([name]))[0].strip("_ ") == "Ada"


@given(st.lists(st.sampled_from([*dict(CASES), "cats", "|", "(", ")", "🌈"]), max_size=5))
def test_nothing_is_declared_after_removal(parts):
    bio = without_pronouns(pl.Series([" ".join(parts)]))[0]
    assert declared_gender(profile(bio=bio))[0] is None
