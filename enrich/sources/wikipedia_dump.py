"""Wikipedia's XML dump. With the multistream index beside it, only the wanted streams are read."""

import bz2
import re
from collections.abc import Collection, Iterator, Sequence
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import unescape

from stringzilla import Str

from ...core.errors import InputError
from ...core.records import Article, OwedArticle
from ...db.statements import chunks
from ..clock import Clock
from .dump_file import DumpFile
from .pages import ELSEWHERE, MISSING, Destination, counted, is_about, unchanged

_BLOCK = 1 << 17
_END = b"</page>"
_INDEX_LINE = re.compile(rb"(\d+):\d+:(.*)")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]#|]*)(#?)", re.IGNORECASE)
_QUOTES = {"&quot;": '"', "&#039;": "'", "&apos;": "'"}
_MULTISTREAM = "multistream.xml.bz2"


class Redirect(NamedTuple):
    title: str
    in_section: bool
    revision: int


class WikipediaDump:
    def __init__(self, file: DumpFile, clock: Clock) -> None:
        self.name = file.name
        self._file = file
        index = file.path.with_name(
            file.path.name.replace(_MULTISTREAM, "multistream-index.txt.bz2")
        )
        self._index = DumpFile(index, clock) if index != file.path and index.is_file() else None

    def read(self, owed: Sequence[OwedArticle]) -> Iterator[dict[OwedArticle, Article]]:
        pages = self._pages({_canonical(each.title) for each in owed})
        targets = {
            page.title
            for each in owed
            if isinstance(page := pages.get(_canonical(each.title)), Redirect)
            and _leads_to(each, page)
        }
        pages |= self._pages(targets - pages.keys())
        for batch in chunks(owed, 2000):
            yield {each: _article(each, pages) for each in batch}

    def close(self) -> None:
        """The file is open only while it is read."""

    def _pages(self, titles: Collection[str]) -> dict[str, Article | Redirect]:
        pages = {}
        if titles:
            for xml in self._indexed(self._index, titles) if self._index else self._streamed():
                title = _unescaped(bytes(xml.partition(b"<title>")[2].partition(b"</title>")[0]))
                if title in titles:
                    pages[title] = self._parsed(title, bytes(xml))
        return pages

    def _streamed(self) -> Iterator[Str]:
        for number, (piece, is_last) in enumerate(self._file.pieces(_END)):
            if not number and not piece.contains(b"<mediawiki"):
                raise InputError(f"{self._file.path}: expected Wikipedia's XML dump (<mediawiki>).")
            if is_last and not piece.contains(b"</mediawiki>"):
                raise self._file.damaged("the closing </mediawiki> is missing")
            yield piece

    def _indexed(self, index: DumpFile, titles: Collection[str]) -> Iterator[Str]:
        entries = (_INDEX_LINE.match(bytes(line)) for line, _ in index.pieces(b"\n"))
        offsets = {int(each[1]) for each in entries if each and _unescaped(each[2]) in titles}
        with self._file.path.open("rb") as file:
            for offset in sorted(offsets):
                self._file.report(offset)
                file.seek(offset)
                try:
                    yield from Str(_one_stream(file)).split(_END)
                except (OSError, EOFError) as error:
                    raise self._file.damaged(f"at byte {offset:,}, {error}") from None

    def _parsed(self, title: str, xml: bytes) -> Article | Redirect:
        try:
            # Parsed from <page> on, a fragment can declare no entities.
            page = ElementTree.fromstring(xml[xml.index(b"<page>") :] + _END)
            revision = page.findall("revision")[-1]
            number, text = int(revision.findtext("id") or ""), revision.findtext("text") or ""
        except (ElementTree.ParseError, ValueError, IndexError) as error:
            raise self._file.damaged(f"the page {title!r} is unreadable ({error})") from None
        if redirect := _REDIRECT.match(text):
            return Redirect(_canonical(redirect[1]), bool(redirect[2]), number)
        return counted(number, text)


def _article(owed: OwedArticle, pages: dict[str, Article | Redirect]) -> Article:
    page = pages.get(_canonical(owed.title), MISSING)
    if isinstance(page, Redirect) and _leads_to(owed, page):
        page = pages.get(page.title, MISSING)
    if page.revision and owed.revision and page.revision < owed.revision:
        return unchanged(owed)
    return ELSEWHERE if isinstance(page, Redirect) else page


def _leads_to(owed: OwedArticle, redirect: Redirect) -> bool:
    return is_about(owed, Destination(redirect.title, True, redirect.in_section))


def _one_stream(file: IO[bytes]) -> bytes:
    unpacker, parts = bz2.BZ2Decompressor(), []
    while not unpacker.eof:
        if not (block := file.read(_BLOCK)):
            raise EOFError("the file ends inside a stream")
        parts.append(unpacker.decompress(block))
    return b"".join(parts)


def _unescaped(title: bytes) -> str:
    text = title.decode(errors="replace")
    return unescape(text, _QUOTES) if "&" in text else text


def _canonical(title: str) -> str:
    """As MediaWiki writes a title."""
    title = " ".join(title.replace("_", " ").split())
    return title[:1].upper() + title[1:]
