import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.identity import AccountIndex, AccountKey, item_id, same_accounts

KNOWN = AccountIndex(
    [
        (AccountKey("x", "ada", "11"), "Ada"),
        (AccountKey("x", "bo"), "Bo"),
        (AccountKey("x", "311", "12"), "the band"),
        (AccountKey("x", "cy", "311"), "Cy"),
    ]
)


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        (AccountKey.of("x", "@ADA"), "Ada"),
        (AccountKey("x", "renamed", "11"), "Ada"),
        (AccountKey("x", "bo", "11"), "Ada"),
        (AccountKey("x", "ada", "99"), None),
        (AccountKey("x", "bo", "99"), "Bo"),
        (AccountKey("x", "11"), "Ada"),
        (AccountKey("x", "311"), "the band"),
        (AccountKey("instagram", "ada", "11"), None),
        (AccountKey("x", None), None),
    ],
)
def test_an_account_is_its_id_and_else_its_handle(mention, expected):
    assert KNOWN.find(mention) == expected


MENTIONS = st.builds(
    AccountKey,
    st.sampled_from(["x", "bluesky"]),
    st.sampled_from([None, "ada", "bo", "1"]),
    st.sampled_from([None, "1", "2"]),
).filter(lambda key: key.handle_key or key.id)


@given(st.lists(MENTIONS, max_size=8))
def test_mentions_are_one_account_if_their_ids_agree_and_never_if_they_differ(keys):
    places = same_accounts(keys)
    for first, one in zip(keys, places, strict=True):
        for second, other in zip(keys, places, strict=True):
            if first.platform != second.platform:
                assert one != other
            elif first == second or (first.id and second.id):
                assert (one == other) == (first.id == second.id)


@pytest.mark.parametrize("text", ["Q42", " q42", "wd:Q42", "https://www.wikidata.org/wiki/Q42"])
def test_an_item_is_read_as_people_write_it(text):
    assert item_id(text) == "Q42"


@pytest.mark.parametrize("text", ["42", "Q0", "Q42x", "https://example.org/wiki/Q42"])
def test_other_text_is_no_item(text):
    assert item_id(text) is None
