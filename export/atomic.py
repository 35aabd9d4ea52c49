"""Files that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import ExportError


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
    with tempfile.TemporaryDirectory(prefix=".entourage-", dir=target.parent) as folder:
        temporary = Path(folder, target.name)
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def _resolved(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().resolve()
