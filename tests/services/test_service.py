"""Pacing, retries and splitting, on a clock that skips the waits."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from email.utils import formatdate
from itertools import pairwise
from threading import Barrier

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from entourage.core.errors import ServiceError, TimeIsUp
from entourage.services.budget import Budget, Pace
from entourage.services.clock import Clock
from entourage.services.http import (
    Fault,
    Refused,
    Reply,
    Throttled,
    TooLarge,
    endpoint_name,
    exchange,
    read_by,
)
from entourage.services.service import BatchSize, Service
from tests.support.proxy import instead, proxy_to

NOW = 1_800_000_000
UNPACED = Pace(10**6, after_error=0)


def service(pace=UNPACED, seconds=None, **options):
    clock = Clock(seconds and timedelta(seconds=seconds))
    return Service("server", Budget(pace, clock), lambda fault: "Advice.", **options)


def failing(fault):
    def request(timeout):
        raise fault

    return request


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"retry-after": "7"}, 7),
        (503, {"retry-after": formatdate(NOW + 9, usegmt=True)}, 9),
        (429, {"ratelimit-reset": str(NOW + 30)}, 30),
        (429, {"ratelimit-reset": "30"}, 30),
        (500, {"ratelimit-reset": str(NOW + 30)}, None),
        (429, {"retry-after": "soon"}, None),
    ],
)
def test_the_wait_that_a_reply_asks_for(status, headers, seconds):
    assert Reply(status, headers, b"").retry_after(NOW) == seconds


def test_any_status_is_a_reply_and_a_page_reads_as_text():
    page = b"<html><style>p {}</style><p>No such\nactor</p></html>"
    with proxy_to(None) as server, requests.Session() as session:
        server.fault = lambda request: instead(400, page)
        reply = exchange(session, "POST", server.url, 20)
    assert (reply.status, reply.text) == (400, "No such actor")


def test_a_trickling_reply_is_given_up():
    with pytest.raises(TooLarge, match="too slowly"):
        read_by(time.monotonic() + 0.01, lambda size: time.sleep(0.005) or b" ")


def test_a_token_in_an_endpoints_query_is_not_part_of_its_name():
    assert endpoint_name("http://127.0.0.1:9/q?token=secret", "") == "http://127.0.0.1:9/q"


def test_threads_send_together_within_one_budget():
    shared, together = service(Pace(4), seconds=30), Barrier(4)
    with ThreadPoolExecutor(6) as pool:
        calls = [pool.submit(shared.call, together.wait) for _ in range(6)]
    assert sorted(isinstance(call.exception(), TimeIsUp) for call in calls) == [0, 0, 0, 0, 1, 1]


def test_a_throttled_service_is_asked_more_slowly(fast_time, caplog):
    asked = []

    def once_a_minute(timeout):
        asked.append(fast_time.time())
        if len(asked) > 1 and asked[-1] - asked[-2] < 60:
            raise Throttled("HTTP 429", Reply(429, {"retry-after": "1000"}, b""))

    caplog.set_level("INFO")
    slowed = service(longest_gap=61)
    for _ in range(5):
        slowed.call(once_a_minute)
    assert [round(b - a, -1) for a, b in pairwise(asked)] == [0, 1000, 60, 60, 60]
    assert "Waiting 17 minutes until server" in caplog.text


@pytest.mark.parametrize(("took", "pause"), [(0, 0), (2, 5)])
def test_a_slow_reply_is_followed_by_a_pause(fast_time, took, pause):
    polite = service(slow_reply=1)
    polite.call(lambda timeout: fast_time.sleep(took))
    assert polite.call(lambda timeout: round(fast_time.skipped)) == took + pause


def test_time_running_out_is_a_failure_only_if_nothing_answered(fast_time):
    with pytest.raises(ServiceError, match="no connection"):
        service(Pace(), seconds=10).call(failing(Fault("no connection")))
    reached = service(Pace(), seconds=10)
    reached.call(lambda timeout: None)
    with pytest.raises(TimeIsUp):
        reached.call(failing(Fault("no connection")))


def test_a_service_that_refused_is_not_asked_again():
    refusing = service()
    for request in (failing(Refused("HTTP 403")), lambda timeout: None):
        with pytest.raises(ServiceError, match=r"refused the request \(HTTP 403\). Advice."):
            refusing.call(request)


@given(st.integers(1, 40), st.integers(1, 40))
def test_a_batch_never_grows_back_to_a_size_that_failed(first, most):
    sizes = []

    def request(batch, timeout):
        assert all(len(batch) < size for size in sizes if size > most)
        sizes.append(len(batch))
        if len(batch) > most:
            raise TooLarge("timed out")
        return list(batch)

    splitting, size = service(), BatchSize(first)
    for _ in range(2):
        answers = splitting.in_batches(request, range(60), size, lambda timeout: None)
        assert [each for _, result in answers for each in result] == list(range(60))


def test_an_outage_leaves_no_small_size_to_the_next_run():
    remembered, request = [], failing(TooLarge("timed out"))
    size = BatchSize(16, remember=remembered.append)
    with pytest.raises(ServiceError):
        list(service().in_batches(lambda _, timeout: request(timeout), range(64), size, request))
    assert remembered == [8, 4, 16]


def test_a_pause_after_a_fault_is_not_reported_as_the_services_wish(fast_time):
    down = failing(Fault("no connection"))
    answers = service(Pace(), seconds=10).in_batches(
        lambda _, timeout: down(timeout), [1], BatchSize(1), down, give_way_at=1
    )
    with pytest.raises(ServiceError, match="no connection"):
        list(answers)


def test_a_bad_item_is_given_up_alone_and_shrinks_nothing():
    def request(batch, timeout):
        if 21 in batch:
            raise TooLarge("broken")

    size = BatchSize(16)
    answers = service().in_batches(request, range(64), size, lambda timeout: None)
    assert [(list(batch), cause) for batch, cause in answers if cause] == [([21], "broken")]
    assert size.items == 16
