"""Files that appear whole or not at all."""

import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import ExportError, writing_to


def check_writable(path: str | os.PathLike[str]) -> None:
    """Fail now, before a long run, where writing would fail at its end."""
    target = _resolved(path)
    if target.is_dir():
        raise ExportError(f"Cannot write {path}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise ExportError(f"Cannot write {path}: its folder does not exist.")
    if target.exists() and not target.is_file():
        raise ExportError(f"Cannot write {path}: it is a device or a pipe. Name a file.")
    if not os.access(target.parent, os.W_OK):
        raise ExportError(f"Cannot write {path}: its folder is read-only.")


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block succeeds.

    It lies in a folder of its own, which is removed afterwards and so can hold scratch files.
    """
    check_writable(path)
    target = _resolved(path)
    with (
        cleaning_up_on_sigterm(),
        writing_to(path),
        tempfile.TemporaryDirectory(prefix=".entourage-", dir=target.parent) as folder,
    ):
        temporary = Path(folder, target.name)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())  # Some file systems say only now that they are full.
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


class _Terminated(BaseException):
    pass


@contextmanager
def cleaning_up_on_sigterm() -> Iterator[None]:
    """SIGTERM still ends the process, but only after the block has unwound, as on Ctrl-C.

    A program that handles the signal itself is left to do so.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL):
        yield
        return
    received = False

    def unwind(*_: object) -> None:
        nonlocal received
        received = True
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A second one ends it at once.
        raise _Terminated

    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)


def _resolved(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().resolve()
