import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.classify.profiles.descriptions import DESCRIPTIONS, self_descriptions

BIOS = {
    "female_role": [
        *("Mum of two", "wife to a good man and mother of 4", "Stay at home mom", "boy mom"),
        *("Theo's mama", "𝐌𝐨𝐭𝐡𝐞𝐫, runner", "Mamá de dos", "Mãe, avó", "Maman de 3 garçons"),
        *("Mutter zweier Kinder", "Moeder van twee", "Mor till två", "Żona i matka", "Мама двоих"),
    ],
    "male_role": [
        *("Husband, dad", "girl dad", "Father of a daughter and a son", "Son of a preacher man"),
        *("Padre y esposo", "Papà di Luca", "Vader van drie", "Far til to", "Муж и отец"),
    ],
    "female_word": ["Studentin in Köln", "Abogada", "Just a girl", "daddy's girl", "Dziennikarka"],
    "male_word": ["Ingeniero", "Lehrer aus Bonn", "mama's boy", "A guy who codes"],
    "has_husband": ["I love my husband", "Amo a mi marido"],
    "has_wife": [
        "Here for my wife and daughter",
        "Ich liebe meine Frau",
        "Married to a great wife",
    ],
    "female_emoji": ["🤷‍♀️"],
    None: [
        *("In memory of mum", "R.I.P. Grandma", "Miss you dad", "Your mom", "not a mother"),
        *("Tips for the busy mom", "I love my mom, dad and sister", "dad jokes", "Mother Nature"),
        *("So far so good", "Man Utd", "Darth Vader", "@mom https://example.org/dad", "", None),
    ],
}
CASES = [(bio, name) for name, bios in BIOS.items() for bio in bios]


def described(*bios):
    return self_descriptions(pl.Series(bios, dtype=pl.String))


@pytest.mark.parametrize(("bio", "expected"), CASES)
def test_finds_what_the_writer_is_and_nothing_else(bio, expected):
    found = [name for name, value in zip(DESCRIPTIONS, described(bio)[0], strict=True) if value]
    assert found == ([expected] if expected else [])


@given(st.lists(st.text(max_size=10) | st.sampled_from(list(dict(CASES))), max_size=4))
def test_a_row_ignores_the_other_users(bios):
    assert described(*bios).tolist() == [described(bio)[0].tolist() for bio in bios]
