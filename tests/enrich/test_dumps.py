"""Wikidata's dumps: packed, damaged, partial or out of date."""

import bz2
import gzip
import json
import re
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from stringzilla import Str

from entourage import api
from entourage.core.platforms import PLATFORMS
from entourage.db.scratch import ScratchLog
from entourage.enrich.sources import dump_file, json_dump
from entourage.enrich.sources.dump_file import DumpFile
from entourage.enrich.sources.entity import concept_of, entity_type, listings_of
from entourage.enrich.sources.json_dump import Skimmer
from entourage.enrich.sources.statements import FactReader
from entourage.services.clock import Clock
from tests.support.views import celebrities, matches, rows, snapshot
from tests.support.wikidata import BAND, SINGER, as_json, as_rdf, claim, entity, person

PEOPLE = [person(f"Q{n}0", f"Star {n}", f"star{n}") for n in range(1, 40)]
JSON, RDF = as_json(PEOPLE).encode(), as_rdf(PEOPLE).encode()
ACCOUNTS = "handle\nstar1\nstar39\nnobody\n"
RIGHT = {"star1": "Q10", "star39": "Q390", "nobody": "not_found"}


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0x55]) + content[middle + 1 :]


WHOLE = {
    "all.json.gz": gzip.compress(JSON[:999]) + gzip.compress(JSON[999:]),
    "all.json.bz2": bz2.compress(JSON),
    "windows.json": JSON.replace(b"\n", b"\r\n"),
    "filtered.ndjson": "".join(json.dumps(each) + "\n" for each in PEOPLE).encode(),
    "sorted.jsonl": "\n".join(json.dumps(each, sort_keys=True) for each in PEOPLE).encode(),
    "all.nt.gz": gzip.compress(RDF),
    "own-statement-names.nt": re.sub(rb"statement/[Qq]\d+-", b"statement/s", RDF),
    "all.ttl.bz2": bz2.compress(RDF),
}
DAMAGED = {
    "cut.json": (JSON[:-8], "line 40: not a whole entity"),
    "cut.jsonl": (b'{"id":"Q1","claims":{"P31":[{}', "line 1: not an entity"),
    "unclosed.json": (JSON[:-2], "closing ] is missing"),
    "garbled.json": (JSON.replace(b'"star5"', b'"star5'), "line 6: not an entity"),
    "cut.json.gz": (gzip.compress(JSON)[:-40], "cut off"),
    "flipped.json.gz": (flipped(gzip.compress(JSON)), "damaged"),
    "plain.json.gz": (JSON, "damaged"),
    "cut.json.bz2": (bz2.compress(JSON)[:-40], "cut off"),
    "second-stream-cut.jsonl.bz2": (
        bz2.compress(JSON[2:-3] + b"\n") + bz2.compress(JSON)[:-40],
        "cut off",
    ),
    "flipped.json.bz2": (flipped(bz2.compress(JSON)), "damaged"),
    "empty.json": (b"", "one entity"),
    "indented.json": (json.dumps(PEOPLE, indent=1).encode(), "one entity"),
    "page.json": (b"<html>Not found</html>", "one entity"),
    "other.json": (b'{"handle": "star1"}', "line 1: not an entity"),
    "simplified.ndjson": (
        b'{"id":"Q1","labels":{"en":"A"},"claims":{"P2002":["a"]}}\n',
        "--simplify",
    ),
    "qualified.ndjson": (b'{"id":"Q1","claims":{"P2002":[{"value":"a"}]}}\n', "--simplify"),
    "cut.nt": (RDF[:-30], "line"),
    "cut.nt.gz": (gzip.compress(RDF)[:-40], "cut off"),
    "truthy.nt": (b"".join(x for x in RDF.splitlines(True) if b"/statement/" not in x), "truthy"),
}


@pytest.mark.parametrize("name", WHOLE)
def test_each_packing_and_layout_is_read(dump, name):
    Path(name).write_bytes(WHOLE[name])
    dump.enrich(ACCOUNTS, wikidata_dump=name)
    assert matches(dump.db) == RIGHT


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_dump_is_an_error_that_marks_nobody(dump, name):
    content, cause = DAMAGED[name]
    Path(name).write_bytes(content)
    with pytest.raises(api.InputError, match=f"{name}.*{cause}"):
        dump.enrich(ACCOUNTS, wikidata_dump=name)
    assert set(matches(dump.db).values()) == {"pending"}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(JSON) - 2))
def test_no_cut_of_a_dump_passes_for_the_whole(end):
    Path("cut.json").write_bytes(JSON[:end])
    source = json_dump.JsonDump(DumpFile(Path("cut.json"), Clock()), FactReader())
    source.expect([PLATFORMS["x"]], ())
    with pytest.raises(api.InputError):
        source.listings(PLATFORMS["x"])
    source.close()


def test_skimming_misses_nothing_that_parsing_finds_in_real_entities(reference_data):
    log, labels, parsed = ScratchLog(), {}, 0
    skimmer, kind = Skimmer([PLATFORMS["x"]], (), log), entity_type(FactReader())
    dump = gzip.decompress((reference_data / "world/raw-entities.json.gz").read_bytes())
    for line in (each.rstrip(b",") for each in dump.splitlines()[1:-1]):
        whole = msgspec.json.decode(line, type=kind)
        if skimmer.needs_parsing(Str(line)):
            parsed += 1
            continue
        assert not listings_of(whole, PLATFORMS["x"])
        assert not concept_of(whole).parents
        if concept_of(whole).label and b"Q13442814" not in line:
            labels[whole.id] = concept_of(whole).label
    assert len(labels) > 400 > parsed > 5
    assert dict(log.find(labels)) == labels


def test_a_qualifier_is_not_taken_for_a_parent_class():
    tricky = entity("Q1", '"P279":[', claim("P31", "Q9", P279="Q8"), claim("P279", "Q7"))
    Path("tricky.json").write_text(as_json([tricky]))
    with closing(
        json_dump.JsonDump(DumpFile(Path("tricky.json"), Clock()), FactReader())
    ) as source:
        assert next(source.concepts(["Q1"])).found == {"Q1": ("Q1", '"P279":[', ("Q7",))}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([b"</p>", b"<", b"/p", b"text"])).map(b"".join), st.integers(1, 9))
def test_pieces_do_not_depend_on_where_blocks_end(monkeypatch, content, block):
    monkeypatch.setattr(dump_file, "_BLOCK", block)
    Path("pages.xml").write_bytes(content)
    pieces = DumpFile(Path("pages.xml"), Clock()).pieces(b"</p>")
    assert [bytes(piece) for piece, _ in pieces] == content.split(b"</p>")


def test_an_endless_line_is_refused(dump, monkeypatch):
    monkeypatch.setattr(dump_file, "LARGEST_PIECE", 1000)
    Path("one-line.json").write_text(json.dumps(PEOPLE))
    with pytest.raises(api.InputError, match="not one of Wikimedia"):
        dump.enrich(ACCOUNTS, wikidata_dump="one-line.json")


def test_one_pass_serves_every_platform_and_pin(dump, monkeypatch):
    passes, original = [], DumpFile.open
    monkeypatch.setattr(DumpFile, "open", lambda self: passes.append(self) or original(self))
    dump.holds(*PEOPLE, person("Q7", "Pinned", None), person("Q8", "I", None, claim("P2003", "i")))
    dump.enrich("handle,platform,wikidata\nstar1,x,\ni,instagram,\npin,x,Q7\n")
    assert matches(dump.db) == {"star1": "Q10", "i": "Q8", "pin": "Q7"}
    dump.enrich()
    assert len(passes) == 1


@pytest.mark.parametrize("world", ["json", "nt"], indirect=True)
def test_a_subset_never_unmatches(world):
    world.holds(*PEOPLE, person("Q7", "Pinned", None))
    world.enrich("handle,wikidata\nstar1,\nstar2,\nstar3,\nstar4,\npin,Q7\n")
    before = snapshot(world.db)
    world.holds(entity("Q9", "Star 1's band", claim("P31", BAND), claim("P2002", "star1")))
    world.enrich(refresh_after="0")
    assert snapshot(world.db) == before


def test_an_older_dump_does_not_replace_newer_facts(dump):
    for name, revision in (("Second", 5), ("First", 2)):
        dump.holds(person("Q1", name, "star", revision=revision))
        dump.enrich("handle\nstar\n", refresh_after="0")
    assert celebrities(dump.db)["Q1"]["name"] == "Second"


def test_only_a_newer_dump_moves_a_handle_to_another_owner(dump):
    for owner, revision, expected in (("Q2", 50, "Q2"), ("Q1", 10, "Q2"), ("Q3", 90, "Q3")):
        dump.holds(person(owner, "Owner", "star", revision=revision))
        dump.enrich("handle\nstar\n", refresh_after="0")
        assert matches(dump.db) == {"star": expected}


def test_only_a_dump_with_all_the_rivals_settles_an_ambiguity(dump):
    first, second = person("Q1", "Twin", "twins"), person("Q2", "Other twin", "twins")
    for entities, expected in (
        ([first, second], "ambiguous"),
        ([first], "ambiguous"),
        ([first, person("Q2", "Other twin", None)], "Q1"),
    ):
        dump.holds(*entities)
        dump.enrich("handle\ntwins\n")
        assert matches(dump.db) == {"twins": expected}


def test_the_revision_is_read_where_rdf_dumps_put_it(dump):
    item, data = "<http://www.wikidata.org/entity/Q10>", "<http://example.org/data/Q10>"
    rdf = as_rdf(PEOPLE[:1]).replace(f"{item} <http://schema.org/v", f"{data} <http://schema.org/v")
    Path("real.nt").write_text(f"{rdf}{data} <http://schema.org/about> {item} .\n")
    dump.enrich(ACCOUNTS, wikidata_dump="real.nt")
    assert api.show("star1", db=dump.db)[0].sources[0].label.endswith("revision 1")


def test_a_miss_in_one_source_is_asked_of_another(dump, live):
    dump.holds(PEOPLE[0])
    live.holds(PEOPLE[-1])
    dump.enrich(ACCOUNTS)
    assert live.enrich().counts.checked == 2
    assert matches(live.db) == RIGHT


def test_an_extract_that_names_no_sites_gets_its_articles(dump):
    lines = as_rdf([person("Q1", "Star", "star", title="Stär (singer)")]).splitlines(True)
    german = next(each for each in lines if "schema.org/about" in each).replace("//en.", "//de.")
    kept = [each for each in lines if "isPartOf" not in each]
    Path("wdumper.nt").write_text("".join(kept) + german.replace("singer", "Pop"))
    dump.enrich("handle\nstar\n", wikidata_dump="wdumper.nt")
    assert celebrities(dump.db)["Q1"]["wikipedia_title"] == "Stär (singer)"


@pytest.mark.parametrize("name", ["odd.nt", "odd.ttl"])
def test_an_invalid_iri_is_skipped_and_counted(dump, name, caplog):
    odd = b"<http://www.wikidata.org/entity/Q10> <http://example.org/site> <http://a.org/%s> .\n"
    Path(name).write_bytes(odd % b"%zz" + odd % rb"a\d" + RDF + odd % b"{a b}")
    dump.enrich(ACCOUNTS, wikidata_dump=name)
    assert matches(dump.db) == RIGHT
    assert "skipped for an invalid IRI: 3" in caplog.text


@pytest.mark.parametrize("world", ["json", "nt"], indirect=True)
@pytest.mark.parametrize("classes", [[], [entity(SINGER, "singer")]])
def test_a_dump_with_no_classes_says_what_that_costs(world, classes, caplog):
    world.holds(*classes, person("Q1", "Voice", "voice", claim("P106", SINGER)))
    world.enrich("handle\nvoice\n")
    assert ("occupations have no names" in caplog.text) == (not classes)


def test_a_paper_that_a_kept_property_points_to_is_named(world):
    paper = entity("Q2", "On Stars", claim("P31", "Q13442814"))
    world.holds(paper, person("Q1", "Star", "star", claim("P800", "Q2")))
    world.enrich("handle\nstar\n", properties="P800")
    assert rows(world.db, "SELECT label FROM facts") == [{"label": "On Stars"}]
