import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.attributes import FamousFor
from entourage.core.errors import InputError
from entourage.core.records import Item
from entourage.enrich.rules.categories import default_text, parse_categories
from entourage.enrich.rules.derive import Deriver

HEADER = "category,term,weight,note\n"
CLEAN = HEADER + "Art,Q7,,potter\nScience & Technology,Sound Engineer,,\nMusic,sound,0.5,\n"


def outcomes(text):
    derive = Deriver(parse_categories(text, "map.csv"), {})
    items = [Item("Q1", occupations=("Q7",))]
    items += [Item("Q1", description=d) for d in ("sound engineer", "sound", "actor")]
    return [derive(item, None).famous_for for item in items]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("0.5", "0,5"),
        CLEAN.replace(",", " , "),
        CLEAN.upper(),
        CLEAN.lower().replace("&", "and"),
        "Our mapping,,,\n\n" + CLEAN.replace("\n", ",,\n,,,\n"),
        CLEAN + "# a comment, with, many, commas, in it\n" + CLEAN,
        CLEAN.replace("Q7", "https://www.wikidata.org/wiki/Q7"),
        CLEAN.replace("potter", '"potter, or\n""ceramicist"""'),
        '"Term","Category"\n"Q7","Art"\n"sound engineer","Science & Technology"\nsound,Music',
    ],
)
def test_a_file_replaces_the_mapping_however_it_was_saved(text):
    assert outcomes(text) == ["Art", "Science & Technology", "Music", "Miscellaneous"]


def test_an_accent_matches_however_it_is_encoded():
    terms = parse_categories(HEADER + "Acting,seiyu\u0304", "map.csv")
    assert terms.in_phrase("Japanese seiy\u016b").meaning is FamousFor.ACTING


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Cookery,chef,,", "Unknown category 'Cookery'. Use one of Acting, Art"),
        (",chef,,", "Unknown category ''"),
        ("Art", "the term '' is neither"),
        ("Art,33999,,", "the term '33999' is neither"),
        ("Art,patron of the arts,,", "cut after 'patron'"),
        ("Art,paint*,,", "may have * only before"),
        ("Art,potter,heavy,", "the weight 'heavy'"),
        ("Art,potter,0,", "the weight '0'"),
        ("Art,potter,nan,", "the weight 'nan'"),
        ("Art,potter,0,5,note", "more cells"),
        ("Music,q7,,", "line 2 maps 'Q7' too"),
        ('Art,"potter,,\nArt,painter,,', "Check its quotes"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(row, cause):
    with pytest.raises(InputError) as error:
        parse_categories(CLEAN + row, "map.csv")
    assert str(error.value).startswith("map.csv, line 5: ")
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no header"), ("Art,potter", "no header"), (HEADER, "no rows")]
)
def test_a_file_without_a_mapping_is_refused(text, cause):
    with pytest.raises(InputError, match=f"map.csv has {cause}"):
        parse_categories(text, "map.csv")


@given(st.text('Art,;"\n\r\0 *Q1._'))
def test_any_rows_are_read_or_refused_by_name(rows):
    try:
        assert outcomes(CLEAN + rows)[0] is FamousFor.ART
    except InputError as error:
        refusal = str(error)
    else:
        return
    assert refusal.startswith("map.csv, line ")


def test_every_shipped_word_finds_its_own_category():
    terms = parse_categories(default_text(), "shipped")
    rows = [row for row in csv.DictReader(io.StringIO(default_text())) if row["term"][0] != "Q"]
    assert {row["category"] for row in rows} == set(FamousFor)
    for row in rows:
        assert terms.in_phrase(row["term"]).meaning == row["category"], row
