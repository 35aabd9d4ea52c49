"""Reads the project's own lexicon, whose format data/lexicon/README.md describes."""

import re
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from .wordlists import read_sections

_FOLDER = Path(__file__).with_name("data") / "lexicon"
_CLOSED_CLASSES = {"grammar", "chat", "symbols"}
"""The files whose words have no regular plural."""
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_DOUBLING = re.compile(r"[^aeiou][aeiou][bdglmnprt]$")


def read_open_lexicon() -> tuple[tuple[str, ...], dict[str, list[int]]]:
    """The categories, and each entry's positions among them."""
    positions: dict[str, int] = {}
    listed: dict[str, set[int]] = defaultdict(set)
    plurals: dict[str, set[int]] = defaultdict(set)
    for path in sorted(_FOLDER.glob("*.txt")):
        for heading, words in read_sections(path).items():
            lineage = accumulate(heading.split("."), "{}.{}".format)
            categories = [positions.setdefault(name, len(positions)) for name in lineage]
            for word in words:
                for form in _forms(word):
                    listed[form].update(categories)
                if path.stem not in _CLOSED_CLASSES and len(word) > 2 and word.isalpha():
                    plurals[_with_s(word)].update(categories)
    return tuple(positions), _with_stems_categories(plurals | listed)


def _with_stems_categories(entries: dict[str, set[int]]) -> dict[str, list[int]]:
    """One entry decides a word, so it must also carry the categories of the stems that cover it."""
    complete: dict[str, list[int]] = {}
    stems: list[str] = []
    for entry in sorted(entries, key=lambda entry: (entry.removesuffix("*"), entry[-1] != "*")):
        while stems and not entry.startswith(stems[-1][:-1]):
            stems.pop()
        complete[entry] = sorted(entries[entry].union(complete[stems[-1]] if stems else ()))
        if len(entry) > 1 and entry.endswith("*"):
            stems.append(entry)
    return complete


def _forms(entry: str) -> list[str]:
    """A verb marked "+" with its regular endings. A spare form such as "visitted" does no harm."""
    verb = entry.removesuffix("+")
    if verb == entry or not verb.isalpha():
        return [entry]
    if _CONSONANT_Y.search(verb):
        return [verb, _with_s(verb), f"{verb[:-1]}ied", f"{verb}ing"]
    stems = [verb.removesuffix("e")]
    if _DOUBLING.search(verb):
        # One syllable always doubles, and "hoped" is not a form of "hop".
        stems = [verb + verb[-1]] + (stems if len(re.findall("[aeiou]+", verb)) > 1 else [])
    return [verb, _with_s(verb), *(stem + ending for stem in stems for ending in ("ed", "ing"))]


def _with_s(word: str) -> str:
    if _CONSONANT_Y.search(word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("ss", "x", "z", "ch", "sh")) else f"{word}s"
