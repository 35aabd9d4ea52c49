import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from entourage.cli.main import main
from tests.support.availability import unavailable

pytest_plugins = [
    "tests.support.bluesky.fixtures",
    "tests.support.browser",
    "tests.support.cast",
    "tests.support.databases",
    "tests.support.enrichment",
]

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

# No test may reach the real services, even through a child process or a forgotten option.
for name in [name for name in os.environ if name.startswith("ENTOURAGE_")]:
    del os.environ[name]
os.environ["ENTOURAGE_BLUESKY_API"] = "http://127.0.0.1:9"
os.environ["ENTOURAGE_SPARQL_ENDPOINT"] = "http://127.0.0.1:9/sparql"
os.environ["ENTOURAGE_WIKIDATA_API"] = "http://127.0.0.1:9/w/api.php"
os.environ["ENTOURAGE_WIKIPEDIA_API"] = "http://127.0.0.1:9/api.php"

DATA = Path(os.environ.get("REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real data, which is not ours to distribute."""
    if not DATA.is_dir():
        unavailable("the reference data is absent; set REFERENCE_DATA to its folder")
    return DATA.resolve()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _with_default_logging():
    """The command line sets the logger up for its process, which here is every test's."""
    yield
    logger = logging.getLogger("entourage")
    logger.handlers = []
    logger.setLevel(logging.NOTSET)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def entourage(capsys, monkeypatch):
    """Run the command line in this process: entourage("status", "--json")."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["entourage", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
