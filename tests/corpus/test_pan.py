import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.corpus.reading import read_corpus
from tests.support.files import read, refusal, rows, write


def author(*texts, attribute=""):
    documents = "".join(f"\t<document{attribute}><![CDATA[{text}]]></document>\n" for text in texts)
    return f'<author lang="en">\n<documents>\n{documents}</documents>\n</author>\n'


@pytest.mark.parametrize(
    ("truth", "column", "value"),
    [
        ("a1:::female", "gender", "female"),
        ("a1:::F:::25-34:::0.3:::0.5:::0.1:::0.2:::0.2", "age_group", "25-34"),
        ("a1:::female:::new zealand", "variety", "new zealand"),
        ("a1:::human:::female", "kind", "human"),
    ],
)
def test_each_years_truth(truth, column, value):
    write("pan/truth.txt", truth + "\r\n")
    write("pan/text/a1.xml", author("fish &amp; chips\t\t", "again", "again"))
    corpus = read_corpus("pan")
    assert corpus.users.select("user", "gender").row(0) == ("a1", "female")
    assert rows(corpus.users, column) == [value]
    assert rows(corpus.posts, "text") == ["fish & chips", "again", "again"]


@given(st.lists(st.text("a<>]\n é", max_size=8).filter(lambda t: "]]>" not in t), min_size=1))
def test_the_fast_route_and_the_parser_agree(texts):
    for content in (author(*texts), author(*texts, attribute=' id="1"')):
        assert rows(read(content, "a.xml").posts, "text") == [text.strip() for text in texts]


def test_entities_are_not_expanded():
    content = '<!DOCTYPE a [<!ENTITY e "text">]>\n<author><document>&e;</document></author>'
    assert "never expanded" in refusal(content, "a.xml")


def test_faults_are_placed():
    assert "a.xml, line 2" in refusal("<author>\n<document>cut</author>", "a.xml")
    assert "limit" in refusal("<author>" + "<a>" * 200, "a.xml")
    assert "truth.txt, line 2" in refusal("a:::female\nb\n", "truth.txt")


def test_other_xml_in_the_folder_costs_no_author():
    write("pan/a.xml", "<settings/>")
    write("pan/b.xml", author("hi"))
    assert rows(read_corpus("pan").posts, "user") == ["b"]
