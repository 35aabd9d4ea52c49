import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tests.support.cast import YEAR


@pytest.fixture
def celebrities(entourage, cast):
    return lambda *options: entourage("celebrities", "--db", cast, *options)


@pytest.fixture
def terminal(monkeypatch):
    def of_width(columns):
        monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setenv("TERM", "dumb")

    return of_width


def cells(text):
    return [line.split() for line in text.splitlines() if "─" not in line]


def test_a_table_is_printed_and_says_when_it_is_cut_short(celebrities):
    outcome = celebrities("--category", "music,acting", "--platform", "x", "--limit", 2)
    assert [row[0] for row in cells(outcome.out)] == ["name", "Zoë", "Robin"]
    assert "900,000" in outcome.out
    assert "2 of 3" in outcome.err


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        (YEAR - 22, ["Q1"]),
        (f"{YEAR - 50}-{YEAR - 23}", ["Q3", "Q2"]),
        (f"{YEAR - 23}..", ["Q1", "Q2"]),
        (f"..{YEAR - 50}", ["Q3"]),
        ("-44", []),
    ],
)
def test_birth_years_and_json(celebrities, years, expected):
    rows = json.loads(celebrities(f"--birth-year={years}", "--json").out)
    assert [row["wikidata"] for row in rows] == expected


def test_two_columns_make_a_cross_table(celebrities):
    assert cells(celebrities("--count-by", "kind,gender").out) == [
        ["kind", "/", "gender", "female", "male", "non-binary", "unknown", "total"],
        ["person", "1", "2", "1", "0", "4"],
        ["group", "0", "0", "0", "1", "1"],
        ["organisation", "0", "0", "0", "1", "1"],
        ["total", "1", "2", "1", "2", "6"],
    ]


@pytest.mark.parametrize(
    ("width", "header"),
    [
        (120, "kind / famous_for"),
        (70, "famous_for / kind person group organisation total"),
        (40, "kind famous_for count"),
    ],
)
def test_a_cross_table_is_laid_out_to_fit(celebrities, terminal, width, header):
    terminal(width)
    assert " ".join(celebrities("--count-by", "kind,famous_for").out.split()).startswith(header)


def test_counts_go_to_a_file_in_long_form(celebrities):
    outcome = celebrities("--count-by", "kind", "--output", "-")
    assert outcome.out == "kind,count\nperson,4\ngroup,1\norganisation,1\n"


def test_what_needs_review_is_listed_with_its_evidence(celebrities):
    _, ambiguous, disagreeing = cells(celebrities("--needs-review").out)
    assert ambiguous[-2:] == ["Q1", "Q77"]
    assert disagreeing[-4:] == ["non-binary", "1", "12", "Q3"]


def test_an_export_logs_its_size_and_prints_nothing(celebrities):
    outcome = celebrities("--kind", "person", "--output", "people.jsonl")
    assert (outcome.out, pl.read_ndjson("people.jsonl").height) == ("", 4)
    assert "Wrote 4 rows to people.jsonl" in outcome.err


def test_an_own_list_comes_back_as_csv(celebrities):
    Path("list.csv").write_text("who,note\nrobin,=1+1\n")
    outcome = celebrities("--for", "list.csv", "--platform", "instagram", "--column", "handle=who")
    assert outcome.out.splitlines()[1].startswith("robin,'=1+1,matched,Q5,")


def test_an_own_list_is_previewed_on_a_terminal(celebrities, terminal):
    Path("list.csv").write_text("handle,note\nrobin,hello\n")
    terminal(80)
    outcome = celebrities("--for", "list.csv")
    assert "non-binary" in outcome.out
    assert "hello" not in outcome.out
    assert "use --output" in outcome.err


def test_own_numbers_stay_numbers_in_a_workbook_and_codes_stay_text(celebrities):
    Path("list.csv").write_text("handle,spend,code,ref\nrobin,1.5,007,123456789012\nb,2,8,1\n")
    celebrities("--for", "list.csv", "--output", "out.xlsx")
    assert pl.read_excel("out.xlsx").row(0)[:4] == ("robin", 1.5, "007", "123456789012")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--birth-year nineties", "not a year"),
        ("--output all.pdf", ".ttl"),
        ("--output all.csv --json", "not both"),
        ("--for list.csv --sort name", "keeps your order"),
        ("--column name", "the list that --for names"),
        ("--for missing.csv", "missing.csv"),
        ("--count-by name", "Unknown column to count by"),
        ("--count-by kind --limit 3", "Drop --sort and --limit"),
        ("--needs-review --count-by kind", "not counted"),
        ("--needs-review --output all.ttl", "Write a table"),
    ],
)
def test_bad_usage_is_explained_and_writes_nothing(celebrities, options, cause):
    outcome = celebrities(*options.split())
    assert (outcome.status, outcome.out, list(Path().iterdir())) == (2, "", [])
    assert cause in outcome.err


@pytest.mark.parametrize("command", ["celebrities -o all.csv", "show ada", "serve --port 0"])
def test_reading_never_creates_a_store(entourage, command):
    outcome = entourage(*command.split())
    assert (outcome.status, list(Path().iterdir())) == (2, [])
    assert "There is no store" in outcome.err


def test_show_prints_the_evidence(entourage, cast):
    printed = entourage("show", "@zoemarsh", "--db", cast).out
    for words in ("Zoë Marsh (Q1)", "41 she/her/hers", "film actor", "this handle", "oldid=2002"):
        assert words in printed
    (profile,) = json.loads(entourage("show", "twins", "--json", "--db", cast).out)
    assert profile["accounts"][0]["status"] == "ambiguous"


def test_show_wraps_between_words(entourage, cast, terminal):
    terminal(40)
    printed = entourage("show", "twins", "--db", cast).out
    # A command stays on one line, so that it can be pasted.
    lines = [line for line in printed.splitlines() if "--wikidata" not in line]
    assert all(len(line) <= 40 or " " not in line.strip() for line in lines)
    assert "https://www.wikidata.org/wiki/Q77" in printed.split()


@pytest.mark.parametrize("command", ["show robin", "celebrities --name robin"])
def test_a_look_up_loads_no_heavy_library(cast, command):
    program = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("entourage")]
    run = subprocess.run([*program, *command.split(), "--db", cast], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "Robin Vale" in run.stdout
    assert "sqlalchemy" in loaded
    assert not loaded & {"polars", "numpy", "rdflib", "jinja2", "alembic"}
