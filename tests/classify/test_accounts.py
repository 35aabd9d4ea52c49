import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from entourage.classify.data.accounts import KEY, find_accounts
from entourage.core.identity import AccountIndex, AccountKey
from entourage.core.numbering import ABSENT

keys = st.lists(
    st.builds(
        AccountKey,
        st.sampled_from(["x", "instagram"]),
        st.sampled_from([None, "ada", "bo", "1", "2"]),
        st.sampled_from([None, "1", "2", "3"]),
    ),
    max_size=6,
)


@given(keys, keys)
def test_the_short_cuts_find_what_the_one_rule_finds(others, known):
    mentions, index = others + known, AccountIndex((key, row) for row, key in enumerate(known))
    schema = dict.fromkeys(KEY, pl.String)
    found = find_accounts(*(pl.DataFrame(each, schema, orient="row") for each in (mentions, known)))
    assert [None if row == ABSENT else row for row in found] == list(map(index.find, mentions))
