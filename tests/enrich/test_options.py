"""Options are only parsed here: nothing is opened or sent."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entourage.core import defaults
from entourage.core.errors import InputError
from entourage.enrich.options import EnrichOptions, SourceOptions, choose_sources, duration
from entourage.enrich.sources.wikimedia import user_agent
from entourage.services.budget import Pace

OWN = "http://127.0.0.1:9/sparql"


def test_only_ones_own_servers_may_be_pressed_harder():
    def fast(wikipedia):
        sources = SourceOptions(OWN, None, wikipedia, None)
        return EnrichOptions(sources, Pace(201), [], timedelta(), None, 5, None, [], False, True)

    fast(None)
    with pytest.raises(InputError, match="Wikimedia's limit"):
        fast(defaults.WIKIPEDIA_API)


def test_the_entity_apis_default_goes_only_with_the_query_services(monkeypatch):
    monkeypatch.setattr(defaults, "SPARQL_ENDPOINT", "http://127.0.0.1:9/public")
    monkeypatch.setattr(defaults, "WIKIDATA_API", "http://127.0.0.1:9/public-api")
    assert choose_sources(sparql_endpoint=OWN).wikidata_api == "http://127.0.0.1:9/w/api.php"
    monkeypatch.setenv("ENTOURAGE_WIKIDATA_API", "")
    assert choose_sources(sparql_endpoint=OWN).wikidata_api is None
    monkeypatch.setenv("ENTOURAGE_SPARQL_ENDPOINT", "")
    assert choose_sources().wikidata_api == defaults.WIKIDATA_API


def test_a_contact_stays_text_inside_its_brackets():
    agent = user_agent("Zoë (lab) zoe@example.org", "requests")
    assert agent.isascii()
    assert "(Zo%C3%AB %28lab%29 zoe@example.org)" in agent


@given(st.integers(0, 9999), st.sampled_from(["seconds", "minutes", "hours", "days"]))
def test_a_duration_may_be_abbreviated(number, unit):
    spellings = (f"{number}{unit[0]}", f"{number} {unit[:-1].upper()}", f" {number} ")
    assert {duration(each, "x", unit) for each in spellings} == {timedelta(**{unit: number})}
