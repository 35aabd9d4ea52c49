"""A file is understood or refused, and one odd cell does not sink it."""

import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.errors import InputError
from entourage.corpus.detect.columns import count_known
from entourage.corpus.formats.shapes import MARKERS
from tests.corpus.test_tables_as_saved import workbook
from tests.support.files import lines, read, refusal, rows, skipped, write, zipped

SENTENCE = "We walked to the sea today"


@pytest.mark.parametrize(
    ("table", "suggestion"),
    [
        ("rank,profile_info,followers\n1,star_one,4.5m", "{'handle': 'profile_info'}"),
        ("Name,Star's insta,Followers\nA Star,star,4M", """{'handle': "Star's insta"}"""),
        ("id,colour\n7,dark red", "`table='"),
        ("id,title,description,location\n7,Sea,A film,Oslo", "`table='"),
        (f"user,text,said\nada,,{SENTENCE}", "{'text': 'said'}"),
        ("user_id,screen_name\n1,ada\n1,bo", "{'user': 'user_id', 'handle': 'screen_name'}"),
        ("user,user_id\nada,x71\nada,x72", "{'user': 'user', 'id': 'user_id'}"),
        ("truncated,name,text\nFALSE,ada,hi", "{'user': 'name'}"),
        ("truncated,text\nFALSE,hi", "{'user': 'NAME'}"),
        ("handle,said\nada,hi there\nada,bye now", "{'text': 'said'}"),
        ("text,user\nhi,\"{'id': 7, 'screen_name': 'ada'}\"", "Column 'user' holds whole records"),
    ],
)
@pytest.mark.parametrize("lone", ["users", "accounts"])
def test_a_refusal_suggests_the_right_option(table, suggestion, lone):
    assert suggestion in refusal(table, lone=lone)


def test_display_names_in_a_column_of_handles_are_never_accounts():
    assert "never matched" in refusal("username\nAda King\nAdele", lone="accounts")


def test_the_suggested_options_work():
    table = "user_id,screen_name\n1,ada\n1,bo"
    corpus = read(table, table="follows", columns={"user": "user_id", "handle": "screen_name"})
    assert rows(corpus.follows, "user", "handle") == [("1", "ada"), ("1", "bo")]
    assert rows(read("id,colour\n7,red", table="users").users, "user") == ["7"]


@pytest.mark.parametrize(
    "table",
    [
        "name\nAda King\nBo Li\nAda King",
        "Full name,gender\nAda King,f\nBo Li,m\nAda King ,f",
        "first_name,last_name,dept\nAda,King,a\nBo,Li,b\n,,c\nAda,King,d",
    ],
)
@pytest.mark.parametrize("lone", ["users", "both"])
def test_each_row_of_a_table_of_names_alone_is_a_user(table, lone):
    assert rows(read(table, lone=lone).users, "user", "name", "screen_name") == [
        ("Ada King", "Ada King", None),
        ("Bo Li", "Bo Li", None),
        ("Ada King (2)", "Ada King", None),
    ]
    assert "no column of handles or ids" in refusal(table, lone="accounts")


def test_namesakes_on_different_sheets_stay_apart():
    sheet = [["name", "dept"], ["Ada King", "a"]]
    users = read(workbook(one=sheet, two=sheet), "a.xlsx").users
    assert rows(users, "user") == ["Ada King", "Ada King (2)"]


def test_names_that_are_made_the_key_name_one_user_each():
    users = read("name\nAda King\nAda King", columns={"user": "name"}).users
    assert rows(users, "name") == ["Ada King"]


@pytest.mark.parametrize("other", ["follows", "insta", "text", "said"])
def test_a_name_on_each_post_or_follow_is_not_a_person_each(other):
    value = SENTENCE if other == "said" else "adele"
    assert refusal(f"name,{other}\nAda King,{value}\nAda King,{value}s", lone="users")


def test_text_that_would_give_no_posts():
    table = f"handle,utterance\nada,{SENTENCE}"
    assert "{'text': 'utterance'}" in refusal(table)
    assert "'a.b'" in refusal(lines({"user": "ada", "a": {"b": SENTENCE}}), "a.jsonl")
    assert rows(read(table, columns={"text": "utterance"}).posts, "text") == [SENTENCE]
    assert read(table, table="users").users.height == 1
    assert read(table.replace("utterance", "notes")).users.height == 1


unknown_keys = st.from_regex(r"[a-z]{1,8}", fullmatch=True).filter(
    lambda key: key not in MARKERS and not count_known([key], {})
)
scalars = st.integers(0, 10**12) | st.sampled_from(["ada", "@bo", SENTENCE, "2024-01-31", None])
unknown_values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(unknown_keys, inner, max_size=2),
    max_leaves=4,
)


@given(
    st.lists(
        st.dictionaries(unknown_keys, unknown_values, min_size=2, max_size=3),
        min_size=1,
        max_size=3,
    ),
    st.booleans(),
    st.sampled_from(["jsonl", "json", "wrapped", "captured", "csv", "xlsx"]),
    st.sampled_from(["users", "accounts", "both"]),
)
def test_records_with_no_known_field_give_nobody(records, have_ids, saved, lone):
    records = [each | ({"id": 10**9 + n} if have_ids else {}) for n, each in enumerate(records)]
    header = list(records[0])
    cells = [
        header,
        *([re.sub('[,"]', "", str(each.get(key))) for key in header] for each in records),
    ]
    name, content = {
        "jsonl": ("a.jsonl", lines(*records)),
        "json": ("a.json", json.dumps(records)),
        "wrapped": ("a.json", json.dumps({"data": records})),
        "captured": (
            "a.jsonl",
            lines(*({"id": 1, "source_platform": "x.com", "data": each} for each in records)),
        ),
        "csv": ("a.csv", "\n".join(map(",".join, cells))),
        "xlsx": ("a.xlsx", workbook(A=cells)),
    }[saved]
    with pytest.raises(InputError):
        read(content, name, lone)


POSTS = "user,text,date,followers,gender,platform\na,one,2024-01-31,5,f,x\nb,two,2024-01-31,6,m,x\n"


@pytest.mark.parametrize(
    ("row", "users", "reason"),
    [
        ("c,hi,2024-02-30,7,f,x", 3, "'date'"),
        ("c,hi,-62140000000,7,f,x", 3, "'date'"),
        ("c,hi,2199-01-01,7,f,x", 3, "'date'"),
        ("c,hi,2024-01-31,lots,f,x", 3, "'followers'"),
        ("c,hi,2024-01-31,7,2,x", 3, "'gender'"),
        ("c,hi,2024-01-31,7,f,myspace", 2, "'platform'"),
        (",hi,2024-01-31,7,f,x", 2, "no user"),
    ],
)
def test_one_odd_cell_is_counted_with_its_line(row, users, reason):
    corpus = read(f"Title\n{POSTS}{row}")
    (odd,) = corpus.report.skipped
    assert (corpus.users.height, corpus.posts.collect().height) == (users, users)
    assert (reason in odd.reason, odd.count) == (True, 1)
    assert odd.first.startswith("data.csv, line 5")


@pytest.mark.parametrize("row", ["c{},hi,soon,7,f,x", "c{},hi,,lots,f,x", ",{},,7,f,x"])
def test_a_column_that_is_mostly_unreadable(row):
    message = refusal(POSTS + "\n".join(map(row.format, range(3))))
    assert "line 4" in message
    assert "3 of its 5 values" in message


def test_a_column_is_judged_over_the_whole_file(monkeypatch):
    monkeypatch.setattr("entourage.corpus.io.files.PIECE_BYTES", 40)
    table = "user,text,date\n" + "a,hi,never\n" * 4 + "a,hi,2024-01-31\n" * 5
    assert skipped(read(table))["unreadable values of 'date'"] == 4


def test_follows_that_name_no_follower():
    corpus = read("user,handle\n,sun\nada,star\n,moon\nbo,moon\nada,moon")
    assert rows(corpus.follows, "user") == ["ada", "ada", "bo"]
    assert skipped(corpus) == {"rows with no user": 2}


def test_an_unknown_platforms_handle_is_nobodys_on_x():
    table = "handle,platform\nada,x\nbo,myspace\ncy,x"
    assert rows(read(table, lone="accounts").accounts, "handle") == ["ada", "cy"]


def test_an_endless_handle():
    corpus = read(f"user,artist\nada,Blur\nada,{'la' * 3000}", platform="lastfm")
    assert rows(corpus.follows, "handle") == ["Blur"]
    assert corpus.report.skipped[0].first.startswith("data.csv, line 3")


def stray_cell():
    """With no <dimension>, as many programs write a sheet."""
    clean = zipfile.ZipFile(io.BytesIO(workbook(A=[["handle"], ["ada"]])))
    stray = b'<row r="900000"><c r="AZ900000"><v>1</v></c></row></sheetData>'
    parts = {name: re.sub(b"<dimension.*?>", b"", clean.read(name)) for name in clean.namelist()}
    return zipped({name: part.replace(b"</sheetData>", stray) for name, part in parts.items()})


def gzip_of_four_gigabytes():
    return gzip.compress(b"handle\n") + gzip.compress(b"a\n" * (1 << 23)) * 256


UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from entourage.cli.main import main
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.xlsx", stray_cell, "AZ900000"), ("a.csv.gz", gzip_of_four_gigabytes, "unpacks to more")],
)
def test_a_small_file_that_stands_for_a_huge_one_is_refused_quickly(name, content, cause):
    command = [sys.executable, "-c", UNDER_A_CAP, "inspect", write(name, content())]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
