from collections import Counter
from pathlib import Path

import polars as pl
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from rdflib.compare import isomorphic

from entourage import api
from entourage.db.read import frames, listing
from entourage.export.rdf import ENTOURAGE, SCHEMA, WIKIDATA, write_rdf
from tests.support import crowds
from tests.support.cast import FORMULA, MARKUP, YEAR, fill_with_cast


def ids(cast, **options):
    return " ".join(api.celebrities(db=cast, **options)["wikidata"])


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "Q6 Q1 Q3 Q2 Q4 Q5"),
        ({"name": "marsh ZOE"}, "Q1"),
        ({"name": "@Adam_Reed"}, "Q2"),
        ({"name": "https://www.instagram.com/robin/"}, "Q5"),
        ({"name": "robin"}, "Q3 Q5"),
        ({"name": "%"}, "Q6"),
        ({"name": "_"}, "Q2"),
        ({"name": "@oeMar"}, "Q1"),
        ({"name": "x:oeMar"}, ""),
        ({"name": "606"}, "Q6"),
        ({"name": "https://www.wikidata.org/wiki/Q3?uselang=de#P31"}, "Q3"),
        ({"name": "' OR 1=1 --"}, ""),
        ({"platform": "Twitter"}, "Q6 Q1 Q3 Q2"),
        ({"platform": "instagram, lastfm"}, "Q1 Q4 Q5"),
        ({"kind": ["group", "Organization"]}, "Q6 Q5"),
        ({"gender": "nonbinary,unknown"}, "Q6 Q3 Q5"),
        ({"age_bucket": "<23"}, "Q1"),
        ({"age_bucket": ["23-29", "50+"]}, "Q3 Q2"),
        ({"age_bucket": "unknown", "kind": "person"}, "Q4"),
        ({"born_from": YEAR - 23, "born_to": YEAR - 22}, "Q1 Q2"),
        ({"famous_for": "science"}, "Q4"),
        ({"famous_for": "music", "gender": "female"}, "Q1"),
        ({"occupation": "Actor"}, "Q1 Q2"),
        ({"occupation": ["singer", "q14"]}, "Q1 Q3"),
        ({"min_followers": 50_000, "max_followers": 70_000}, "Q3 Q2"),
        ({"min_followers": 2_500_000_000}, "Q6"),
    ],
)
def test_filters(cast, filters, expected):
    assert ids(cast, **filters) == expected
    page = api.browse(db=cast, **filters)
    assert [row["wikidata"] for row in page.rows.dicts()] == expected.split()
    assert page.total == len(expected.split())


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("followers:asc", "Q2 Q3 Q1"),
        ("name", "Q2 Q3 Q1"),
        ("-name", "Q1 Q3 Q2"),
        ("birth-year", "Q3 Q2 Q1"),
        ("age", "Q1 Q2 Q3"),
    ],
)
def test_sorting(cast, sort, expected):
    assert ids(cast, sort=sort, born_from=0) == expected


def test_unknown_values_sort_last_either_way(cast):
    assert ids(cast, sort="followers:asc").endswith("Q5")
    assert ids(cast, sort="birth_year:desc").endswith("Q4 Q5 Q6")


def test_pages_cover_every_row_once(cast):
    pages = [api.browse(db=cast, sort="kind", limit=4, offset=start) for start in (0, 4, 8)]
    assert pl.concat(page.rows.frame() for page in pages).equals(
        api.celebrities(db=cast, sort="kind")
    )


def test_a_frame_has_the_same_types_when_empty(cast):
    zoe = api.celebrities(db=cast, name="zoe")
    assert zoe["handles"].item() == "instagram:zoe.m; x:ZoeMarsh"
    assert zoe.schema == api.celebrities(db=cast, name="no such name").schema
    assert zoe.schema["enriched_at"] == pl.Datetime("us", "UTC")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gender": "femal"}, "Use one of female, male, non-binary, unknown"),
        ({"gendre": "female"}, "Unknown filter 'gendre'"),
        ({"sort": "name; DROP TABLE item"}, "Unknown sort column"),
        ({"born_from": 1990, "born_to": 1980}, "backwards"),
        ({"min_followers": 10**30}, "too large"),
        ({"name": "a\0"}, "plain text"),
        ({"limit": -1}, "between 0 and"),
    ],
)
def test_bad_options_are_named(cast, options, cause):
    with pytest.raises(api.InputError, match=cause):
        api.celebrities(db=cast, **options)


CHOICES = st.fixed_dictionaries(
    {},
    optional={
        facet: st.lists(st.sampled_from([*values, "unknown"]), min_size=1, max_size=4)
        for facet, values in api.FACETS.items()
    },
)


def test_a_facet_counts_under_the_other_filters(cast):
    with api.Store(cast) as store:
        everyone = api.celebrities(db=store).select(list(api.FACETS)).fill_null("unknown")

        @given(CHOICES)
        def check(chosen):
            page = api.browse(db=store, **chosen)
            assert page.total == len(page.rows.values)
            for facet, counts in page.facets.items():
                others = [pl.col(name).is_in(chosen[name]) for name in chosen if name != facet]
                assert Counter(counts) == Counter(everyone.filter(True, *others)[facet])

        check()


def test_counts_come_in_reading_order(cast):
    counts = api.count_celebrities("age,gender", kind="person", db=cast)
    assert counts.columns == ["age_bucket", "gender", "count"]
    assert counts.rows() == [
        ("<23", "female", 1),
        ("23-29", "male", 1),
        ("50+", "non-binary", 1),
        (None, "male", 1),
    ]


def test_a_celebrity_counts_under_each_platform_and_occupation(cast):
    by_platform = api.count_celebrities("platform", db=cast)
    assert by_platform.rows() == [("instagram", 2), ("lastfm", 1), ("x", 4)]
    by_occupation = api.count_celebrities("occupation", platform="x", db=cast)
    assert by_occupation.row(0) == ("film actor", 2)
    assert by_occupation.row(-1) == (None, 1)


def test_counting_a_filtered_platform_or_occupation_works(cast):
    counts = api.count_celebrities("occupation", occupation="singer", db=cast)
    assert counts.rows() == [("film actor", 1), ("singer-songwriter", 1)]


def test_review_lists_doubts_that_no_correction_settled(cast):
    cases = api.celebrities(needs_review=True, db=cast)
    assert cases.select("doubt", "handles", "wikidata", "candidates").rows() == [
        ("ambiguous match", "x:twins", None, "Q1 Q77"),
        ("pronouns disagree", "x:robin", "Q3", None),
    ]
    for filters, expected in [
        ({"famous_for": "Music"}, ["x:robin"]),
        ({"name": "twin"}, ["x:twins"]),
        ({"min_followers": 75_000}, ["x:twins"]),
        ({"platform": "instagram"}, []),
    ]:
        page = api.browse(needs_review=True, db=cast, **filters)
        assert [row["handles"] for row in page.rows.dicts()] == expected
        assert page.total == len(expected)


def test_looking_up_keeps_order_and_repeats(cast):
    found = api.look_up(["@ROBIN", "stranger", "twins", "robin", ""], db=cast).frame()
    assert found.select("handle", "status", "wikidata").rows() == [
        ("@ROBIN", "matched", "Q3"),
        ("stranger", "not_stored", None),
        ("twins", "ambiguous", None),
        ("robin", "matched", "Q3"),
        ("", "not_stored", None),
    ]
    assert api.look_up(["robin"], platform="instagram", db=cast).dicts()[0]["wikidata"] == "Q5"


def test_an_export_in_many_batches_equals_the_frame(cast, monkeypatch):
    monkeypatch.setattr(listing, "_ROWS_A_BATCH", 4)
    monkeypatch.setattr(frames, "_ROWS_A_BATCH", 4)
    assert [len(rows.values) for rows in api.celebrity_batches(db=cast)] == [0, 4, 2]
    assert api.export_celebrities("all.parquet", db=cast) == 6
    assert pl.read_parquet("all.parquet").equals(api.celebrities(db=cast))


@pytest.mark.parametrize("sort", api.SORTS)
def test_frames_joined_in_polars_equal_the_rows_joined_in_sql(sort, monkeypatch):
    monkeypatch.setattr(frames, "_ROWS_A_BATCH", 16)
    monkeypatch.setattr(frames, "_BYTES_A_TABLE", 4000)
    with api.Store("crowd.db", create=True) as store:
        fill_with_cast(store)
        crowds.fill(store, 60)
        odd = {"Q7": "", "Q8": "null", "Q9": '["\\\n\x1f\U0001f600'}
        handles = "x:b", "bluesky:c", "x:a"
        crowds.insert(store, *(crowds.rows_of(*each, *handles) for each in odd.items()))
        for options in ({}, {"kind": "person", "limit": 33}):
            rows = api.browse(db=store, sort=sort, **{"limit": None} | options).rows
            assert_frame_equal(api.celebrities(db=store, sort=sort, **options), rows.frame())


def test_a_name_like_a_formula_stays_text(cast):
    for path in ("group.csv", "group.xlsx"):
        api.export_celebrities(path, kind="group", db=cast)
    assert pl.read_csv("group.csv")["name"].item() == f"'{FORMULA}"
    assert pl.read_excel("group.xlsx")["name"].item() == FORMULA


def test_rdf_speaks_of_wikidatas_items(cast):
    for path in ("all.ttl", "all.nt"):
        assert api.export_celebrities(path, db=cast) == 6
    graph = rdflib.Graph().parse("all.ttl")
    assert isomorphic(graph, rdflib.Graph().parse("all.nt"))
    zoe = graph.resource(WIKIDATA.Q1)
    assert zoe.value(ENTOURAGE.birth_year).toPython() == YEAR - 22
    assert set(map(str, zoe.objects(ENTOURAGE.account))) == {"x:ZoeMarsh", "instagram:zoe.m"}
    assert str(zoe.value(SCHEMA.subjectOf).identifier).endswith("/wiki/Zo%C3%AB_Marsh")
    assert str(graph.value(WIKIDATA.Q4, rdflib.RDFS.label)) == MARKUP
    assert graph.value(WIKIDATA.Q5, ENTOURAGE.gender) is None


@pytest.mark.parametrize("path", ["one.ttl", "one.nt"])
@given(name=st.text(st.sampled_from('a"\\\n\r\t<>. é'), min_size=1))
def test_any_name_stays_one_literal(path, name):
    write_rdf([{"wikidata": "Q1", "kind": "person", "name": name}], path)
    graph = rdflib.Graph().parse(Path(path))
    assert len(graph) == 3  # Its type, its kind and its name.
    assert str(graph.value(WIKIDATA.Q1, rdflib.RDFS.label)) == name.replace("\n", " ")


def test_a_lone_handle_is_not_looked_up_letter_by_letter(cast):
    assert [row["name"] for row in api.look_up("robin", db=cast).dicts()] == ["Robin Vale"]


@pytest.mark.parametrize("typed", ["O'Neil", "o\u2019neil", "O'Neil, Mary-Jo", "q7"])
def test_a_name_is_found_however_it_is_punctuated_or_by_its_id(typed):
    with api.Store("names.db", create=True) as store:
        names = {"Q7": "Mary\u2013Jo O\u2019Neil", "Q70": "Mary Smith"}
        crowds.insert(store, *(crowds.rows_of(*each) for each in names.items()))
        assert api.celebrities(name=typed, db=store)["wikidata"].to_list() == ["Q7"]
