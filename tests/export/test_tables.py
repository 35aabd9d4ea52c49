import csv
from datetime import UTC, date, datetime
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.errors import ExportError
from entourage.export import workbook
from entourage.export.tables import check_table_path, delimited, write_table

FRAME = pl.DataFrame(
    {"id": ["007", "1294030472427835393", "x"], "name": ["Zoë", 'a,"b"\nc', None], "n": [1, -2, 3]}
)
READERS = {
    "csv": lambda path: pl.read_csv(path, schema=FRAME.schema),
    "TSV": lambda path: pl.read_csv(path, schema=FRAME.schema, separator="\t"),
    "jsonl": pl.read_ndjson,
    "parquet": pl.read_parquet,
    "xlsx": pl.read_excel,
}
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", " =1", "\t1", "{=1}", "<r><t>&</t></r>"]


@pytest.mark.parametrize("extension", READERS)
def test_frames_come_back_as_one_table(extension):
    path = f"out[1].{extension}"
    assert write_table(iter([FRAME.clear(), FRAME[:2], FRAME[2:]]), path) == 3
    assert [file.name for file in Path().iterdir()] == [path]
    assert READERS[extension](Path(path).read_bytes()).equals(FRAME)


def test_an_empty_table_keeps_its_header_on_standard_output(capsys):
    write_table(FRAME.clear(), "-")
    assert capsys.readouterr().out == "id,name,n\n"


def test_formulas_stay_text_in_csv():
    risky = [*FORMULAS[:6], "@ada_l", "+4420", "-", "-1e5", "-1\n", "\uff1d1+1", "\n1"]
    harmless = ["-12.5", "-3", "a=b", "ada@example.social"]
    write_table(pl.DataFrame({"=head": risky + harmless}), "out.csv")
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == [f"'{text}" for text in ["=head", *risky]] + harmless


def test_a_key_that_the_guard_changes_is_pointed_out(caplog):
    frame = pl.DataFrame({"user": ["ada", "-Qz_7", "-12"], "bio": ["=1", "", ""]})
    write_table(frame[0], "out.csv")
    write_table(frame, "out.parquet")
    assert not caplog.text
    write_table([frame, frame], "out.csv")
    assert "2, such as '-Qz_7'" in caplog.text
    assert "Parquet, JSON Lines and xlsx" in caplog.text


@given(st.text("=+-@ \ta1(.|", min_size=1))
def test_only_a_negative_number_can_start_with_a_sign(text):
    _, (cell,) = csv.reader("".join(delimited([pl.DataFrame({"a": [text]})])).splitlines())
    assert cell in (text, f"'{text}")
    if cell.lstrip().startswith(tuple("=+-@")):
        assert float(cell) < 0


def test_formulas_stay_text_in_a_workbook():
    write_table(pl.DataFrame({"=head": FORMULAS}), "out.xlsx")
    assert pl.read_excel("out.xlsx").to_dict(as_series=False) == {"=head": FORMULAS}


def test_a_workbook_keeps_long_integers_times_and_gaps():
    moment = datetime(2024, 5, 1, 12, tzinfo=UTC)
    write_table(pl.DataFrame({"p": float("nan"), "id": 2**62 + 1, "at": moment}), "out.xlsx")
    assert pl.read_excel("out.xlsx").row(0) == (None, str(2**62 + 1), moment.replace(tzinfo=None))


def test_a_workbook_keeps_early_dates_infinity_and_values_below_a_gap():
    frame = pl.DataFrame({"on": [None, date(1850, 1, 2)], "n": [None, 5], "x": -float("inf")})
    write_table(frame, "out.xlsx")
    assert pl.read_excel("out.xlsx").row(1) == ("1850-01-02", 5, "-inf")


def test_an_empty_workbook_keeps_its_header():
    write_table([FRAME.clear(), FRAME.clear()], "out.xlsx")
    assert pl.read_excel("out.xlsx", raise_if_empty=False).columns == FRAME.columns


def test_a_workbook_s_columns_fit_the_first_rows():
    frame = pl.DataFrame({"a": "x" * 30})
    write_table([frame.clear(), frame], "out.xlsx")
    with ZipFile("out.xlsx") as book:
        assert b'width="32' in book.read("xl/worksheets/sheet1.xml")


def test_a_number_too_precise_for_a_workbook_stays_text():
    frame = pl.DataFrame({"short": ["0.25", None], "long": ["0.12345678901234567", "1"]})
    assert workbook.with_numbers(frame).dtypes == [pl.Float64, pl.String]


def test_what_a_workbook_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 5)
    with pytest.raises(ExportError, match="at most 5 rows"):
        write_table([FRAME, FRAME], "out.xlsx")
    with pytest.raises(ExportError, match="Row 2 of 'a'"):
        write_table(pl.DataFrame({"a": "x" * 40_000}), "out.xlsx")
    assert not list(Path().iterdir())


def test_categories_are_text_too_and_lists_are_refused():
    categories = pl.DataFrame({"a": pl.Series(["=1"], dtype=pl.Categorical)})
    assert "".join(delimited([categories])) == "a\n'=1\n"
    for path in ("out.csv", "out.xlsx"):
        with pytest.raises(ExportError, match="'tags'"):
            write_table(pl.DataFrame({"tags": [["a"]]}), path)


def test_a_failure_leaves_the_old_file():
    def breaking():
        yield FRAME
        raise RuntimeError

    Path("out.csv").write_text("old")
    with pytest.raises(RuntimeError):
        write_table(breaking(), "out.csv")
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_a_private_file_stays_private():
    Path("out.csv").touch(mode=0o600)
    write_table(FRAME, "out.csv")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("path", "cause"), [("out.doc", "one of .csv"), ("no/out.csv", "folder does not exist")]
)
def test_a_bad_path_is_refused_before_any_work(path, cause):
    with pytest.raises(ExportError, match=cause):
        check_table_path(path)
