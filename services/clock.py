"""A run's time: its deadline, its waits and its progress."""

import logging
import math
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from ..core.errors import TimeIsUp

logger = logging.getLogger(__name__)

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all."""

_POLL_SECONDS = 0.1
_LOG_EVERY_SECONDS = 30


class Clock:
    def __init__(self, max_time: timedelta | None = None, progress: Progress | None = None) -> None:
        self.started = self.now()
        self._logged = time.monotonic()
        self._deadline = self._logged + (math.inf if max_time is None else max_time.total_seconds())
        self._progress = progress or self._log

    def time(self) -> float:
        """Seconds since 1970, which unlike a monotonic time mean the same to the next run."""
        return time.time()

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.time(), UTC)

    @property
    def remaining(self) -> float:
        return self._deadline - time.monotonic()

    def sleep(self, seconds: float) -> None:
        """A wait that would pass the deadline ends the run at once."""
        if seconds >= self.remaining:
            raise TimeIsUp
        time.sleep(seconds)
        if self._deadline == -math.inf:
            raise TimeIsUp

    def stop(self) -> None:
        """End the run for every thread, at its next wait."""
        self._deadline = -math.inf

    def pause(self) -> None:
        """Between two looks at something that another worker holds."""
        self.sleep(_POLL_SECONDS)

    def tick(self, stage: str, done: int, total: int) -> None:
        """Report progress at a point where the run can stop."""
        self._progress(stage, done, total)
        if done < total and self.remaining <= 0:
            raise TimeIsUp

    def _log(self, stage: str, done: int, total: int) -> None:
        if total and time.monotonic() - self._logged >= _LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            logger.info("%s: %d%%", stage, 100 * done // total)
