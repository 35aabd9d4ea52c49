import numpy as np
import polars as pl

from entourage.classify.names.gender import name_log_odds, shipped_model
from tests.support.profiles import profiles
from training.names import FirstStage, fit
from training.vocabulary import wikidata_people


def test_the_stack_trusts_the_field_that_the_labels_bear_out():
    users = profiles(
        name=["Anna", "Anna", "Peter", "Peter"] * 50,
        screen_name=["laura_k", "robert_k"] * 100,
        gender=["female", "male"] * 100,
    )
    first = FirstStage(shipped_model().vocabulary, users.clear().with_columns(weight=1.0))
    strangers = profiles(name=["Sarah", "David"], screen_name=["george_k", "emily_k"])
    assert np.sign(name_log_odds(strangers, fit(first, users))).tolist() == [-1, 1]


def test_nobody_in_a_test_set_is_learned_from(reference_data):
    people = wikidata_people(reference_data)
    assert people.select(pl.col("part").n_unique().over("person").max()).item() == 1
    members = pl.read_csv(reference_data / "congress" / "users.csv")["name"]
    assert set(people.filter(pl.col("name").is_in(members.implode()))["part"]) == {"test"}
