"""A clock on which waiting takes no time."""

import time
from pathlib import Path


class FastTime:
    """Stands in for the `time` module. The seconds skipped are in a file that processes share."""

    def __init__(self, path):
        self.path = Path(path).resolve()
        self.path.touch()

    @property
    def skipped(self):
        return sum(map(float, self.path.read_text().split()))

    def time(self):
        return time.time() + self.skipped

    def monotonic(self):
        return time.monotonic() + self.skipped

    def sleep(self, seconds):
        with self.path.open("a") as file:
            file.write(f"{seconds}\n")
