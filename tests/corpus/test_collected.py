"""Reading a folder that `entourage collect` wrote."""

from dataclasses import replace
from pathlib import Path

import pytest

from entourage import api
from entourage.core.collection import Collection, Sample
from entourage.corpus.follows import follow_graph

SAMPLE = Sample("c.test", 9, listed=8, newest_only=False, opted_out=1, gone=0, users=2)
RECORD = Collection("bluesky", "http://127.0.0.1", {}, "2027-01-01", "2027-01-02", (SAMPLE,))


@pytest.fixture(autouse=True)
def _tables():
    Path("collection.json").write_text(RECORD.to_json())
    Path("users.csv").write_text("user,follow_list\ndid:plc:a,whole\ndid:plc:b,unknown\n")
    Path("posts.csv").write_text("user,text\ndid:plc:a,'@c.test &amp;\ndid:plc:b,''@c.test\n")


def test_the_record_is_kept_and_text_is_as_it_was_written():
    corpus = api.read(".")
    assert (corpus.collections, corpus.report.skipped) == ((RECORD,), ())
    assert list(corpus.posts.collect()["text"]) == ["@c.test &amp;", "'@c.test"]


def test_mentions_stand_in_for_an_unknown_list_and_not_for_an_empty_one():
    assert list(follow_graph(api.read(".")).stand_in) == [False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (replace(RECORD, finished_at=None).to_json(), "not finished"),
        (RECORD.to_json()[:60], "not a record.*line 4"),
        ("", "not a record"),
        (replace(RECORD, samples=()).to_json(), "no 'samples'"),
        (replace(RECORD, samples=(3,)).to_json(), "'samples' cannot be 3"),
        (replace(RECORD, finished_at=2027).to_json(), "'finished_at' cannot be 2027"),
        *(
            (RECORD.to_json().replace(*edit), cause)
            for edit, cause in {
                ('"listed": 8', '"listed": "8"'): "'listed' cannot be \"8\"",
                ('"listed": 8', '"listed": -8'): "'listed' cannot be -8",
                ('"listed": 8', '"listed": null'): "'listed' cannot be null",
                ('"listed": 8,', ""): "'listed' is missing from 'samples'",
                ('"source"', '"origin"'): "'origin' is not a key of the record",
                ("false", '"false"'): "'newest_only' cannot be",
            }.items()
        ),
    ],
)
def test_an_unfinished_or_damaged_record_is_refused(text, cause):
    Path("collection.json").write_text(text)
    with pytest.raises(api.InputError, match=cause):
        api.read(".")


def test_another_file_of_that_name_is_read_as_a_table():
    Path("collection.json").write_text('[{"user": "ada", "text": "Hello"}]')
    assert list(api.read("collection.json").users["user"]) == ["ada"]
