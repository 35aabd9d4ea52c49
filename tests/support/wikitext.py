"""Real articles, and mwparserfromhell as the oracle for what their prose holds."""

import bz2
import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import iterparse

import mwparserfromhell

from entourage.core.records import PronounCounts


def marked_up_articles(dump: Path) -> list[str]:
    """The pages of a dump that are wikitext rather than plain text."""
    with bz2.open(dump) as xml:
        texts = [node.text or "" for _, node in iterparse(xml) if node.tag.endswith("}text")]
    return [text for text in texts if "[[" in text and "{{" in text]


def count_words(text: str) -> PronounCounts:
    words = Counter(re.findall(r"\w+", text.lower()))
    return PronounCounts(
        he=words["he"] + words["him"] + words["his"],
        she=words["she"] + words["her"] + words["hers"],
    )


def oracle_counts(wikitext: str) -> PronounCounts:
    code = mwparserfromhell.parse(wikitext)
    # strip_code drops templates and comments, but keeps references, tables and captions.
    for tag in code.filter_tags():
        if tag.tag.lower() in ("ref", "table", "gallery"):
            tag.contents = " "
    for link in code.filter_wikilinks():
        if link.title.strip().lower().startswith(("file:", "image:", "category:")):
            link.text = " "
    return count_words(code.strip_code())
