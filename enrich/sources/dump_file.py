"""A dump on disk: plain, gzip or bzip2."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import indexed_bzip2
from isal import igzip, isal_zlib
from stringzilla import Str

from ...core.errors import InputError
from ...services.clock import Clock

RDF_PARSERS = {"nt": "ox-nt", "ttl": "ox-turtle", "rdf": "ox-xml"}
"""By extension. Any other Wikidata dump is JSON."""
LARGEST_PIECE = 64 << 20
"""Wikidata caps an entity, and Wikipedia a page, at a few megabytes."""

_BLOCK = 1 << 20
# indexed_bzip2 passes on its C++ exceptions as ValueError and RuntimeError.
_DAMAGE: tuple[Any, ...] = (OSError, EOFError, ValueError, RuntimeError, isal_zlib.error)


class DumpFile:
    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        stat = self.path.stat()
        self._size, self._clock = stat.st_size, clock
        self.name = f"{self.path.resolve()} ({stat.st_size} bytes, {stat.st_mtime_ns})"
        """A file that was replaced is another source."""
        self._packing = self.path.suffix.lower()
        unpacked = self.path.with_suffix("") if self._packing in (".gz", ".bz2") else self.path
        self.format = unpacked.suffix.lower().lstrip(".")

    @contextmanager
    def open(self) -> Iterator[Any]:
        """The unpacked bytes. Reading them reports progress, and damage is an InputError."""
        with self.path.open("rb", buffering=0) as file, self._unpacked(file) as stream:
            yield _Watched(self, file, stream)
        self.report(self._size)

    def pieces(self, end: bytes) -> Iterator[tuple[Str, bool]]:
        """The text between one `end` and the next, uncopied, and whether it is the last."""
        rest = b""
        with self.open() as stream:
            while block := stream.read(_BLOCK):
                first, _, others = Str(block).partition(end)
                # Joined before it is split, since an end can straddle two blocks.
                *whole, last = Str(rest + bytes(first)).split(end)
                if len(first) < len(block):
                    *more, unfinished = others.split(end)
                    whole, last = [*whole, last, *more], unfinished
                rest = bytes(last)
                if len(rest) > LARGEST_PIECE:
                    raise InputError(
                        f"{self.path}: an entity or page is over {LARGEST_PIECE >> 20} MB, so this "
                        "is not one of Wikimedia's dumps."
                    )
                for piece in whole:
                    yield piece, False
        yield Str(rest), True

    def report(self, position: int) -> None:
        self._clock.tick(f"Reading {self.path.name}", position, self._size)

    def damaged(self, cause: object, line: int | None = None) -> InputError:
        place = f"{self.path}, line {line:,}" if line else self.path
        return InputError(f"{place}: {cause}. The dump is cut off or damaged: download it again.")

    def _unpacked(self, file: IO[bytes]) -> Any:
        try:
            if self._packing == ".bz2":
                return indexed_bzip2.open(file, parallelization=os.cpu_count() or 1)
            return igzip.open(file) if self._packing == ".gz" else file
        except _DAMAGE as error:
            raise self.damaged(error) from None


class _Watched(io.BufferedIOBase):
    def __init__(self, dump: DumpFile, file: IO[bytes], stream: IO[bytes]) -> None:
        self._dump, self._file, self._stream = dump, file, stream

    def read(self, size: int | None = -1) -> bytes:
        try:
            block = self._stream.read(-1 if size is None else size)
        except _DAMAGE as error:
            raise self._dump.damaged(error) from None
        self._dump.report(self._file.tell())
        return block
