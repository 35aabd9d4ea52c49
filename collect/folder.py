"""The output folder: whose it is, the checkpoints of a run under way, and private files."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout

from ..core.collection import RECORD_FILE, Collection
from ..core.errors import InputError, option


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self._checkpoints = self.path / ".entourage-checkpoints"

    def record(self) -> Collection | None:
        """None if the folder is free. One that holds anything but a collection is an error."""
        file = self.path / RECORD_FILE
        if file.is_file():
            return Collection.from_json(file.read_bytes(), str(file))
        if self.path.is_file() or set(self.path.glob("*")) - {self._checkpoints}:
            raise InputError(
                f"{self.path} already exists, and is not a collection. "
                f"Name a new or empty folder with {option('output')}."
            )
        return None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Create the folder, and keep other runs out of it."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._checkpoints.mkdir(mode=0o700, exist_ok=True)
        lock_file = self._checkpoints / "lock"
        try:
            lock = FileLock(lock_file, mode=0o600).acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another run is collecting into {self.path}.") from None
        with lock:
            # `rm folder/*` takes the record, but leaves the hidden answers to its settings.
            if not self.record():
                for stale in set(self._checkpoints.iterdir()) - {lock_file}:
                    stale.unlink()
            yield

    def write_record(self, record: Collection) -> None:
        with self.writing(RECORD_FILE) as file:
            print(record.to_json(), file=file)

    def has(self, checkpoint: str) -> bool:
        return (self._checkpoints / checkpoint).exists()

    def load(self, checkpoint: str) -> Any:
        return json.loads((self._checkpoints / checkpoint).read_bytes())

    def save(self, checkpoint: str, value: object) -> None:
        with self.writing(f"{self._checkpoints.name}/{checkpoint}") as file:
            file.write(json.dumps(value))

    def remove_checkpoints(self) -> None:
        if self._checkpoints.exists():
            shutil.rmtree(self._checkpoints)

    @contextmanager
    def writing(self, name: str) -> Iterator[TextIO]:
        """A file that only its owner can read, and that appears whole or not at all."""
        partial = self._checkpoints / f"{Path(name).name}.partial"
        partial.touch(mode=0o600)
        with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path / name)
