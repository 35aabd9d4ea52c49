"""A table gives one result, however it was saved."""

import csv
import gzip
import io
import json
import os
import sys
import threading
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.errors import InputError
from entourage.corpus.reading import read_account_list, read_corpus
from tests.support.files import contents, lines, read, refusal, rows, skipped, write, zipped

CLEAN = """\
user,text,id,created_at,followers,gender
ada,"Café, ""then"" work",1294030472427835393,2024-01-31T09:30:00Z,12345,female
bo,"two
lines",2,2024-02-01T19:30:05Z,7,male
"""
CELLS = list(csv.reader(io.StringIO(CLEAN)))
RECORDS = [dict(zip(CELLS[0], row, strict=True)) for row in CELLS[1:]]


def delimited(separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(CELLS)
    return text.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def typed():
    return pl.DataFrame(RECORDS).with_columns(
        pl.col("id", "followers").cast(pl.Int64),
        pl.col("created_at").str.to_datetime(time_zone="UTC").dt.convert_time_zone("Asia/Tokyo"),
    )


def parquet():
    typed().write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


SAVED = {
    "semicolons.csv": delimited(";"),
    "tabs.tsv": delimited("\t"),
    "tabs-misnamed.csv": delimited("\t"),
    "quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "marked.csv": "\ufeff" + CLEAN,
    "windows.csv": CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "cased.CSV": CLEAN.replace("user,text,id,created_at", "User, TEXT ,Id,Created At"),
    "other-names.csv": CLEAN.replace("text,id", "full_text,tweet_id").replace("gender", "sex"),
    "titled.csv": "Posts\nExported in March, by hand\n\n" + CLEAN,
    "sep-line.csv": "sep=;\n" + delimited(";"),
    "gaps.csv": CLEAN.replace("\nbo", "\n\n,,,,,\n  \nbo") + "\n\n",
    "trailing.csv": CLEAN.replace("male\n", "male,\n"),
    "padded.csv": CLEAN.replace('ada,"', 'ada, "').replace("user,text", "user, text"),
    "joined.csv": CLEAN + CLEAN,
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.zip": zipped({"x/a.csv": CLEAN, "__MACOSX/x/._a.csv": "\0", "README.txt": "Hi, all"}),
    "array.json": json.dumps(RECORDS, indent=2),
    "one-line.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"data": RECORDS, "count": 2}),
    "by-hand.json": '{"data": [\n' + ",\n".join(map(json.dumps, RECORDS)) + "\n]}",
    "from-jq.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "lines.jsonl": lines(*RECORDS),
    "lines-misnamed.json": lines(*RECORDS),
    "lines.jsonl.gz": gzip.compress(lines(*RECORDS).encode()),
    "book.xlsx": workbook(Notes=[["Collected in March"]], Sheet2=[["Title"], [], *CELLS]),
    "table.parquet": parquet(),
    "parquet.zip": zipped({"table.parquet": parquet()}),
}


def test_the_clean_file():
    corpus = read(CLEAN)
    assert rows(corpus.users, "user", "followers", "gender") == [
        ("ada", 12345, "female"),
        ("bo", 7, "male"),
    ]
    assert corpus.posts.collect().row(0) == (
        *("ada", 'Café, "then" work', "1294030472427835393"),
        *(datetime(2024, 1, 31, 9, 30, tzinfo=UTC), False),
    )


@pytest.mark.parametrize("name", SAVED)
def test_any_way_of_saving_gives_the_clean_result(name):
    assert contents(read(SAVED[name], name)) == contents(read(CLEAN))


@pytest.mark.parametrize(
    "frame",
    [
        typed(),
        typed().lazy(),
        typed().to_pandas(),
        typed().to_pandas().set_index("user"),
        {"posts": typed()},
    ],
    ids=["polars", "lazy", "pandas", "indexed", "by-name"],
)
def test_frames(frame):
    assert contents(read_corpus(frame)) == contents(read(CLEAN))


def test_pandas_makes_floats_of_ids_beside_a_gap():
    frame = pd.DataFrame({"handle": ["a", "b", "c"], "id": [12, None, 1294030472427835393]})
    corpus = read_corpus(frame, lone_table="accounts")
    assert rows(corpus.accounts, "id") == ["12", None, None]
    assert skipped(corpus) == {"ids that a spreadsheet damaged": 1}


@pytest.mark.parametrize("name", ["semicolons.csv", "lines.jsonl.gz", "book.xlsx", "packed.zip"])
def test_standard_input(name, monkeypatch):
    content = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert contents(read_corpus("-")) == contents(read(CLEAN))


def test_a_named_pipe():
    os.mkfifo("pipe")
    threading.Thread(target=write, args=("pipe", CLEAN), daemon=True).start()
    assert contents(read_corpus("pipe")) == contents(read(CLEAN))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_another_encoding_is_asked_for(encoding, name):
    as_json = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
    text = {"a.csv": CLEAN, "a.jsonl": "\n".join(as_json), "a.json": f"[{','.join(as_json)}]"}[name]
    message = refusal(text.encode(encoding), name)
    assert name in message
    assert "`encoding`" in message
    assert contents(read(text.encode(encoding), name, encoding=encoding)) == contents(read(CLEAN))


def test_a_workbook_holds_a_corpus_as_sheets():
    book = workbook(
        Notes=[["date", "note"], ["March", "collected"]],
        Users=[["user", "gender"], [1, "F"]],
        Following=[["user", "handle"], [1, "@RiverStone"]],
        Posts=[["user", "text", "date"], [1, "hello", datetime(2024, 1, 2)]],
    )
    corpus = read(book, "study.xlsx")
    assert rows(corpus.users, "user", "gender") == [("1", "female")]
    assert rows(corpus.follows, "user", "handle") == [("1", "RiverStone")]
    assert rows(corpus.posts, "created_at") == [datetime(2024, 1, 2, tzinfo=UTC)]


def test_a_long_id_stored_as_a_number_in_a_workbook_is_damaged():
    book = workbook(A=[["handle", "id"], ["a", 1294030472427835393], ["b", "1294030472427834880"]])
    corpus = read(book, "a.xlsx", "accounts")
    assert rows(corpus.accounts, "id") == [None, "1294030472427834880"]
    assert "a.xlsx, row 2" in corpus.report.skipped[0].first


def test_a_row_of_totals_is_not_the_account_called_total():
    table = "handle,followers\nada,10\nbo,5\nTotal,{}\n"
    assert rows(read(table.format(15), lone="accounts").accounts, "handle") == ["ada", "bo"]
    assert rows(read(table.format(900), lone="accounts").accounts, "handle")[-1] == "Total"


def test_quotation_marks_that_are_just_text():
    assert rows(read('user,text\na,5" of snow\nb,hi\n').posts, "text") == ['5" of snow', "hi"]
    mixed = 'user,text\na,5" tall\nb,"yes, ""quite"""\nc,say "hi"\nd,6" wide\n'
    assert rows(read(mixed).posts, "text") == ['5" tall', 'yes, "quite"', 'say "hi"', '6" wide']
    tabs = 'user\ttext\na\t"Hi" she said\nb\t"unclosed\n'
    assert rows(read(tabs, "a.tsv").posts, "text") == ['"Hi" she said', '"unclosed']


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c,one, two,3,2024-01-01,1,f", "has 7 cells"),
        ('c,"never closed,3,2024-01-01,1,f', "quotation marks"),
        ("the rest of an unquoted post", "several lines"),
    ],
)
def test_a_bad_row_is_placed_past_titles_gaps_and_long_cells(row, cause):
    message = refusal(f"Title\n{CLEAN}\n{row}\n")
    assert "data.csv, line 7" in message
    assert cause in message


@given(
    texts=st.lists(st.text('ab ,;"\n\té', max_size=12), min_size=1, max_size=20),
    piece=st.integers(40, 200),
)
def test_rows_survive_any_cut_between_pieces(texts, piece):
    text = io.StringIO()
    csv.writer(text).writerows(
        [("user", "text", "id"), *(("u", t, n) for n, t in enumerate(texts))]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("entourage.corpus.io.files.PIECE_BYTES", piece)
        assert rows(read(text.getvalue()).posts, "text") == [each.strip() for each in texts]
        array = json.dumps(
            [{"user": "u", "text": t, "id": n} for n, t in enumerate(texts)], indent=1
        )
        assert rows(read(array, "a.json").posts, "text") == [each.strip() for each in texts]


def test_an_account_list_keeps_its_own_rows():
    original, accounts = read_account_list(write("a.csv", "Who,Handle\nA,@ada\nB,\nC,a b\nA,ada\n"))
    assert rows(original, "Who") == ["A", "B", "C", "A"]
    assert rows(accounts, "handle") == ["ada", None, None, "ada"]


@pytest.mark.parametrize("source", [42, {"people": "a.csv"}, [], "missing.csv"])
def test_sources_that_are_not_a_corpus(source):
    write("a.csv", CLEAN)
    with pytest.raises(InputError):
        read_corpus(source)


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_frame_as_an_account_list_keeps_its_types_and_empty_rows(frame):
    original, accounts = read_account_list(frame({"handle": [None, "ada"], "score": [None, 1.5]}))
    assert rows(original, "score") == [None, 1.5]
    assert rows(accounts, "handle") == [None, "ada"]


def test_pandas_cells_that_hold_objects_and_a_lone_column():
    frame = pd.DataFrame([{"text": "hi", "user": {"id": 9, "screen_name": "ada"}}])
    assert rows(read_corpus(frame).users, "user", "screen_name") == [("9", "ada")]
    assert rows(read_corpus(pd.Series(["@ada"], name="handle")).users, "user") == ["ada"]
