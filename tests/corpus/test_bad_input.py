"""Whatever a file holds, reading it ends in a corpus or in a message."""

import gzip
import io
import json
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.errors import InputError
from entourage.corpus.follows import candidate_accounts
from entourage.corpus.io import limits
from entourage.corpus.tables import ACCOUNTS, FOLLOWS, POSTS, USERS
from tests.corpus.test_pan import author
from tests.corpus.test_platform_formats import archive
from tests.corpus.test_tables_as_saved import SAVED
from tests.support.files import followed, lines, read, refusal, zipped

KEYS = """
posts time date
user text id id_str full_text screen_name username handle name data includes users tweets author
author_id public_metrics followers followers_count following verified gender created_at
retweeted_status referenced_tweets type ids next_cursor did record post reason by subject
follows acct account content reblog url fields wikidata platform target edit_history_tweet_ids
tweet * ^a$
"""
WORDS = [
    "",
    "ada",
    "@a@b.c",
    "12",
    "1.2E+17",
    "true",
    "2024-01-01",
    "1/2/3",
    "retweeted",
    "Q1",
    "x",
    "\ud83d",
]
keys = st.sampled_from(KEYS.split())
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=5),
    max_leaves=12,
)
SAMPLES = {
    **SAVED,
    "a.xml": author("a", "b"),
    "truth.txt": "a:::f\nb:::m",
    "archive.zip": zipped(archive()),
}
SAMPLES["tweets.js"] = archive()["data/tweets.js"]


def read_or_refuse(content, name, lone="both"):
    with suppress(InputError):
        corpus = read(content, name, lone)
        assert corpus.users.select(USERS.names()).schema == USERS
        assert corpus.users["user"].is_unique().all()
        assert (corpus.follows.schema, corpus.accounts.schema) == (FOLLOWS, ACCOUNTS)
        assert corpus.posts.collect().select(POSTS.names()).schema == POSTS
        assert followed(corpus).height or not corpus.follows.height
        assert candidate_accounts(corpus).height or not corpus.accounts.height


@given(
    st.lists(st.dictionaries(keys, values, max_size=6), max_size=4),
    st.sampled_from(["a.jsonl", "a.json", "tweets.js", "account.js"]),
)
def test_any_json(records, name):
    read_or_refuse(lines(*records) if name == "a.jsonl" else json.dumps(records), name)


@given(
    st.lists(keys, min_size=1, max_size=5),
    st.lists(st.lists(st.sampled_from(WORDS[:-1]) | st.text(max_size=4), max_size=5), max_size=4),
    st.sampled_from(["a.csv", "follows.csv", "users.csv", "posts.csv"]),
)
def test_any_table(header, table, name):
    read_or_refuse("\n".join(map(",".join, [header, *table])), name)


@given(st.sampled_from(sorted(SAMPLES)), st.floats(0, 1), st.binary(max_size=3), st.booleans())
def test_any_damage_to_any_format(name, where, noise, cut):
    content = SAMPLES[name] if isinstance(SAMPLES[name], bytes) else SAMPLES[name].encode()
    at = int(where * len(content))
    read_or_refuse(content[:at] + noise + (b"" if cut else content[at + len(noise) :]), name)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json", "a.xml"])
def test_a_line_past_the_limit(name, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1000)
    monkeypatch.setattr("entourage.corpus.io.files.PIECE_BYTES", 100)
    assert "longer than the limit" in refusal('{"text": "' + "a" * 5000, name)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("depth", [200, 100_000])
def test_nesting_past_the_limit(name, depth):
    assert "nested past the limit" in refusal('{"a":' * depth + "1" + "}" * depth, name)


def test_unpacking_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    content = b"a" * 2_000_000
    assert "unpacks to more" in refusal(gzip.compress(content), "a.csv.gz")
    assert "unpacks to more" in refusal(zipped({"a.csv": content}), "a.zip")
    assert "nested only" in refusal(
        zipped({"b.zip": zipped({"c.zip": zipped({"a.csv": "a"})})}), "a.zip"
    )


def test_width_past_the_limit():
    assert "more columns" in refusal(lines(*({f"k{n}": 1} for n in range(6000))), "a.jsonl")
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "handle")
        sheet.write("XFD1048576", "stray")
    assert "XFD1048576" in refusal(buffer.getvalue(), "a.xlsx")


def test_formats_that_are_not_read_are_named():
    assert "Save it as .xlsx" in refusal(b"\xd0\xcf\x11\xe0rest", "a.xls")
    assert "Unknown encoding" in refusal("ada", encoding="klingon")
