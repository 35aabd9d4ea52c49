import pickle
import tempfile
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.corpus.reading import read_corpus
from tests.support.files import rows


def keep_little_in_memory(patch):
    patch.setattr("entourage.core.spool.MEMORY_BYTES", 100)
    patch.setattr("entourage.corpus.io.runs.PART_BYTES", 400)
    patch.setattr("entourage.corpus.io.runs._CHUNK_ROWS", 7)


def corpus_by(authors):
    users = [f"u{n}" for n in range(8)]
    return read_corpus(
        {
            "users": pl.DataFrame({"user": users}),
            "posts": pl.DataFrame(
                {"user": [users[n] for n in authors], "text": map(str, range(len(authors)))}
            ),
            "follows": pl.DataFrame({"user": users[::-2], "handle": "star"}),
        }
    )


@given(st.lists(st.integers(0, 7), min_size=1, max_size=60), st.integers(1, 20), st.booleans())
def test_batches_hold_whole_users_in_order(authors, size, some_reversed):
    with pytest.MonkeyPatch.context() as patch:
        keep_little_in_memory(patch)
        corpus = corpus_by(authors)
        if some_reversed:
            corpus = replace(corpus, users=corpus.users[2:].reverse())
        batches = list(corpus.batches(size))
    assert pl.concat(batch.users for batch in batches).equals(corpus.users)
    for batch in batches:
        users = rows(batch.users, "user")
        expected = [(u, str(n)) for u in users for n, a in enumerate(authors) if f"u{a}" == u]
        assert rows(batch.posts, "user", "text") == expected
        assert len(expected) < size + max(map(authors.count, range(8)))
        assert rows(batch.follows, "user") == [u for u in users if int(u[1]) % 2]


def test_spooled_posts_answer_queries_and_leave_no_file(monkeypatch, tmp_path):
    keep_little_in_memory(monkeypatch)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    corpus = corpus_by([1, 0] * 20)
    assert list(tmp_path.iterdir()) == []
    assert rows(corpus.posts.head(2), "text") == ["1", "3"]
    assert rows(corpus.posts.filter(user="u1").head(2), "text") == ["0", "2"]
    assert corpus.posts.select(pl.len()).collect().item() == 40


def test_a_pickled_batch_carries_only_its_own_posts():
    texts = [f"{n:0200}" for n in range(5000)]
    corpus = read_corpus(pl.DataFrame({"user": [t[-4:-1] for t in texts], "text": texts}))
    data = pickle.dumps(next(corpus.batches(50)))
    assert rows(pickle.loads(data).posts, "text") == texts[:50]
    assert len(data) < 50_000
