"""The manual's commands run, its links lead somewhere, and it leaves no command out."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from entourage import api
from entourage.api.example.demo import write_example
from entourage.cli.main import app
from tests.support import servers
from tests.support.availability import unavailable
from tests.support.bluesky.network import village
from tests.support.bluesky.stand_in import StandIn, serving
from tests.support.wikidata import as_rdf

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(app).commands
ASKS_WIKIPEDIA = re.compile(r"^(?:entourage |.*api\.)(?:enrich|doctor)\b.*contact.*", re.M)


def blocks(page):
    """The language and the text of each block that can be run."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def example(tmp_path_factory, request):
    """The example's folder with a store, and every service that is installed, on loopback."""
    folder = tmp_path_factory.mktemp("example")
    write_example(folder)
    shutil.copytree(folder / "corpus", folder / "my-export")
    dumps = {"wikidata_dump": folder / "wikidata.json", "wikipedia_dump": folder / "wikipedia.xml"}
    api.enrich(folder / "accounts.csv", db=folder / "entourage.db", **dumps)
    rdf = tmp_path_factory.mktemp("rdf") / "wikidata.nt"
    rdf.write_text(as_rdf(json.loads(dumps["wikidata_dump"].read_bytes())), encoding="utf-8")
    with (
        servers.oxigraph(rdf) as endpoint,
        serving(StandIn(village("nasa.gov", "esa.int"))) as bluesky,
    ):
        endpoints = {"ENTOURAGE_BLUESKY_API": bluesky.url, "ENTOURAGE_SPARQL_ENDPOINT": endpoint}
        if servers.has_mediawiki():
            endpoints["ENTOURAGE_WIKIPEDIA_API"] = request.getfixturevalue("wiki").api
        yield folder, endpoints


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(page, example):
    """Without MediaWiki, every line runs but those that need it. The store is filled already."""
    folder, endpoints = example
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    left_out = []
    for language, text in blocks(page):
        runnable = text
        if not servers.has_mediawiki():
            left_out += ASKS_WIKIPEDIA.findall(text)
            runnable = ASKS_WIKIPEDIA.sub("", text)
        finished = subprocess.run(
            ["bash", "-exc", runnable] if language == "sh" else [sys.executable, "-c", runnable],
            env=os.environ | endpoints | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert finished.returncode == 0, finished.stderr[-3000:]
    if left_out:
        unavailable(f"the rest ran, but MediaWiki is not installed for {left_out}")


def test_the_readme_shows_what_the_demo_prints(entourage):
    """Apart from the digits of a probability, which move with the libraries' versions."""

    def rows(text):
        return {" ".join(re.sub(r"\d\.\d\d", "p", line).split()) for line in text.splitlines()}

    (shown,) = re.findall(r"```text\n(screen_name.*?)```", PAGES[0].read_text("utf-8"), re.S)
    assert rows(shown) <= rows(entourage("demo").out)


@pytest.mark.parametrize("page", ["architecture.md", "papers.md"])
def test_the_files_that_are_named_exist(page):
    paths = re.findall(r"`([\w./]+(?:/|\.py|\.toml))`", (ROOT / "docs" / page).read_text("utf-8"))
    assert paths
    assert [p for p in paths if not ((ROOT / p).exists() or (ROOT / "classify" / p).exists())] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_in_the_manual(name):
    assert f"entourage {name}" in MANUAL
    assert f"entourage {name}" in COMMANDS[name].help, "its help has an example"
    options = [each.opts[0] for each in COMMANDS[name].params if each.opts[0].startswith("--")]
    assert [option for option in options if not re.search(rf"{option}(?![\w-])", MANUAL)] == []


def test_every_public_python_name_is_in_the_manual():
    assert [name for name in api.__all__ if not re.search(rf"(`|api\.){name}\b", MANUAL)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
