"""No output destroys an input or a store, and one that fails leaves nothing behind."""

import gc
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock
from zipfile import ZipFile

import polars as pl
import pytest

from entourage import api
from entourage.core.errors import DiskFullError
from entourage.db.scratch import ScratchFile
from tests.support.wikidata import person

RELEASE = Path(__file__).parents[1] / "released/0.1.0"


def files():
    found = (each for each in Path().rglob("*") if not each.name.endswith(("-shm", "-wal")))
    return {each: each.is_file() and each.read_bytes() for each in found}


@pytest.fixture
def folder():
    Path("corpus/more").mkdir(parents=True)
    shutil.copy(RELEASE / "users.csv", "corpus")
    shutil.copy(RELEASE / "posts.csv", "corpus/more")
    shutil.copy(RELEASE / "accounts.csv", ".")
    shutil.copy(RELEASE / "paper.model", "model.csv")
    shutil.copy(RELEASE / "store.sqlite", "entourage.db")
    api.status()
    Path("words.dic").write_text("%\n1\tpronoun\n%\nshe\t1\n")
    Path("link.csv").symlink_to("corpus/users.csv")
    Path("link.html").symlink_to("corpus/users.csv")
    Path("hard.csv").hardlink_to("corpus/users.csv")
    Path("store.csv").symlink_to("entourage.db")


@pytest.mark.parametrize(
    "command",
    [
        "predict corpus/users.csv --output corpus/users.csv",
        "predict corpus --output corpus/more/../more/posts.csv",
        "predict corpus --output link.csv",
        "predict link.csv --output hard.csv",
        "predict corpus --model model.csv --output model.csv",
        "predict corpus --output store.csv",
        "features corpus --output corpus/users.csv",
        "train corpus --model corpus/users.csv",
        "train corpus --lexicon words.dic --model words.dic",
        "train corpus --db entourage.db --model entourage.db",
        "train corpus --model entourage.db-wal",
        "evaluate accounts.csv --test corpus --report link.html",
        "audience corpus --report link.html",
        "compare accounts.csv corpus --report link.html",
        "celebrities --output store.csv",
        "celebrities --count-by kind --output store.csv",
        "celebrities --for accounts.csv --output accounts.csv",
        "celebrities --for corpus --output hard.csv",
    ],
)
def test_an_output_that_is_an_input_or_a_store_is_refused(folder, entourage, command):
    before = files()
    outcome = entourage(*command.split())
    assert (outcome.status, files()) == (2, before)
    assert f"Writing {command.split()[-1]} would" in outcome.err


def test_python_refuses_it_for_every_kind_of_corpus(folder, monkeypatch):
    zipped = Path(shutil.make_archive("zipped", "zip", "corpus"))
    with Path("link.csv").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        for corpus in ({"users": "link.csv"}, [Path("corpus")], api.read("corpus"), "-"):
            with pytest.raises(api.InputError, match="would replace an input"):
                api.write_predictions(corpus, "corpus/users.csv")
    with pytest.raises(api.InputError, match="would replace an input"):
        api.train(api.read(zipped), zipped)
    with pytest.raises(api.InputError, match="would destroy a store"):
        api.save_model(api.read_model("model.csv"), "entourage.db")


def test_predictions_may_replace_earlier_ones_in_the_corpus_folder(folder):
    for _ in range(2):
        assert api.write_predictions("corpus", "corpus/predictions.csv", "model.csv") == 40
    with pytest.raises(api.InputError, match="would replace an input"):
        api.write_predictions("corpus/predictions.csv", "corpus/predictions.csv")


@contextmanager
def room_for(size):
    """No file can grow past this size, which writers meet as they do a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("parts", [1, 40])
def test_a_full_disk_is_named_and_leaves_the_old_file(extension, parts):
    frame = pl.select(n=pl.int_range(40_000).hash().cast(pl.String))
    Path(name := f"out.{extension}").write_text("old")
    with pytest.raises(DiskFullError, match=f"Cannot write {name}"), room_for(100_000):
        api.write_table(frame.iter_slices(frame.height // parts), name)
    assert files() == {Path(name): b"old"}


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_disk_that_fills_while_a_workbook_is_packed_prints_nothing_more():
    def on_a_full_disk(_, *arguments, **keywords):
        return ZipFile("/dev/full", *arguments, **keywords)

    with pytest.raises(DiskFullError), mock.patch("xlsxwriter.workbook.ZipFile", on_a_full_disk):
        api.write_table(pl.DataFrame({"a": [1]}), "out.xlsx")
    gc.collect()


def test_a_full_disk_under_a_corpuss_posts_is_named(monkeypatch):
    monkeypatch.setattr("entourage.core.spool.MEMORY_BYTES", 100)
    posts = pl.select(user=pl.lit("ada"), text=pl.int_range(40_000).hash().cast(pl.String))
    with pytest.raises(DiskFullError, match=r"scratch files in .* Set TMPDIR"), room_for(100_000):
        api.read(posts)


def test_a_full_disk_under_a_dumps_scratch_file_is_named():
    scratch = ScratchFile(str)
    scratch._database.execute("PRAGMA max_page_count = 5")
    scratch.add("key", "x" * 100_000)
    with pytest.raises(DiskFullError, match=r"scratch files in .* Set TMPDIR"):
        scratch.get(["key"])


def test_a_full_disk_under_an_rdf_dumps_graph_is_named(dump, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    dump.kind = "nt"
    dump.holds(*(person(f"Q{n}", f"{n}{hash(str(n))}" * 40, f"h{n}") for n in range(10, 6000)))
    with pytest.raises(DiskFullError, match=str(scratch)), room_for(900_000):
        dump.enrich("handle\nh10\n")
    assert list(scratch.iterdir()) == []


def test_sigterm_during_an_export_leaves_nothing():
    script = (
        "import signal, polars\n"
        "from entourage import api\n"
        "def frames():\n"
        "    yield polars.DataFrame({'a': [1]})\n"
        "    signal.raise_signal(signal.SIGTERM)\n"
        "api.write_table(frames(), 'out.parquet')"
    )
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (finished.returncode, finished.stderr, files()) == (-signal.SIGTERM, b"", {})


@pytest.mark.parametrize("most", [0, -1])
def test_a_table_of_features_needs_a_column(most):
    posts = pl.DataFrame({"user": ["ada"], "text": ["Hello"]})
    with pytest.raises(api.InputError, match="`most_columns` must be at least 1"):
        api.write_features(posts, "features.csv", most_columns=most)
