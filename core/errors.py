"""The errors that users see, and how messages name an option."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

NO_DISPLAY_NAMES = (
    "Display names alone are never matched, because many people share one: add a column called "
    "wikidata with each one's item, such as Q42."
)

# Not a context variable, because worker threads write messages too.
_naming_flags = False


@contextmanager
def naming_flags(on: bool = True) -> Iterator[None]:
    """Within this block, `option` names the command line's flags, or else keywords."""
    global _naming_flags
    before, _naming_flags = _naming_flags, on
    try:
        yield
    finally:
        _naming_flags = before


def option(keyword: str, value: object = None, *, flag: str | None = None) -> str:
    """An option as the caller writes it: `max_unmatch=100` in Python, else --max-unmatch 100.

    `flag` is for one that is not its keyword with hyphens. Call this when the message is made.
    """
    if not _naming_flags:
        return f"`{keyword}`" if value is None else f"`{keyword}={value!r}`"
    flag = flag or f"--{keyword.replace('_', '-')}"
    if isinstance(value, Mapping):
        return " ".join(f"{flag} {name}={each}" for name, each in value.items())
    return flag if value is None or isinstance(value, bool) else f"{flag} {value}"


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the fix."""


class NotATableError(InputError):
    """A file that holds none of a corpus's tables. In a folder, it is passed over."""


class StoreError(RuntimeError):
    """The database is unreachable, damaged or too new. The message says which."""


class NoStoreError(InputError):
    def __init__(self, location: str) -> None:
        self.location = location
        super().__init__(
            f"There is no store at {location}. Create one with `entourage enrich PATH`, "
            f"or name another with {option('db')}."
        )


class EnrichError(RuntimeError):
    """A run cannot go on. The message gives the cause and the fix."""


class ServiceError(RuntimeError):
    """A service stayed down, refused, or asked for too long a wait. The message says which."""


class TimeIsUp(Exception):
    """The run reached the bound that the user set, which is no failure."""


class ExportError(ValueError):
    """An unknown format, a missing folder, or more rows than the format holds."""


class DiskFullError(OSError):
    """The message names the file or folder that could not grow."""


_NO_ROOM = (
    *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
    "database or disk is full",
)


@contextmanager
def writing_to(path: object = None) -> Iterator[None]:
    """Name the file if the disk fills up. With no path, the block writes scratch files.

    The cause is told by its text, since each library wraps it in an error of its own.
    """
    try:
        yield
    except DiskFullError:
        raise
    except Exception as error:
        if not (cause := next((text for text in _NO_ROOM if text in str(error)), None)):
            raise
        from tempfile import gettempdir

        raise DiskFullError(
            f"Cannot write {path}: {cause}."
            if path
            else f"Cannot write scratch files in {gettempdir()}: {cause}. "
            "Set TMPDIR to a folder with more room."
        ) from error
