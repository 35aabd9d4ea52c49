"""Finding the files behind a path, in folders, zips or a pipe, and reading them in pieces."""

import codecs
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, pairwise
from pathlib import Path, PurePath
from typing import IO, Any

import stringzilla
from isal import igzip, isal_zlib

from ...core.errors import DiskFullError, InputError, option, writing_to
from ..data import WORDS
from . import limits

PIECE_BYTES = 8 << 20
_GZIP = b"\x1f\x8b"
_DATA_SUFFIXES, _NOT_DATA = set(WORDS["files"]["suffixes"]), tuple(WORDS["files"]["not_data"])
# zipfile raises RuntimeError for a password, and ValueError for a damaged name or offset.
UNREADABLE: Any = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(zipfile.BadZipFile, zlib.error, isal_zlib.error),
)


@dataclass(frozen=True)
class InputFile:
    name: str
    """As messages give it."""
    path: PurePath
    """In full, through any zip, without ".gz"."""
    packed_bytes: int
    open: Callable[[], IO[bytes]] = field(repr=False)
    named: bool = False
    """The user named this very file, not a folder or zip that holds it."""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def pieces(self, size: int | None = None) -> Iterator[bytes]:
        """The content, unpacked if it is gzipped."""
        with _reading(self.name), self.open() as raw:
            stream: Any = raw
            if stream.peek(2)[:2] == _GZIP:
                stream = igzip.open(raw)
            total = 0
            while piece := stream.read(size or PIECE_BYTES):
                total += len(piece)
                packed = self.packed_bytes if stream is raw else min(raw.tell(), self.packed_bytes)
                limits.check_unpacked_size(self.name, total, packed)
                yield piece

    def check_size(self) -> None:
        """A gzip does not state its size, and unpacking it takes far less than reading its rows."""
        with _reading(self.name), self.open() as raw:
            for _ in self.pieces() if raw.read(2) == _GZIP else ():
                pass

    def start(self, size: int) -> bytes:
        return next(self.pieces(size), b"")

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A plain file with the content, for libraries that seek."""
        path = Path(self.path)
        is_gzipped = not self.name.endswith(path.name)
        if path.is_file() and not is_gzipped:
            yield path
            return
        with tempfile.TemporaryDirectory(prefix="entourage-") as folder:
            copy = Path(folder, f"copy{self.suffix}")
            with writing_to(), copy.open("wb") as stream:
                stream.writelines(self.pieces())
            yield copy


def find_files(source: str | os.PathLike[str], cleanup: ExitStack) -> list[InputFile]:
    """The data files at a path, in a steady order. They can be read until ``cleanup`` closes."""
    name = os.fspath(source)
    with _reading(name):
        path = Path(name).expanduser()
        if name == "-":
            files = [_piped("standard input", sys.stdin.buffer, cleanup)]
        elif not name or not path.exists():
            raise InputError(f"{name} does not exist.")
        elif path.is_dir():
            files = [_plain(str(each), each) for each in _walk(path)]
        elif path.is_file():
            files = [_plain(name, path, named=True)]
        else:
            files = [_piped(name, cleanup.enter_context(path.open("rb")), cleanup)]
    # A folder may hold more zips than a process may have open.
    open_zip = lru_cache(maxsize=limits.ZIP_DEPTH + 1)(_open_zip)
    cleanup.callback(open_zip.cache_clear)
    return [member for file in files for member in _unzipped(file, open_zip, depth=0)]


def found_as(source: str | os.PathLike[str], file: Path) -> InputFile | None:
    """The existing file as `find_files` would come upon it, under any of its names."""
    path = Path(source).expanduser()
    if os.fspath(source) == "-":
        with suppress(OSError):  # Standard input may be closed, or no file at all.
            if os.path.samestat(os.fstat(sys.stdin.fileno()), file.stat()):
                return _plain("standard input", file, named=True)
        return None
    with _reading(os.fspath(source)):
        for each in _walk(path) if path.is_dir() else [path]:
            if each.exists() and each.samefile(file):
                return _plain(str(each), each, named=each is path)
    return None


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError, DiskFullError:
        raise
    except UNREADABLE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}") from error


def _without_gz(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _is_hidden(name: str) -> bool:
    """Or is Excel's lock file, or macOS's metadata."""
    return name.startswith((".", "~$", "__MACOSX"))


def _is_data(name: str) -> bool:
    name = name.lower().removesuffix(".gz")
    return name[name.rfind(".") :] in _DATA_SUFFIXES and not name.startswith(_NOT_DATA)


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _is_hidden(path.name):
            continue
        if path.is_dir():
            if not folder.resolve().is_relative_to(path.resolve()):
                yield from _walk(path)
        elif _is_data(path.name):
            yield path


def _plain(name: str, path: Path, *, named: bool = False) -> InputFile:
    full = _without_gz(PurePath(os.path.abspath(path)))  # noqa: PTH100 A link keeps its own name.
    return InputFile(name, full, path.stat().st_size, partial(path.open, "rb"), named)


def _piped(name: str, stream: IO[bytes], cleanup: ExitStack) -> InputFile:
    """Telling a file's format takes a look at its start, and a pipe can be read only once."""
    copy = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="entourage-")), "stdin")
    with writing_to(), copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return _plain(name, copy, named=True)


def _open_zip(file: InputFile) -> zipfile.ZipFile:
    stream = file.open()
    if isinstance(stream, zipfile.ZipExtFile):
        return zipfile.ZipFile(stream)
    stream.close()
    # Opened by name, a zip closes its file when it is dropped from the cache.
    return zipfile.ZipFile(stream.name)


def _unzipped(
    file: InputFile, open_zip: Callable[[InputFile], zipfile.ZipFile], depth: int
) -> Iterator[InputFile]:
    if not (file.start(4) == b"PK\x03\x04" if file.named else file.suffix == ".zip"):
        yield file
        return
    if depth == limits.ZIP_DEPTH:
        raise InputError(f"{file.name}: zips may be nested only {depth} deep. Unpack it first.")
    with _reading(file.name):
        members = sorted(open_zip(file).infolist(), key=lambda member: member.filename)
    if any(member.filename == "xl/workbook.xml" for member in members):
        yield file
        return
    members = [member for member in members if _is_wanted(member.filename.split("/"))]
    limits.check_unpacked_size(
        file.name, sum(each.file_size for each in members), file.packed_bytes
    )
    for member in members:
        inside = member.filename.lstrip("/")
        inner = InputFile(
            f"{file.name}/{inside}",
            _without_gz(file.path / inside),
            min(member.compress_size, file.packed_bytes),
            lambda member=member: open_zip(file).open(member),
        )
        yield from _unzipped(inner, open_zip, depth + 1)


def _is_wanted(parts: list[str]) -> bool:
    return _is_data(parts[-1]) and not any(_is_hidden(part) for part in parts if part != ".")


def utf8_pieces(file: InputFile, encoding: str) -> Iterator[bytes]:
    """Without a byte-order mark. A piece may end inside a line or a character."""
    pieces = file.pieces()
    if codecs.lookup(encoding).name != "utf-8":
        pieces = (text.encode() for text in codecs.iterdecode(pieces, encoding))
    try:
        first = next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        if b"\0" in first[:4]:
            raise wrong_encoding(f"{file.name}, line 1", encoding)
        yield from chain([first], pieces)
    except UnicodeError:
        raise wrong_encoding(file.name, encoding) from None


def line_blocks(file: InputFile, encoding: str) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines that end in "\\n", each with the number of its first line."""
    line, rest = 1, b""
    for piece, following in pairwise(chain(utf8_pieces(file, encoding), [None])):
        rest += piece or b""
        limits.check_record_size(f"{file.name}, line {line}", len(rest))
        if following is None and not rest.endswith(b"\n"):
            rest += b"\n"
        # A final "\r" may be half of a Windows line end.
        if end := (rest.rfind(b"\n") if b"\n" in rest else rest.rfind(b"\r", 0, -1)) + 1:
            block, rest = _with_plain_line_ends(rest[:end]), rest[end:]
            yield line, block
            line += stringzilla.count(block, b"\n")


def decoded(block: bytes, name: str, first_line: int) -> str:
    try:
        return block.decode()
    except UnicodeDecodeError as error:
        line = first_line + block.count(b"\n", 0, error.start)
        raise wrong_encoding(f"{name}, line {line}", "UTF-8") from None


def wrong_encoding(place: str, encoding: str) -> InputError:
    return InputError(
        f"{place}: this is not {encoding.upper()} text. Name the file's encoding with "
        f'{option("encoding")}: Excel saves "CSV" as cp1252 and "Unicode Text" as utf-16.'
    )


def _with_plain_line_ends(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
