from pathlib import Path

import polars as pl
import pytest

from entourage import api

LIST = """Handle,Name,followers,verified,Our code
@ZOEMARSH,our singer,900000,,007
small,,12,false,008
nobody,,15000,,009
waiting,,,,010
newcomer,,20000,,011
badged,,12,true,012
twins,,80000,,013
,no handle,,,014
zoemarsh,again,,,015
unlucky,,,,016
"""


def annotate(text, cast, **options):
    Path("list.csv").write_text(text)
    return api.annotate("list.csv", db=cast, **options)


def test_rows_order_and_own_columns_are_kept(cast):
    annotated = annotate(LIST, cast)
    assert annotated[:, :5].equals(pl.read_csv("list.csv", infer_schema=False))
    assert annotated["entourage_name"].to_list() == ["Zoë Marsh", *[None] * 7, "Zoë Marsh", None]
    assert annotated["gender"][0] == "female"


def test_a_status_explains_each_blank(cast):
    assert annotate(LIST, cast)["status"].to_list() == [
        "matched",
        "not_popular",
        "not_found",
        "not_yet_enriched",
        "not_yet_enriched",
        "not_yet_enriched",
        "ambiguous",
        "no_account",
        "matched",
        "failed",
    ]
    assert annotate(LIST, cast, min_followers=5)["status"][1] == "not_yet_enriched"


def test_ids_platforms_and_items_name_accounts_too(cast):
    rows = [
        "platform,handle,id,wikidata",
        "x,renamed,606,",
        "x,juice,707,",
        "instagram,robin,,",
        "x,robin,303,",
        "x,,,Q2",
    ]
    assert annotate("\n".join(rows), cast).select("status", "entourage_wikidata").rows() == [
        ("matched", "Q6"),
        ("not_yet_enriched", None),
        ("matched", "Q5"),
        ("matched", "Q3"),
        ("matched", "Q2"),
    ]


def test_a_frame_keeps_its_types_and_can_be_annotated_twice(cast):
    once = api.annotate(pl.DataFrame({"handle": ["robin"], "spend": [1.5]}), db=cast)
    twice = api.annotate(once, db=cast)
    assert twice.select("spend", "gender", "entourage_gender").row(0) == (1.5, *["non-binary"] * 2)


@pytest.mark.parametrize("output", ["./list.csv", "~/list.csv"])
def test_the_list_itself_is_never_replaced(cast, monkeypatch, output):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("list.csv").write_text(LIST)
    with pytest.raises(api.InputError, match="would replace an input"):
        api.write_annotated("list.csv", output, db=cast)
    assert Path("list.csv").read_text() == LIST
