"""Calling a live service within its limits: the budget, the retries, and splitting a batch."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from ...core.errors import EnrichError
from ...db.write.runs import Budget, budget_for
from .faults import Fault, Gone, Refused, Throttled, TooMuch
from .traffic import Traffic

logger = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

_ATTEMPTS_WHEN_TOO_MUCH = 3
_MOST_BAD_ITEMS_IN_A_ROW = 5
_SPLITS_BETWEEN_PROBES = 3
_GOOD_REPLIES_BEFORE_GROWING = 2
_GRACE_SECONDS = 10
"""How far past the run's deadline a request under way may go."""


class Service:
    def __init__(self, url: str, advice: str, traffic: Traffic) -> None:
        """`advice` says which setting to change when the service is gone."""
        self._url, self._advice, self._traffic = url, advice, traffic
        self._pace, self._clock = traffic.pace, traffic.clock

    def call(self, request: Callable[[float], R]) -> R:
        """Make a request, which takes its timeout, until it works."""
        try:
            return self._retried(request, can_split=False)
        except TooMuch as fault:
            raise self._down(fault) from None

    def in_batches(
        self,
        request: Callable[[Sequence[T], float], R],
        over: Sequence[T],
        size: int,
        probe: Callable[[float], object],
    ) -> Iterator[tuple[Sequence[T], R | str]]:
        """Make a request for each batch. One that is too much is halved, down to a single item.

        An item that fails alone is given up, with the cause in place of its result. A trivial
        request, `probe`, tells a bad item from a service that is down.
        """
        start, fitting, good_replies, splits, given_up = 0, size, 0, 0, 0
        while start < len(over):
            batch = over[start : start + fitting]
            try:
                result = self._retried(partial(request, batch), can_split=len(batch) > 1)
                good_replies, splits, given_up = good_replies + 1, 0, 0
                if good_replies % _GOOD_REPLIES_BEFORE_GROWING == 0:
                    fitting = min(size, 2 * fitting)
            except TooMuch as fault:
                splits += 1
                if len(batch) == 1 or splits % _SPLITS_BETWEEN_PROBES == 0:
                    self.call(probe)
                if len(batch) > 1:
                    fitting, good_replies = (len(batch) + 1) // 2, 0
                    continue
                given_up += 1
                if given_up == _MOST_BAD_ITEMS_IN_A_ROW:
                    raise self._down(fault) from None
                logger.warning("%s: giving up on %s for this run: %s", self._url, batch[0], fault)
                result = str(fault)
            yield batch, result
            start += len(batch)

    def _retried(self, request: Callable[[float], R], *, can_split: bool) -> R:
        too_much = []

        def may_pass(error: BaseException) -> bool:
            if isinstance(error, TooMuch):
                too_much.append(error)
                return not can_split and len(too_much) < _ATTEMPTS_WHEN_TOO_MUCH
            return isinstance(error, Fault)

        retrying = Retrying(
            retry=retry_if_exception(may_pass),
            stop=stop_after_attempt(self._traffic.attempts),
            wait=wait_exponential(self._pace.after_error),
            sleep=self._clock.sleep,
            reraise=True,
        )
        try:
            return retrying(lambda: self._attempt(request))
        except TooMuch:
            raise
        except (Fault, Gone) as fault:
            raise self._down(fault) from None
        except Refused as refusal:
            raise EnrichError(
                f"{self._url} refused the request ({refusal}). Wikimedia bans a client for 24 "
                "hours for ignoring its limits or hiding its operator. Check --contact and any "
                "other client at this address, before the next run."
            ) from None

    def _attempt(self, request: Callable[[float], R]) -> R:
        with self._turn() as budget:
            self._traffic.tally.requests += 1
            try:
                result = request(min(self._pace.timeout, self._clock.remaining + _GRACE_SECONDS))
            except Fault as fault:
                budget.not_before = time.time() + self._pause_after(fault)
                raise
            finally:
                budget.spend(time.time())
        return result

    @contextmanager
    def _turn(self) -> Iterator[Budget]:
        """Wait until a request is allowed. All workers together send one at a time."""
        store = self._traffic.store
        if store is None:
            yield Budget([], 0)
            return
        with store.exclusive("request", self._clock.pause), budget_for(store, self._url) as budget:
            wait = max(0, budget.next_request(self._pace.requests_per_minute) - time.time())
            if wait > self._pace.patience:
                raise EnrichError(
                    f"{self._url} has asked for no requests for another {wait / 60:,.0f} minutes. "
                    "A run after that carries on from here."
                )
            self._clock.sleep(wait)
            yield budget

    def _pause_after(self, fault: Fault) -> float:
        unspecified = self._pace.after_throttling if isinstance(fault, Throttled) else 0
        asked = unspecified if fault.retry_after is None else fault.retry_after
        pause = max(asked, self._pace.after_error)
        logger.info("%s: %s; pausing for %.3g s", self._url, fault, pause)
        return pause

    def _down(self, fault: Exception) -> EnrichError:
        return EnrichError(f"{self._url} is not answering ({fault}). {self._advice}")
