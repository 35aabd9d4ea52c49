import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.numbering import ABSENT, Numbering, distinct_rows, encode, positions

texts = st.lists(st.text("ab\0é", max_size=3), max_size=200)


@given(st.lists(texts, max_size=5), st.sampled_from([1, 10]))
def test_values_keep_the_numbers_that_they_first_got(parts, run):
    numbering, expected = Numbering(), {}
    for given_part in parts:
        known, part = len(expected), [text for text in given_part for _ in range(run)]
        wanted = [expected.setdefault(text, len(expected)) for text in part]
        numbers, first = numbering.add(pl.Series(part, dtype=pl.String))
        assert numbers.tolist() == wanted
        assert first.tolist() == [part.index(text) for text in list(expected)[known:]]


@given(texts, texts.map(lambda each: list(dict.fromkeys(each))))
def test_positions_are_those_of_a_list(values, among):
    found = positions(pl.Series(values, dtype=pl.String), pl.Series(among, dtype=pl.String))
    assert found.tolist() == [among.index(each) if each in among else ABSENT for each in values]


@given(st.lists(st.none() | st.integers(-5, 60)))
def test_encoding_sorts_and_leaves_nulls_out(values):
    places, distinct = encode(pl.Series(values, dtype=pl.Int64))
    assert distinct.to_list() == sorted(set(values) - {None})
    assert [None if place == ABSENT else distinct[int(place)] for place in places] == values


@given(st.lists(st.tuples(*[st.sampled_from([None, "", "a", "b", "ab"])] * 3)))
def test_rows_differ_by_any_cell_and_by_their_order(rows):
    frame = pl.DataFrame(rows, dict.fromkeys("xyz", pl.String), orient="row")
    distinct, places = distinct_rows(frame)
    assert distinct.rows() == list(dict.fromkeys(rows))
    assert distinct[places].rows() == rows


def test_a_million_like_values_stay_apart():
    handles = pl.select(pl.format("account{}", pl.int_range(1_000_000))).to_series()
    assert (positions(handles, handles) == range(len(handles))).all()
