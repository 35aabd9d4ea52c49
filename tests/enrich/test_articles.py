"""From a sitelink to pronoun counts, through the API and the dump alike."""

import bz2
import json
from dataclasses import replace
from pathlib import Path

import pytest

from entourage import api
from tests.support.views import celebrities
from tests.support.wikidata import (
    XML_END,
    XML_START,
    as_xml,
    page_xml,
    person,
    prose,
)

PAGES = {
    "Ada Lark (singer)": prose("she", 10) + "{{Quote|he he he}}<ref>his book</ref>",
    "The Larks": prose("he", 20) + "\n== Members ==\n",
    "Bo Drummer": "#REDIRECT [[The Larks#Members]]",
    "Cy Bassist": "#REDIRECT [[The Larks]]",
    "Ada Maiden": "#REDIRECT [[Ada Lark (singer)]]",
    'Dé "Q" & Co: Live': prose("he", 11),
    "Ed Lark": "#REDIRECT [[Ada Lark (singer)]]",
    "Jo Reed": prose("he") + "{{Hndis|Reed, Jo}}",
    "Reed": prose("he") + "{{ human name disambiguation }}",
    "Jo Reed (boxer)": "{{Other uses|Reed (disambiguation)}}{{Disambiguation needed}}<!--{{dab}}-->"
    + prose("he"),
    "Circle One": "#REDIRECT [[Circle Two]]",
    "Circle Two": "#REDIRECT [[Circle One]]",
}
COUNTS = {
    "Ada Lark (singer)": (0, 10),
    "ada Lark (singer)": (0, 10),
    "Ada Maiden": (0, 10),
    'Dé "Q" & Co: Live': (11, 0),
    "Bo Drummer": (None, None),
    "Cy Bassist": (None, None),
    "Ed Lark": (None, None),
    "Jo Reed": (None, None),
    "Reed": (None, None),
    "Jo Reed (boxer)": (12, 0),
    "Circle One": (None, None),
    "No such page": (None, None),
    "Bad [title]": (None, None),
}


@pytest.fixture(scope="module")
def loaded(wiki):
    wiki.load(as_xml(PAGES).encode())


def people(titles):
    return [person(f"Q1{n}", None, f"p{n}", title=title) for n, title in enumerate(titles)]


def counts(db):
    return {
        row["wikipedia_title"]: (row["he_count"], row["she_count"])
        for row in celebrities(db).values()
    }


def write_multistream():
    streams, index = [bz2.compress(XML_START.encode())], ""
    for number, page in enumerate(PAGES.items()):
        escaped = page[0].replace("&", "&amp;").replace('"', "&quot;")
        index += f"{sum(map(len, streams))}:{number}:{escaped}\n"
        streams.append(bz2.compress(page_xml(*page).encode()))
    Path("enwiki-multistream-index.txt.bz2").write_bytes(bz2.compress(index.encode()))
    path = Path("enwiki-multistream.xml.bz2")
    path.write_bytes(b"".join(streams) + bz2.compress(XML_END.encode()))
    return path


@pytest.mark.parametrize(
    "source", ["api", "xml", "folder", "multistream", "multistream without its index"]
)
def test_only_the_subjects_own_article_is_counted(dump, wikipedia, loaded, source):
    dump.holds(*people(COUNTS))
    if source == "api":
        options = {"wikipedia_api": wikipedia.url}
    elif source == "xml":
        Path("pages.xml").write_text(as_xml(PAGES))
        options = {"wikipedia_dump": "pages.xml"}
    elif source == "folder":
        Path("parts").mkdir()
        Path("parts/SHA256SUMS").write_text("not a part")
        for number, page in enumerate(PAGES.items()):
            Path(f"parts/enwiki-p{number}.xml.bz2").write_bytes(
                bz2.compress(as_xml(dict([page])).encode())
            )
        options = {"wikipedia_dump": "parts"}
    else:
        options = {"wikipedia_dump": write_multistream()}
        if "without" in source:
            Path("enwiki-multistream-index.txt.bz2").unlink()
    assert dump.enrich(all_wikidata=True, **options).articles_owed == 0
    assert counts(dump.db) == COUNTS


def rewriting(change):
    def fault(real):
        document = json.loads(real().body)
        change(document)
        return replace(real(), body=json.dumps(document).encode())

    return fault


def test_the_pages_own_item_settles_a_redirect(dump, wikipedia, loaded):
    def add_items(document):
        for page in document["query"]["pages"]:
            page["pageprops"] = {"wikibase_item": "Q10"}

    dump.holds(*people(["Cy Bassist", "Ada Maiden"]))
    wikipedia.fault = lambda request: rewriting(add_items)
    dump.enrich(all_wikidata=True, wikipedia_api=wikipedia.url)
    assert counts(dump.db) == {"Cy Bassist": (20, 0), "Ada Maiden": (None, None)}


def test_the_wikis_own_mark_of_a_disambiguation_page_is_believed(dump, wikipedia, loaded):
    def mark(document):
        document["query"]["pages"][0]["pageprops"] = {"disambiguation": ""}

    dump.holds(*people(["The Larks"]))
    wikipedia.fault = lambda request: rewriting(mark)
    dump.enrich(all_wikidata=True, wikipedia_api=wikipedia.url)
    assert counts(dump.db) == {"The Larks": (None, None)}


def test_a_slow_reply_is_followed_by_five_seconds_of_quiet(dump, wikipedia, fast_time):
    dump.holds(*people(f"Absent {n}" for n in range(60)))
    asked = []
    wikipedia.fault = lambda request: asked.append(fast_time.time()) or fast_time.sleep(2)
    dump.enrich(all_wikidata=True, wikipedia_api=wikipedia.url, pace=api.Pace())
    assert asked[1] - asked[0] >= 7


def test_pages_past_the_size_limit_of_a_reply_are_still_read(dump, wiki, wikipedia):
    titles = [f"Enormous {n}" for n in range(7)]
    wiki.load(as_xml({title: prose("she", 9) + "x" * 2_000_000 for title in titles}).encode())
    dump.holds(*people(titles))
    dump.enrich(all_wikidata=True, wikipedia_api=wikipedia.url)
    assert counts(dump.db) == dict.fromkeys(titles, (0, 9))
    assert len(wikipedia.requests) > 1


def test_fifty_titles_go_in_a_request(dump, wikipedia):
    dump.holds(*people(f"Absent {n}" for n in range(120)))
    dump.enrich(all_wikidata=True, wikipedia_api=wikipedia.url)
    assert [len(request.text.split("|")) for request in wikipedia.requests] == [50, 50, 20]


def test_a_refresh_downloads_only_what_changed(dump, wiki, wikipedia):
    wiki.load(as_xml({"Steady": prose("he"), "Edited": prose("he")}).encode())
    dump.holds(*people(["Steady", "Edited"]))
    dump.enrich(all_wikidata=True, wikipedia_api=wikipedia.url)
    wiki.edit("Edited", prose("she"))
    wikipedia.requests.clear()
    dump.enrich(refresh_after="0", wikipedia_api=wikipedia.url)
    assert [each.text for each in wikipedia.requests if "content" in each.form["rvprop"]] == [
        "Edited"
    ]
    assert [row["gender"] for _, row in sorted(celebrities(dump.db).items())] == ["male", "female"]


def test_articles_with_no_source_stay_owed(dump, wikipedia, loaded, entourage, monkeypatch):
    monkeypatch.setenv("ENTOURAGE_WIKIPEDIA_API", wikipedia.url)
    dump.holds(*people(["Ada Maiden"]))
    result = entourage(
        "enrich", "--all-wikidata", "--wikidata-dump", "wikidata.json", "--db", dump.db
    )
    assert (result.status, wikipedia.requests) == (0, [])
    assert "left for a later run" in result.out
    dump.enrich(wikipedia_api=wikipedia.url)
    assert counts(dump.db) == {"Ada Maiden": (0, 10)}


def test_a_page_that_one_source_lacks_is_asked_of_the_next_and_never_erased(
    dump, wikipedia, loaded
):
    dump.holds(*people(["Ada Lark (singer)"]))
    Path("few.xml").write_text(as_xml({"Other": "text"}))
    dump.enrich(all_wikidata=True, wikipedia_dump="few.xml")
    dump.enrich(wikipedia_api=wikipedia.url)
    dump.enrich(refresh_after="0", wikipedia_dump="few.xml")
    assert counts(dump.db) == {"Ada Lark (singer)": (0, 10)}


@pytest.mark.parametrize("old", [prose("he"), "#REDIRECT [[Band#Members]]"])
def test_an_older_dump_does_not_replace_a_newer_count(dump, old):
    dump.holds(*people(["Page"]))
    Path("new.xml").write_text(as_xml({"Page": prose("she")}, revision=9))
    Path("old.xml").write_text(as_xml({"Page": old}, revision=3))
    dump.enrich(all_wikidata=True, wikipedia_dump="new.xml")
    dump.enrich(refresh_after="0", wikipedia_dump="old.xml")
    assert counts(dump.db) == {"Page": (0, 12)}


def test_a_removed_sitelink_takes_its_counts_along(dump):
    dump.holds(*people(["Page"]))
    Path("pages.xml").write_text(as_xml({"Page": prose("she")}))
    dump.enrich(all_wikidata=True, wikipedia_dump="pages.xml")
    dump.holds(*people([None]))
    dump.enrich(refresh_after="0")
    assert counts(dump.db) == {None: (None, None)}
    assert celebrities(dump.db)["Q10"]["gender"] is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.xml", as_xml(PAGES).encode()[:-30], "closing </mediawiki>"),
        ("cut.xml.bz2", bz2.compress(as_xml(PAGES).encode())[:-30], "cut off"),
        ("other.xml", b"<html></html>", "expected Wikipedia's XML dump"),
        (
            "entities.xml",
            b'<!DOCTYPE m [<!ENTITY a "she">]>' + as_xml(PAGES).encode().replace(b"She", b"&a;"),
            "undefined entity",
        ),
    ],
)
def test_a_damaged_dump_leaves_the_articles_owed(dump, name, content, cause):
    dump.holds(*people(["Ada Lark (singer)"]))
    Path(name).write_bytes(content)
    with pytest.raises(api.InputError, match=f"{name}.*{cause}"):
        dump.enrich(all_wikidata=True, wikipedia_dump=name)
    assert api.status(db=dump.db).articles_owed == 1
