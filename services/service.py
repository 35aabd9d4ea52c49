"""Calling a service within its limits: waiting, trying again, and splitting a batch."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tenacity import RetryCallState, Retrying, wait_exponential

from ..core.errors import ServiceError, TimeIsUp
from .budget import Budget
from .http import Fault, Gone, Refused, Throttled, TooLarge

logger = logging.getLogger(__name__)


_ATTEMPTS_WHEN_TOO_LARGE = 3
_MOST_BAD_ITEMS_IN_A_ROW = 5
_SPLITS_BETWEEN_PROBES = 3
_REPLIES_BEFORE_SPEEDING_UP = 20
_SHORT_WAIT_SECONDS = 90
_WAIT_WORTH_A_NOTICE = 10
_GRACE_SECONDS = 10
"""How far past the run's deadline a request under way may go."""


@dataclass
class BatchSize:
    """What is known to fit one kind of request. Keep it for as long as the service."""

    items: int
    has_worked: bool = False
    remember: Callable[[int], None] = lambda items: None
    """Called with each new size, so that a later run can start from it."""

    def change_to(self, items: int) -> None:
        self.items, self.has_worked = items, False
        self.remember(items)


class Service:
    """A request is a function of its timeout, which returns the answer or raises a `Fault`.

    Threads may share a service. Whatever cannot be got past ends as a `ServiceError`.
    """

    def __init__(
        self,
        name: str,
        budget: Budget,
        advice: Callable[[Fault], str],
        *,
        longest_gap: float = 0,
        slow_reply: float = math.inf,
    ) -> None:
        """`advice` tells the user what to do about the fault that ended a run.

        Once throttled, requests are spaced up to `longest_gap` seconds apart. A reply that took
        over `slow_reply` seconds is followed by the pace's pause.
        """
        self.name = name
        self._budget, self._pace, self._clock = budget, budget.pace, budget.clock
        self._advice, self._longest_gap, self._slow_reply = advice, longest_gap, slow_reply
        self._gap, self._answers = 0.0, 0
        self._was_reached = False
        self._noticed_until = 0.0
        self._last_fault: Fault | None = None

    def call[R](self, request: Callable[[float], R]) -> R:
        """Make a request until it works."""
        try:
            return self._retried(request, _ATTEMPTS_WHEN_TOO_LARGE, impatient=False)
        except TooLarge as fault:
            raise self._error(fault) from None

    def in_batches[T, R](
        self,
        request: Callable[[Sequence[T], float], R],
        over: Sequence[T],
        size: BatchSize,
        probe: Callable[[float], object],
        *,
        give_way_at: int = 0,
    ) -> Iterator[tuple[Sequence[T], R | str]]:
        """Make a request for each batch. One that is too large is halved, and `size` stays so.

        An item that fails alone is given up, with the cause in place of its result. A trivial
        request, `probe`, tells a bad item from a service that is down. A caller with somewhere
        else to ask sets `give_way_at`: a failed batch that small, or a long wait, is then an error.
        """
        start = splits = given_up = suspects_end = 0
        size_before = size.items
        while batch := over[start : start + size.items]:
            # At a size that has worked, one timeout more likely means load than too many items.
            attempts = _ATTEMPTS_WHEN_TOO_LARGE if size.has_worked or len(batch) == 1 else 1
            try:
                result = self._retried(partial(request, batch), attempts, bool(give_way_at))
            except TooLarge as fault:
                if len(batch) <= give_way_at:
                    raise self._error(fault) from None
                splits += 1
                if start >= suspects_end and not given_up:
                    suspects_end, size_before = start + len(batch), size.items
                if len(batch) == 1 or splits % _SPLITS_BETWEEN_PROBES == 0:
                    try:
                        self.call(probe)
                    except ServiceError:  # It was the service that failed, not the size.
                        size.change_to(size_before)
                        raise
                if len(batch) > 1:
                    size.change_to((len(batch) + 1) // 2)
                    continue
                given_up += 1
                if given_up == _MOST_BAD_ITEMS_IN_A_ROW:
                    raise self._error(fault) from None
                logger.warning("%s: giving up on %s for this run: %s", self.name, batch[0], fault)
                result = str(fault)
            else:
                size.has_worked |= len(batch) == size.items
                if given_up:  # It was an item that failed, not the size.
                    size.change_to(size_before)
                    suspects_end = 0
                splits = given_up = 0
            yield batch, result
            start += len(batch)

    def _retried[R](self, request: Callable[[float], R], if_too_large: int, impatient: bool) -> R:
        def may_pass(state: RetryCallState) -> bool:
            fault = state.outcome and state.outcome.exception()
            if not isinstance(fault, Fault) or isinstance(fault, Refused | Gone):
                return False
            # One more when throttled, so that the pauses add up to a whole minute.
            attempts = self._pace.attempts + (isinstance(fault, Throttled) and self._was_reached)
            if isinstance(fault, TooLarge):
                attempts = min(attempts, if_too_large)
            return state.attempt_number < attempts

        wait = partial(self._wait, impatient=impatient)
        # A pause of our own is no request from the service, and so no reason to give way.
        backoff, pause = wait_exponential(self._pace.after_error), partial(wait, impatient=False)
        try:
            return Retrying(retry=may_pass, wait=backoff, sleep=pause)(self._attempt, request, wait)
        except TooLarge:
            raise
        except Fault as fault:
            raise self._error(fault) from None

    def _attempt[R](self, request: Callable[[float], R], wait: Callable[[float], None]) -> R:
        if isinstance(self._last_fault, Refused):
            raise self._last_fault
        wait(0)
        with self._budget.turn(self.name, wait):
            started = self._clock.time()
            try:
                result = request(min(self._pace.timeout, self._clock.remaining + _GRACE_SECONDS))
            except Fault as fault:
                self._budget.postpone(self.name, self._pause_after(fault))
                raise
            finally:
                if self._clock.time() - started > self._slow_reply:
                    self._budget.postpone(self.name, self._pace.after_slow_reply)
            self._was_reached, self._answers = True, self._answers + 1
            if self._answers % _REPLIES_BEFORE_SPEEDING_UP == 0:
                self._gap /= 2
            self._budget.postpone(self.name, self._gap)
        return result

    def _pause_after(self, fault: Fault) -> float:
        asked = fault.reply.retry_after(self._clock.time()) if fault.reply else None
        self._last_fault = fault
        self._was_reached |= asked is not None
        unspecified = self._pace.after_throttling if isinstance(fault, Throttled) else 0
        pause = max(unspecified if asked is None else asked, self._pace.after_error)
        if isinstance(fault, Throttled):
            self._gap, self._answers = min(self._longest_gap, self._gap + pause), 0
        logger.info("%s: %s", self.name, fault)
        return pause

    def _wait(self, seconds: float, *, impatient: bool) -> None:
        limit = min(_SHORT_WAIT_SECONDS, self._clock.remaining) if impatient else math.inf
        if seconds > max(0, min(limit, self._pace.patience)):
            raise ServiceError(
                f"{self.name} has asked for no requests for another {_spelled(seconds)}. "
                "A run after that carries on from here."
            )
        # Threads that sit out one wait together say so once.
        if seconds >= _WAIT_WORTH_A_NOTICE and self._clock.time() >= self._noticed_until:
            self._noticed_until = self._clock.time() + seconds
            logger.info("Waiting %s until %s may be asked again", _spelled(seconds), self.name)
        try:
            self._clock.sleep(seconds)
        except TimeIsUp:
            # Running out of time is no excuse for a service that has never answered.
            if self._last_fault and not self._was_reached:
                raise self._error(self._last_fault) from None
            raise

    def _error(self, fault: Fault) -> ServiceError:
        what = "refused the request" if isinstance(fault, Refused) else "is not answering"
        return ServiceError(f"{self.name} {what} ({fault}). {self._advice(fault)}")


def _spelled(seconds: float) -> str:
    return f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
