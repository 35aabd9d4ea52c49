"""How many requests may be sent, and when.

This is not a rate-limiting library's job: the budget also holds each service's Retry-After, waits
on a clock that has a deadline, and is plain enough to keep in a database between runs.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..core.defaults import REQUESTS_PER_MINUTE
from .clock import Clock

MINUTE = 60.0


@dataclass(frozen=True)
class Pace:
    """How hard a service is pressed, and how long it is waited for. Times are in seconds."""

    requests_per_minute: int = REQUESTS_PER_MINUTE
    timeout: float = 70
    """A little over a server's usual limit of a minute, so that its own answer arrives first."""
    after_error: float = 2
    """The first pause after a fault. It doubles with each attempt."""
    after_throttling: float = 5
    """The pause after a 429 or 503 that names none."""
    patience: float = 3600
    """The longest wait to sit out."""
    after_slow_reply: float = 5
    """The pause after a slow reply, for a service that asks for one."""
    attempts: int = 5


class Budget:
    """A rate that several services, and any number of threads, share."""

    def __init__(self, pace: Pace, clock: Clock) -> None:
        self.pace, self.clock = pace, clock
        self.requests = 0
        """How many turns this object has given."""
        self.recent: list[float] = []
        """The times of the last minute's requests, oldest first."""
        self.not_before: dict[str, float] = {}
        """Until when each service is to be left alone."""
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, service: str, wait: Callable[[float], None]) -> Iterator[None]:
        """The block may send one request. `wait` is called with the seconds until it may."""
        while (seconds := self._take(service)) > 0:
            wait(seconds)
        yield

    def postpone(self, service: str, seconds: float) -> None:
        with self._lock:
            until = self.clock.time() + seconds
            self.not_before[service] = max(until, self.not_before.get(service, 0))

    def _take(self, service: str) -> float:
        with self._lock:
            now, most = self.clock.time(), self.pace.requests_per_minute
            self.recent = [moment for moment in self.recent if moment > now - MINUTE]
            free_at = self.recent[-most] + MINUTE if len(self.recent) >= most else 0
            seconds = max(free_at, self.not_before.get(service, 0)) - now
            if seconds <= 0:
                self.recent.append(now)
                self.requests += 1
            return seconds
