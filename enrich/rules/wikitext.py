"""Wikitext in, running prose out.

Every pattern gives up at the next opener of its own kind, so unclosed markup cannot make a scan
quadratic. As in MediaWiki, markup that is never closed counts as text, except for a comment, which
runs to the end of the page.
"""

import re

_HIDING_TAGS = (
    "ref|references|gallery|imagemap|timeline|graph|mapframe|math|chem|score|syntaxhighlight|source"
    "|pre|templatedata|includeonly|nowiki"
)
_HIDDEN = re.compile(
    rf"""<(?:
        !--.*?(?:-->|\Z)
        | ({_HIDING_TAGS})\b[^<>]*+(?<!/)> (?:[^<]++|<(?!/?\1\b))*+ </\1\s*+>
    )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_FLAT_TEMPLATE = re.compile(r"\{\{[^{}]*+\}\}")
# Captures the text that a link shows. A colon may mean a file or a category, so is left to _blocks.
_FLAT_LINK = re.compile(r"\[\[(?:[^\[\]|:]*+\|)?([^\[\]:]*+)\]\]")
_BRACKET = re.compile(
    r"""\{\{ | \}\} | \[\[ | \]\]
    | \n[ \t:]*+\{\| | \n[ \t]*+\|\}(?!\})  # A table's marks start a line; "|}}" ends a template.
    | <(?i:table)\b | </(?i:table)>""",
    re.VERBOSE,
)
_OPENER_OF = {"}}": "{{", "]]": "[[", "|}": "{|", "</": "<t"}
_NOT_PROSE_LINK = re.compile(
    r"""\[\[\s*+(?:
        (?i:file|image|category)\s*+:
        | [a-z]{2,3}(?:-[a-z]++)*:[^\[\]|]*+\]  # The same article in another language.
    )""",
    re.VERBOSE,
)
_LINK_TARGET = re.compile(r"\[\[[^\[\]|]*+\|")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>")
_ADDRESS = re.compile(r"://[^\s\[\]<>]*+")
_END_MATTER = re.compile(
    r"\n==[ \t]*+(?:references|notes|footnotes|citations|sources|bibliography|further reading"
    r"|external links|see also)[ \t]*+==(?:[^\n]++|\n(?!==[^=]))*",
    re.IGNORECASE,
)


def prose(wikitext: str) -> str:
    """The words of an article's body. Stray punctuation from the markup may remain."""
    text = without_hidden("\n" + wikitext)
    # Most templates and links hold no others, and a pattern removes those faster than a loop.
    text = _FLAT_TEMPLATE.sub(" ", text)
    text = "".join(_FLAT_LINK.split(text))
    text = _without_blocks(text)
    for markup in (_END_MATTER, _LINK_TARGET, _TAG, _ADDRESS):
        text = markup.sub(" ", text)
    return text


def without_hidden(wikitext: str) -> str:
    """Without comments, references and the other tags whose content is no part of the body."""
    return _HIDDEN.sub(" ", wikitext)


def _without_blocks(text: str) -> str:
    kept: list[str] = []
    position = 0
    for start, end in sorted(_blocks(text)):
        kept.append(text[position:start])  # Empty for a block inside another.
        position = max(position, end)
    kept.append(text[position:])
    return " ".join(kept)


def _blocks(text: str) -> list[tuple[int, int]]:
    """Where templates, tables, files and categories start and end."""
    unclosed: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    blocks: list[tuple[int, int]] = []
    for match in _BRACKET.finditer(text):
        bracket = match[0].lstrip("\n\t :")[:2].lower()
        if bracket in unclosed:
            unclosed[bracket].append(match.start())
        elif starts := unclosed[_OPENER_OF[bracket]]:
            start = starts.pop()
            if bracket != "]]" or _NOT_PROSE_LINK.match(text, start):
                blocks.append((start, match.end()))
    return blocks
