import pytest

from entourage.core.errors import InputError
from entourage.enrich import settings
from entourage.enrich.sources.choice import Sources
from entourage.enrich.sources.operator import endpoint_name, user_agent


def test_only_ones_own_servers_may_be_pressed_harder():
    fast = settings.Pace(requests_per_minute=201)
    Sources("http://127.0.0.1:9/sparql", None, None).check_pace(fast)
    with pytest.raises(InputError, match="Wikimedia's limit"):
        Sources("http://127.0.0.1:9/sparql", settings.WIKIPEDIA_API, None).check_pace(fast)


def test_a_contact_stays_text_inside_its_brackets():
    agent = user_agent("Zoë (lab) zoe@example.org", "requests")
    assert agent.isascii()
    assert "(Zo%C3%AB %28lab%29 zoe@example.org)" in agent


def test_a_token_in_an_endpoints_query_is_not_part_of_its_name():
    assert endpoint_name("http://127.0.0.1:9/q?token=secret", "") == "http://127.0.0.1:9/q"
