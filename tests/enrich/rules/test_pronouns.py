import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.attributes import Gender
from entourage.core.records import PronounCounts
from entourage.enrich.rules.articles import count_pronouns, pronoun_gender
from tests.support.wikitext import count_words, marked_up_articles, oracle_counts

NOT_PROSE = [
    "{{quote|He said}}",
    "{{Infobox|a={{b|his {{c|him}} he}}|d=[[He|his]]\n|}}",
    "{{{he|his}}}",
    "<ref>He wrote</ref>",
    '<REF name="his/him">{{cite|title=He}} his</ref >',
    '<ref name="he" />',
    "<!-- he -- {{ his -->",
    "\n{| class=he\n| his\n|-\n|\n{|\n| him\n|}\n| he\n|}\n",
    "\n:{|\n| {{a\n|}} his\n|}\n",
    "<table><tr><td><TABLE>he</TABLE>his</td></tr></table>",
    "[[File:He.jpg|thumb|He and [[His Band|his band]] at [http://a.org his] home]]",
    "[[ image : He.jpg|his]]",
    "[[File:A.jpg|thumb|He at [http://a.org his home]]]",
    "<gallery>\nA.jpg|He\n</gallery>",
    "[[Category:He and his]]",
    "[[de:He]]",
    "[[He Said|a film]]",
    "[[He: His Life|a film]]",
    "[https://example.org/he/his a site]",
    "https://example.org/his-life",
    '<span title="he">a</span>',
    "<nowiki>{{</nowiki>",
    "\n== Further reading ==\n* ''His Life''\n=== More ===\n* ''He''\n== Later ==\n",
]


@pytest.mark.parametrize("markup", NOT_PROSE)
def test_only_prose_counts(markup):
    assert count_pronouns(f"She sang. {markup} Her song.") == PronounCounts(he=0, she=2)


@pytest.mark.parametrize(
    ("wikitext", "he", "she"),
    [
        ("He, HIM and his; she, Her and hers.", 3, 3),
        ("They gave her her due. He's here; “she’d” go—he said.", 2, 3),
        ("the hen, this shed, other heroes, ashes, Hélène, éhe, Sher, himself", 0, 0),
        ("'''She''' and ''[[Solo album|her]]'' <small>hers</small>", 0, 3),
        ("[[Her]]o and [[Star Wars: A New Hope|his film]]", 1, 0),
        ("[[mtv: a history|his book]] and [[wikt:song|his song]]", 2, 0),
        ("[[Film|his {{nowrap|first}} film]]<ref name=a/> He left.<ref>she</ref>", 2, 0),
        ("<blockquote>She spoke.</blockquote>", 0, 1),
        ("", 0, 0),
    ],
)
def test_whole_words_in_prose_count(wikitext, he, she):
    assert count_pronouns(wikitext) == PronounCounts(he, she)


@pytest.mark.parametrize("stray", ["{{", "}}", "[[", "]]", "[[File:A.jpg|", "<ref>", "</ref>", "<"])
def test_stray_markup_hides_nothing(stray):
    assert count_pronouns(f"She {stray} sang her {{{{he}}}} song <ref>his</ref>") == (0, 2)


def test_an_unclosed_comment_runs_to_the_end():
    assert count_pronouns("She <!-- he his") == (0, 1)


@pytest.mark.parametrize(
    "piece",
    ["{{", "{{a", "[[", "[[a|", "[[File:", "<ref>", "<ref ", "<a", "\n{|", "\n", " ", ":", "\n=="],
)
def test_a_page_of_unclosed_markup_is_read(piece):
    # Wikipedia's largest pages are 2 MB. A quadratic scan of this would never finish.
    assert count_pronouns("She " + piece * 200_000 + " her") == (0, 2)


def test_deep_nesting_is_read():
    assert count_pronouns("{{he " * 50_000 + "}}" * 50_000 + "she") == (0, 1)


WORDS = st.sampled_from(["he", "His", "him", "She", "her", "hers", "the", "shed"])


@given(st.lists(WORDS | st.sampled_from(NOT_PROSE)))
def test_markup_between_words_changes_nothing(pieces):
    plain = " ".join(piece for piece in pieces if piece not in NOT_PROSE)
    assert count_pronouns(" ".join(pieces)) == count_words(plain)


@given(st.text("{}[]|<>!-/=:\n refTABLEſİ"))
def test_markup_alone_has_no_pronouns(wikitext):
    assert count_pronouns(wikitext) == (0, 0)


@pytest.mark.parametrize(
    ("counts", "gender"),
    [
        (PronounCounts(3, 0), Gender.MALE),
        (PronounCounts(20, 30), Gender.FEMALE),
        (PronounCounts(0, 2), None),
        (PronounCounts(20, 29), None),
        (PronounCounts(0, 0), None),
        (None, None),
    ],
)
def test_thin_or_close_counts_give_no_gender(counts, gender):
    assert pronoun_gender(counts).value is gender


def test_real_articles_get_the_verdict_of_a_full_parser(reference_data):
    # The parser is slow, so this takes a sample. The benchmark compares every article.
    pages = marked_up_articles(reference_data / "world" / "wikipedia.xml.bz2")[::4]
    agreed = [
        pronoun_gender(count_pronouns(p)).value is pronoun_gender(oracle_counts(p)).value
        for p in pages
    ]
    assert sum(agreed) >= 0.99 * len(pages) > 0
