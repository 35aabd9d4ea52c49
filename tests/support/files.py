"""Small input files, written into the test's own folder."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from entourage.core.errors import InputError
from entourage.corpus.follows import follow_graph
from entourage.corpus.options import ReadOptions
from entourage.corpus.reading import read_corpus


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(content, name="data.csv", lone="users", **options):
    return read_corpus(write(name, content), ReadOptions(**options), lone_table=lone)


def refusal(*arguments, **options):
    with pytest.raises(InputError) as error:
        read(*arguments, **options)
    return str(error.value)


def rows(table, *columns):
    """A list of values for one column, or of tuples for several."""
    frame = table.lazy().select(columns).collect()
    return frame.to_series().to_list() if len(columns) == 1 else frame.rows()


def followed(corpus):
    """The follow graph, with a row a user and account."""
    graph = follow_graph(corpus)
    users = corpus.users.select("user", stand_in=graph.stand_in)
    sources = np.repeat(np.arange(users.height), np.diff(graph.starts))
    return users[sources].hstack(graph.accounts[graph.targets])


def contents(corpus):
    tables = (corpus.users, corpus.posts.collect(), corpus.follows, corpus.accounts)
    return [table.to_dicts() for table in tables]


def skipped(corpus):
    return {each.reason: each.count for each in corpus.report.skipped}
