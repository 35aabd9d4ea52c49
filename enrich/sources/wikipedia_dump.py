"""Wikipedia's XML dump. With the multistream index beside it, only the wanted streams are read."""

import bz2
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import unescape

from stringzilla import Str

from ...core.errors import InputError
from ...core.records import Article, ArticleState, OwedArticle
from ...services.clock import Clock
from ..rules.articles import ELSEWHERE, MISSING, Destination, counted, is_about
from .dump_file import DumpFile

_BLOCK = 1 << 17
_END = b"</page>"
_INDEX_LINE = re.compile(rb"(\d+):\d+:(.*)")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]#|]*)(#?)", re.IGNORECASE)
_QUOTES = {"&quot;": '"', "&#039;": "'", "&apos;": "'"}
_PART = re.compile(r".*\.xml(-p\d+p\d+)?(\.bz2|\.gz)?", re.IGNORECASE)
_MULTISTREAM = re.compile(r"multistream(\d*)\.xml(?=.*\.bz2$)")


class Redirect(NamedTuple):
    title: str
    in_section: bool
    revision: int


def dump_parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Wikimedia's checksums and indexes lie beside the parts.
    if parts := sorted(each for each in path.rglob("[!.]*") if _PART.fullmatch(each.name)):
        return parts
    raise InputError(
        f"{path} holds no part of a Wikipedia dump: no .xml, .xml.bz2 or .xml.gz file."
    )


class WikipediaDump:
    def __init__(self, path: Path, clock: Clock) -> None:
        """`path` is one file, or a folder of a dump's parts."""
        self._clock = clock
        self._files = [DumpFile(part, clock) for part in dump_parts(path)]
        digest = zlib.crc32("".join(file.name for file in self._files).encode())
        self.name = f"{path.resolve()} ({digest:08x})" if path.is_dir() else self._files[0].name

    def read(self, owed: Sequence[OwedArticle]) -> Iterator[dict[OwedArticle, Article]]:
        pages = self._pages({_canonical(each.title) for each in owed})
        targets = {
            page.title
            for each in owed
            if isinstance(page := pages.get(_canonical(each.title)), Redirect)
            and _leads_to(each, page)
        }
        pages |= self._pages(targets - pages.keys())
        for batch in batched(owed, 2000, strict=False):
            yield {each: _article(each, pages) for each in batch}

    def close(self) -> None:
        """The file is open only while it is read."""

    def _pages(self, titles: Collection[str]) -> dict[str, Article | Redirect]:
        pages: dict[str, Article | Redirect] = {}
        for dump in self._files if titles else ():
            index = self._index_of(dump.path)
            for xml in _indexed(dump, index, titles) if index else _streamed(dump):
                title = _unescaped(bytes(xml.partition(b"<title>")[2].partition(b"</title>")[0]))
                if title in titles:
                    page = _parsed(dump, title, bytes(xml))
                    pages[title] = max(
                        page, pages.get(title, page), key=lambda each: each.revision or 0
                    )
        return pages

    def _index_of(self, path: Path) -> DumpFile | None:
        index = path.with_name(_MULTISTREAM.sub(r"multistream-index\1.txt", path.name))
        return DumpFile(index, self._clock) if index != path and index.is_file() else None


def _streamed(dump: DumpFile) -> Iterator[Str]:
    for number, (piece, is_last) in enumerate(dump.pieces(_END)):
        if not number and not piece.contains(b"<mediawiki"):
            raise InputError(f"{dump.path}: expected Wikipedia's XML dump (<mediawiki>).")
        if is_last and not piece.contains(b"</mediawiki>"):
            raise dump.damaged("the closing </mediawiki> is missing")
        yield piece


def _indexed(dump: DumpFile, index: DumpFile, titles: Collection[str]) -> Iterator[Str]:
    entries = (_INDEX_LINE.match(bytes(line)) for line, _ in index.pieces(b"\n"))
    offsets = {int(each[1]) for each in entries if each and _unescaped(each[2]) in titles}
    with dump.path.open("rb") as file:
        for offset in sorted(offsets):
            dump.report(offset)
            file.seek(offset)
            try:
                yield from Str(_one_stream(file)).split(_END)
            except (OSError, EOFError) as error:
                raise dump.damaged(f"at byte {offset:,}, {error}") from None


def _parsed(dump: DumpFile, title: str, xml: bytes) -> Article | Redirect:
    try:
        # Parsed from <page> on, a fragment can declare no entities.
        page = ElementTree.fromstring(xml[xml.index(b"<page>") :] + _END)
        revision = page.findall("revision")[-1]
        number, text = int(revision.findtext("id") or ""), revision.findtext("text") or ""
    except (ElementTree.ParseError, ValueError, IndexError) as error:
        raise dump.damaged(f"the page {title!r} is unreadable ({error})") from None
    if redirect := _REDIRECT.match(text):
        return Redirect(_canonical(redirect[1]), bool(redirect[2]), number)
    return counted(number, text)


def _article(owed: OwedArticle, pages: dict[str, Article | Redirect]) -> Article:
    page = pages.get(_canonical(owed.title), MISSING)
    if isinstance(page, Redirect) and _leads_to(owed, page):
        page = pages.get(page.title, MISSING)
    if page.revision and owed.revision and page.revision < owed.revision:
        return Article(ArticleState.READ, owed.revision)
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
