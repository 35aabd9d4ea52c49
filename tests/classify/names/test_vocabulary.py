import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from entourage.classify.names.gender import shipped_model
from entourage.classify.names.vocabulary import hashes, joined, keys_of


def test_the_hash_is_the_one_that_the_weights_were_saved_under():
    def by_hand(word):
        total = sum(ord(each) * 0x100000001B3**power for power, each in enumerate(reversed(word)))
        return (total * 0x9E3779B97F4A7C15 % 2**64) >> 32

    words = ["a", "alexandria", "мария", "𠮷子"]
    assert keys_of(hashes(pl.Series(words))).tolist() == list(map(by_hand, words))


@settings(derandomize=True)
@given(st.text(min_size=1), st.text(min_size=1))
def test_two_hashes_join_into_that_of_both_words(first, second):
    found = hashes(pl.Series([first, second, first + second]))
    assert joined(found[:1], found[1:2], len(second)) == found[2:]


def test_runs_are_cut_into_their_likeliest_words():
    expected = ["mark smith", "hannah b", "manchester", "orange leaf", "xx jessica xx", "zzqx"]
    runs = pl.Series(expected).str.replace_all(" ", "")
    assert shipped_model().vocabulary.segment(runs).to_list() == expected


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.text("aehlmnrsx", min_size=1, max_size=40), max_size=5))
def test_cutting_keeps_every_letter(runs):
    cut = shipped_model().vocabulary.segment(pl.Series(runs, dtype=pl.String))
    assert cut.str.replace_all(" ", "").to_list() == runs
