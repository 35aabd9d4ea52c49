"""The shipped files hold weights, and nothing by which a training user could be known."""

import numpy as np
import polars as pl
import pytest

from entourage.classify.model.file import BUNDLED_MODEL, bundled_model
from training import FEWEST_USERS


def learned_terms():
    groups = bundled_model().stack.groups
    return [(group.name, terms.table) for group in groups for terms in group.learned_.values()]


def test_they_are_under_15_megabytes():
    assert sum(file.stat().st_size for file in BUNDLED_MODEL.parent.iterdir()) < 15_000_000


def test_no_training_user_can_be_known_again():
    assert bundled_model().stack.training_folds.is_empty()


def test_no_term_is_a_handle_or_a_link():
    tables = [table for _, table in learned_terms() if table.schema.get("term") == pl.String]
    terms = pl.concat(table["term"] for table in tables)
    assert set(terms.filter(terms.str.contains(r"^@.|://|^www\."))) == {"@user", "http://link"}


@pytest.mark.parametrize("group", ["ngrams", "bio", "knowledge"])
def test_every_term_is_that_of_enough_users(group):
    users = sum(bundled_model().provenance.class_counts.values())
    weighted = [table for name, table in learned_terms() if name == group and "idf" in table]
    rarest = max(table["idf"].max() for table in weighted)
    assert (users + 1) / np.exp(rarest - 1) - 1 > FEWEST_USERS - 0.01
