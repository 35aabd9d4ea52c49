"""A file's text as UTF-8, in pieces of bounded size."""

import codecs
from collections.abc import Iterator
from itertools import chain, pairwise

from ..core.errors import InputError
from . import limits
from .files import InputFile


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
            line += block.count(b"\n")


def decoded(block: bytes, name: str, first_line: int) -> str:
    try:
        return block.decode()
    except UnicodeDecodeError as error:
        line = first_line + block.count(b"\n", 0, error.start)
        raise wrong_encoding(f"{name}, line {line}", "UTF-8") from None


def wrong_encoding(place: str, encoding: str) -> InputError:
    return InputError(
        f"{place}: this is not {encoding.upper()} text. Name the file's encoding with --encoding: "
        'Excel saves "CSV" as cp1252 and "Unicode Text" as utf-16.'
    )


def _with_plain_line_ends(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
