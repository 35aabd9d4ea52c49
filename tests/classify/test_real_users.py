"""Floors on real data. The full figures come from the benchmarks."""

from dataclasses import replace

import polars as pl
import pytest

from entourage import api


def test_the_papers_neighbourhood_alone_tells_something_of_listeners(reference_data):
    lastfm = api.read(reference_data / "lastfm")
    api.enrich(lastfm, wikidata_dump=reference_data / "model-labelled" / "wikidata.json.gz")
    assert api.evaluate(lastfm, preset="paper", folds=3).balanced_accuracy > 0.63


@pytest.fixture(scope="module")
def english(reference_data):
    """A model of 500 PAN 2018 users, and an audience of 400 others of whom 80% are women."""
    corpus = api.read(reference_data / "pan18" / "train.zip")
    place = pl.int_range(pl.len()).over("gender")
    size = pl.col("gender").replace_strict({"female": 320, "male": 80})
    taught, audience = (
        api.Corpus(users, corpus.posts.filter(pl.col("user").is_in(users["user"].implode())))
        for users in map(corpus.users.filter, (place < 250, place.is_between(250, 249 + size)))
    )
    return api.train(taught, db="none.db"), audience


def test_users_that_the_bundled_model_learned_from_do_not_flatter_it(english):
    model, others = english
    assert 0.75 < model.provenance.held_out_accuracy < 0.9
    assert 0.75 < api.evaluate(others, folds=2).balanced_accuracy < 0.9


def test_an_audience_like_the_training_users_is_covered(english):
    model, audience = english
    share = api.audience(audience, model).shares["female"]
    assert share.low < 0.8 < share.high


@pytest.mark.parametrize("posts", [10, 1])
def test_an_audience_with_few_posts_is_not_misjudged(english, posts):
    model, audience = english
    fewer = audience.posts.filter(pl.int_range(pl.len()).over("user") < posts)
    result = api.audience(replace(audience, posts=fewer), model)
    share = result.shares["female"]
    assert (posts == 1 and result.withheld) or share.low < 0.8 < share.high


def test_a_spanish_audience_is_not_misjudged(english, reference_data):
    share = api.audience(reference_data / "pan15" / "es-train.zip", english[0]).shares["female"]
    assert share.low < 0.5 < share.high


@pytest.mark.parametrize("artist", ["death cab for cutie", "metallica"])
def test_the_listeners_of_one_artist_are_not_taken_for_a_remix(reference_data, artist):
    lastfm = api.read(reference_data / "lastfm")
    follows, held_out = lastfm.follows, lastfm.users[::2]
    listeners = held_out.join(follows.filter(handle=artist), "user", "semi")
    training, audience = (
        api.Corpus(users, follows=follows.join(users, "user", "semi"))
        for users in (lastfm.users[1::2], listeners)
    )
    share = api.audience(audience, api.train(training, features="followed")).shares["female"]
    assert share.high - 0.2 < share.low < (listeners["gender"] == "female").mean() < share.high


def test_with_no_model_one_artists_listeners_are_not_confidently_misjudged(reference_data):
    lastfm = api.read(reference_data / "lastfm")
    users = lastfm.users.join(lastfm.follows.filter(handle="death cab for cutie"), "user", "semi")
    listeners = api.Corpus(users, follows=lastfm.follows.join(users, "user", "semi"))
    api.enrich(lastfm, wikidata_dump=reference_data / "model-labelled" / "wikidata.json.gz")
    share = api.audience(listeners).shares["female"]
    assert share.low < (users["gender"] == "female").mean() < share.high


def test_with_no_labels_a_timeline_tells_much_and_a_name_is_not_outvoted(reference_data):
    def right(corpus, **options):
        found = api.predict(corpus, **options)["gender"]
        return (found == corpus.users["gender"]).mean()

    # Some of these users write mostly in Catalan, and get no answer.
    spanish = api.read(reference_data / "pan15" / "es-train.zip")
    answered = api.predict(spanish)["p_female"].is_not_null().mean()
    assert answered > 0.85
    assert right(spanish) / answered > 0.7
    congress = api.read(reference_data / "congress")
    assert right(congress) > right(api.Corpus(congress.users)) - 0.01 > 0.9


def test_an_english_model_does_not_read_spanish(english, reference_data):
    model, _ = english
    spanish = api.evidence(reference_data / "pan15" / "es-train.zip")
    assert model.stack.known_words.can_read(spanish.text).mean() < 0.05
    english_posts = api.evidence(reference_data / "pan15" / "en-train.zip").text
    assert model.stack.known_words.can_read(english_posts).mean() > 0.95
