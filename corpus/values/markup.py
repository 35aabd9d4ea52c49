"""Mastodon's HTML, emoji codes and profile fields, from its JSON or from a table of it."""

import html
import re
from collections.abc import Iterable, Mapping

import orjson

_MENTION = re.compile(
    r'<a [^<>]*?href="(https?://([^/"<>]+)/[^"<>]*)"[^<>]*>@(?:<span>)?([\w.-]+)(?=<)'
)
_PRONOUNS_LABEL = re.compile(r"(?i)prono[mu]|zaimki|voornaamw|местоимени|代名詞")
_PRONOUN_SET = re.compile(r"(?i)\W*(?:she|he|they)(?: ?/ ?\w+)+\W*")
_R_TEXT = r'"((?:[^"\\]|\\.)*)"'


def plain_text(markup: str, addresses: Mapping[str, str] | None = None) -> str:
    """With each mention as a full address. ``addresses`` has those that a link would not tell."""
    known = addresses or {}
    text = _MENTION.sub(lambda link: "@" + known.get(link[1], f"{link[3]}@{link[2]}"), markup)
    text = re.sub(r"<br ?/?>|</li>", "\n", text).replace("</p>", "\n\n")
    return html.unescape(re.sub(r"<[^<>]*>", "", text)).strip()


def without_emoji_codes(name: str) -> str:
    return " ".join(re.sub(r":\w{2,}:", " ", name).split())


def field_pronouns(fields: Iterable[Mapping[str, str]]) -> str | None:
    """The value of a field about pronouns, or else a name or value that is only a set of them."""
    pairs = [(each.get("name") or "", plain_text(each.get("value") or "")) for each in fields]
    labelled = [value for name, value in pairs if _PRONOUNS_LABEL.search(name)]
    sets = [text for pair in pairs for text in pair if _PRONOUN_SET.fullmatch(text)]
    return next(filter(None, labelled + sets), None)


def cell_pronouns(cell: str) -> str | None:
    """From fields in one cell: as JSON, or as R writes list(name = c("a", "b"), value = …)."""
    try:
        return field_pronouns(orjson.loads(cell))
    except ValueError, TypeError, AttributeError:
        vectors = (
            re.search(rf"\b{key} = (?:c\()?(?:{_R_TEXT},?\s*)+", cell) for key in ("name", "value")
        )
        pairs = zip(
            *(re.findall(_R_TEXT, each[0] if each else "") for each in vectors), strict=False
        )
        return field_pronouns({"name": name, "value": value} for name, value in pairs)
