"""Counts, flags, ids, dates and labels in their many spellings."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.files import read, refusal, rows, skipped


def column(name, values, prefix="handle"):
    return f"{prefix},{name}\n" + "".join(f'u{n},"{value}"\n' for n, value in enumerate(values))


def accounts(name, values):
    return rows(read(column(name, values), lone="accounts").accounts, name)


def times(*values, **options):
    table = "user,text,date\n" + "".join(f'u,{n},"{value}"\n' for n, value in enumerate(values))
    return rows(read(table, **options).posts, "created_at")


def test_counts():
    spellings = {
        **dict.fromkeys(["12345", "12,345", "12.345", "12 345", "12'345", "12345.0"], 12345),
        **dict.fromkeys(
            ["1.2M", "1,2 m", "1.2 million", "1,200,000", "1.2E+06", "12,00,000"], 1_200_000
        ),
        **{"10K+": 10_000, "0": 0, "": None, "N/A": None, "１２": 12},
    }
    assert accounts("followers", spellings) == list(spellings.values())


@pytest.mark.parametrize("value", ["many", "-3", "12.5", "1,23", "inf", "1e400"])
def test_what_is_not_a_count(value):
    assert "line 2" in refusal(column("followers", [value]))


def test_flags():
    values = ["TRUE", "yes", "1", "Verified", "False", "no", "0", ""]
    assert accounts("verified", values) == [True] * 4 + [False] * 3 + [None]
    assert "'maybe'" in refusal(column("verified", ["maybe"]), lone="accounts")


def test_a_bought_badge_does_not_count():
    table = "handle,verified,verified_type,is_blue_verified\na,false,Business,\nb,true,blue,\n"
    table += "c,true,none,\nd,false,none,\ne,false,,true\n"
    assert rows(read(table, lone="accounts").accounts, "verified") == [
        True,
        False,
        True,
        False,
        False,
    ]


def test_a_damaged_id_gives_way_to_the_handle():
    corpus = read(
        column("id", ["9.06000000000e+17", "1294030472427835393", "12.0"]), lone="accounts"
    )
    assert rows(corpus.accounts, "handle", "id") == [
        ("u0", None),
        ("u1", "1294030472427835393"),
        ("u2", "12"),
    ]
    assert corpus.report.skipped[0].first == "data.csv, line 2: '9.06000000000e+17'"


def test_ids_that_excel_cut_to_fifteen_digits():
    assert accounts("id", ["1294030472427830000", "906123456789012000", "77"]) == [None, None, "77"]
    by_chance = ["1294030472427830000", "1294030472427835393"]
    assert accounts("id", by_chance) == by_chance


def test_damaged_user_ids_never_merge_people():
    assert "lost digits" in refusal("user,text\n1.29E+18,a\n1.29E+18,b\n")
    corpus = read("user_id,screen_name,text\n1.29E+18,ada,a\n1.29E+18,bo,b\n")
    assert rows(corpus.users, "user") == ["ada", "bo"]


def test_ids_with_thousands_separators():
    assert accounts("id", ["1,000", "783,214"]) == ["1000", "783214"]


def test_ids_are_text():
    users = ["007", "7", "NA", "null", "12e34"]
    assert rows(read("user,text\n" + ",hi\n".join([*users, ""])).users, "user") == users


def test_row_numbers_are_not_ids():
    assert accounts("id", range(1, 9)) == [None] * 8


def test_date_spellings():
    spellings = [
        *("2024-01-31T21:30:00Z", "2024-01-31 21:30", "2024-01-31T22:30:00.000+01:00"),
        *("2024-02-01 03:00:00 +0530", "Wed Jan 31 21:30:00 +0000 2024", "2024/01/31 21:30:00 UTC"),
        *("Wed, 31 Jan 2024 21:30:00 GMT", "January 31st, 2024 at 9:30 pm", "31-Jan-24 21:30"),
        *("9:30 PM · Jan 31, 2024", "1/31/24 9:30 PM", "1706736600", "1706736600000"),
        *("45322.8958333333", "20240131T213000Z", "2024-01-31 23:30 GMT+2", "2024-01-31 16:30 EST"),
        *("20240201T030000+05:30", "20240131T1630-05:00", "2024-02-01T03+05:30"),
    ]
    expected = [datetime(2024, 1, 31, 21, 30, tzinfo=UTC)]
    assert times(*spellings) == expected * len(spellings)
    for spelling in ("31.01.2024 21:30", "31/01/2024 21:30", *spellings):
        assert times(spelling) == expected, spelling


def test_day_order_is_settled_by_the_column_or_asked_about():
    assert times("01/02/2024", "13/02/2024")[0].month == 2
    assert times("01/02/2024", "02/13/2024")[0].month == 1
    assert times("01/02/2024", day_first=True)[0].month == 2
    assert "`day_first=True`" in refusal("user,text,date\nu,hi,01/02/2024\n")
    assert "line 3" in refusal("user,text,date\nu,a,13/02/2024\nu,b,02/13/2024\n")


@pytest.mark.parametrize(
    "value",
    [
        "2024-02-30",
        "2024-01-31 25:00",
        "2024",
        "9:30",
        "Jan 2024",
        "1/2/3",
        "240131",
        "2024-01-31 9:30 IST",
    ],
)
def test_what_is_not_a_date(value):
    assert repr(value) in refusal(f"user,text,date\nu,hi,{value}\n")


@given(
    st.datetimes(datetime(1995, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d %B %Y %I:%M:%S %p", "%d.%m.%y %H:%M:%S", "%c"]),
)
def test_any_time_comes_back(moment, spelling):
    assert times(moment.strftime(spelling)) == [moment.replace(microsecond=0, tzinfo=UTC)]


def test_labels():
    labels = {"F": "female", " Woman ": "female", "MALE.": "male", "m": "male", "NB": "non-binary"}
    labels |= {"": None, "unknown": None, "N/A": None, "Brand": "brand", "trans woman": "female"}
    assert rows(read(column("sex", labels, "user")).users, "gender") == list(labels.values())


@pytest.mark.parametrize("codes", [("0", "1"), ("1.0", "2.0"), ("H", "M"), ("true", "false")])
def test_a_coding_is_asked_about(codes):
    table = column("gender", codes, "user")
    assert "`gender_codes`" in refusal(table)
    meaning = {codes[0].removesuffix(".0"): "M", codes[1].removesuffix(".0"): "female"}
    assert rows(read(table, gender_codes=meaning).users, "gender") == ["male", "female"]


def test_a_user_with_two_genders_has_none():
    corpus = read("user,text,gender\na,1,F\na,2,M\nb,3,F\nb,4,\n")
    assert rows(corpus.users, "gender") == [None, "female"]
    assert skipped(corpus) == {"labels of users who have two genders": 1}
