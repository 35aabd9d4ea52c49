"""Cuts display names and handles into words, and notes what each is and where it stands."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from ...core.numbering import distinct_rows
from ..matrices import chosen_runs
from ..profiles.pronouns import without_pronouns
from ..profiles.text import any_of, spaced_at_capitals, spelt, unstyled
from ..wordlists import read_sections
from .vocabulary import NameVocabulary, hashes

Words = dict[str, np.ndarray]
"""Columns, with an entry for each word of each name in order. Most are numbers of bins."""
ENDING = 3
"""The letters at the end of a surname that hint at its country."""
LONGEST_NAME = 64

_GAP = "[ .·•*_-]"
_EASTERN = (
    r"^([\p{Han}\p{Hangul}])([\p{Han}\p{Hangul}]{2})$"
    r"|^(\p{Han}{2})\s?([\p{Han}\p{Hiragana}]{2}\p{Hiragana}?)$"
)
_SCRIPTS = (r"\p{Latin}", r"\p{Cyrillic}\p{Greek}", r"\p{Arabic}\p{Hebrew}", r"\p{Han}\p{Hangul}")
LATIN, _CYRILLIC_OR_GREEK, _ABJAD, _SYLLABIC = range(len(_SCRIPTS))
_KINDS = (
    *("name", "filler", "office", "female_title", "male_title"),
    *("female_particle", "male_particle", "female_word", "male_word"),
)
_NAME, _FILLER, _OFFICE, _TITLE, _PARTICLE, _WORD = 0, 1, 2, 3, 5, 7
_KIND_LEANS = np.array([0, 0, 0, 4, -4, 4, -4, 4, -4], np.float32)
_LIKELY_ROLE, _CLEAR_LEAN = 4, 1.5
"""A word with at least this role and lean is a likely first name."""


def without_host(screen_names: pl.Expr) -> pl.Expr:
    """A Bluesky or Mastodon handle ends in a host, which its owner seldom chose."""
    return screen_names.str.replace(r"(.)(?:@.*|\.bsky\.social$)", "$1")


def without_placeholders(names: pl.Expr) -> pl.Expr:
    """Null for such as "user8837261" and "Deleted User", which nobody chose."""
    filler = "[ 0-9_.()\\[\\]<>#-]*"
    placeholder = f"(?i)^{filler}(?:{any_of(titles()['placeholder'])}{filler})*$"
    return pl.when(~names.str.contains(placeholder)).then(names)


def read_words(texts: pl.Series, vocabulary: NameVocabulary) -> Words:
    """The words of display names, or of handles if the series is called ``screen_name``."""
    places, words = split(texts, vocabulary)
    chosen = places["word"].to_numpy()
    described = _described(words, vocabulary)
    columns = {column.name: column.to_numpy()[chosen] for column in described}
    return columns | _places(places["row"].to_numpy().astype(np.int32), columns)


def split(texts: pl.Series, vocabulary: NameVocabulary) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each ``row``'s words in order, as numbers in a table that has each ``word``'s ``term``."""
    handles = texts.name == "screen_name"
    texts = pl.select(without_host(pl.lit(texts))).to_series() if handles else texts
    texts = unstyled(without_pronouns(texts)).str.strip_chars().str.head(LONGEST_NAME)
    spaced = texts.str.contains(rf"^\P{{L}}*(?:\p{{L}}{_GAP}){{2,}}\p{{L}}\P{{L}}*$").arg_true()
    texts = texts.scatter(spaced, texts.gather(spaced).str.replace_all(_GAP, ""))
    chunks = surname_marked(texts).str.split(" ").to_frame("chunk").with_row_index("row")
    chunks = chunks.with_columns(alone=pl.col("chunk").list.len() == 1).explode("chunk")
    # A display name of one word, in lower case or with digits, is written as handles are.
    like_handle = pl.col("alone") & pl.col("chunk").str.contains(r"^\P{Lu}|[0-9]")
    distinct, places = distinct_rows(chunks.select("chunk", "alone"))
    words = _cut(
        distinct.with_row_index("place").with_columns(glued=like_handle | handles), vocabulary
    )
    sizes = np.bincount(words["place"], minlength=len(distinct))
    rows = np.repeat(chunks["row"].to_numpy(), sizes[places])
    return pl.DataFrame({"row": rows, "word": chosen_runs(sizes, places)}), words


def surname_marked(names: pl.Series) -> pl.Series:
    """With a comma after the surname that starts a Chinese, Japanese or Korean name."""
    eastern = names.str.contains(r"^[\p{Han}\p{Hangul}]").arg_true()
    return names.clone().scatter(eastern, names.gather(eastern).str.replace(_EASTERN, "$1$3, $2$4"))


def _cut(chunks: pl.DataFrame, vocabulary: NameVocabulary) -> pl.DataFrame:
    """At capitals and marks into each ``run`` of letters, and those that are glued into terms."""
    run = (
        spaced_at_capitals(pl.col("chunk").str.normalize("NFKC"))
        .str.replace_all(r"(?-u:\b)([Ii]t?)['’]", "$1")
        .str.extract_all(r"\p{L}[\p{L}\p{M}]*(?:[,-]|['’][sS](?-u:\b))?")
    )
    runs = chunks.with_columns(run=run).explode("run").drop_nulls("run")
    terms = spelt(runs["run"].str.replace(r"[,-]|['’].", ""))
    glued = (runs["glued"] & terms.str.contains("^[a-z]{4,}$")).arg_true()
    terms = terms.scatter(glued, vocabulary.segment(terms.gather(glued))).str.split(" ")
    pieces = terms.list.len()
    runs = runs.with_columns(term=terms, pieces=pieces, piece=pl.int_ranges(pieces))
    return runs.explode("term", "piece")


def _described(words: pl.DataFrame, vocabulary: NameVocabulary) -> pl.DataFrame:
    """What each word is by itself.

    Its ``role`` rises with the odds that it is a first name and no surname or English word, and
    ``cut`` tells whether `NameVocabulary.segment` cut it from the letters before it, or after.
    """
    run, term, piece, english = (pl.col(name) for name in ("run", "term", "piece", "english"))
    kinds = {word: kind for kind, name in enumerate(_KINDS) for word in titles().get(name, ())}
    scripts = (pl.when(term.str.contains(f"^[{each}]")).then(n) for n, each in enumerate(_SCRIPTS))
    script = pl.coalesce(*scripts, len(_SCRIPTS))
    # Only Cyrillic and Greek are romanised much as their bearers would do it.
    given = pl.max_horizontal("given", pl.col("romanised") * (script == _CYRILLIC_OR_GREEK))
    role = 0.6 * given + pl.col("like_given") - 1.5 * pl.col("surname")
    kind = term.replace_strict(kinds, default=_NAME)
    starts_run = (piece == 0) | kind.shift().is_between(_FILLER, _PARTICLE - 1)
    ends_run = piece == pl.col("pieces") - 1
    return (
        words.hstack(vocabulary.describe(words["term"]))
        .select(
            "hash",
            pl.col("lean", "surname_lean", "surname").cast(pl.Float32),
            ending=hashes(" " + words["term"].str.pad_start(ENDING).str.tail(ENDING)),
            size=term.str.len_chars(),
            kind=kind,
            relative=term.is_in(titles()["relative"]),
            possessive=run.str.contains("['’]") & ends_run,
            comma=run.str.ends_with(","),
            hyphen=run.str.ends_with("-"),
            capitals=run.str.contains(r"^\p{Lu}{3,}-?$"),
            lower=run.str.contains(r"^\p{Ll}"),
            cut=2 * ends_run + ~starts_run,
            script=script,
            common=_bin(given, 0, 1.5, 3, 5, 7, 9, 11),
            wordlike=(english > 0) * (1 + _bin(english - given, -3, -1, 1, 3, 5)),
            role=_bin(role - 0.7 * (english - given).clip(0), -2, 0, 1.5, 3, 4.5, 6, 8),
        )
        .cast({pl.Int32: pl.Int16, pl.Int64: pl.Int16, pl.UInt32: pl.Int16})
    )


def _bin(values: pl.Expr, *edges: float) -> pl.Expr:
    return pl.sum_horizontal(values > edge for edge in edges)


def _places(row: np.ndarray, words: Words) -> Words:
    """Which words are the user's ``own`` names, and how each stands among the others.

    The ``lead`` is where a first name should be. A word's ``standing`` is 0 for the lead, 1 for
    a later word, 2 if a likely first name came before, and 3 if a title settles the matter.
    """
    kind, initial = words["kind"], (words["size"] == 1) & (words["script"] < _SYLLABIC)
    first, last = np.diff(row, prepend=-1) != 0, np.diff(row, append=-1) != 0
    title, particle = ((kind == each) | (kind == each + 1) for each in (_TITLE, _PARTICLE))
    # "Bin Li" and a lone "Syed" are names, and "John Smith MS" has no title.
    misplaced = (first & particle) | (first & last & (kind == _FILLER))
    late = title & (last | (_most_before((kind == _NAME) & ~initial, row) > 0))
    kind = np.where(misplaced, _NAME, kind + late * (_WORD - _TITLE))
    relative = _most_before(words["relative"] & ~misplaced, row) > 0
    own = (kind == _NAME) & ~initial & ~relative & ~words["possessive"]

    count, before = np.bincount(row, own).astype(np.int16)[row], own.cumsum() - own
    rank = before - np.maximum.accumulate(before * first)
    shouted = words["capitals"] & _anywhere(own & ~words["capitals"], row)
    # Korean and Taiwanese names are written "Kim Sang-hoon".
    korean = (count == 3) & ~words["lower"] & np.roll(words["hyphen"], -1)
    korean &= np.roll(words["lower"], -2)
    surname_first = own & (rank == 0) & (count > 1) & (words["comma"] | shouted | korean)
    turned = _most_before(surname_first, row) > 0
    lead = own & (rank == turned) & ~surname_first
    places = [
        surname_first,
        lead & turned,
        (count == 1) & (_most_before(kind == _OFFICE, row) > 0),
        (count == 1) & (_most_before(initial, row) > 0),
        count == 1,
        lead,
        rank == count - 1,
    ]
    role = words["role"] * (own & ~surname_first & (np.abs(words["lean"]) > _CLEAR_LEAN))
    rival = np.where(lead, _most_before(role[::-1], -row[::-1])[::-1], _most_before(role, row))
    settled = _anywhere((kind >= _TITLE) & (kind < _WORD) & (words["cut"] == 2), row)
    return {
        **{"row": row, "first": first, "last": last, "kind": kind, "own": own, "count": count},
        **{"lead": lead, "rival": rival, "title_lean": _KIND_LEANS[kind] * ~words["possessive"]},
        "place": np.select(places, np.arange(len(places), dtype=np.int16), len(places)),
        "standing": np.where(settled, 3, ~lead * (1 + (rival >= _LIKELY_ROLE))).astype(np.int16),
    }


def _anywhere(values: np.ndarray, row: np.ndarray) -> np.ndarray:
    return (np.bincount(row, values) > 0)[row]


def _most_before(values: np.ndarray, row: np.ndarray) -> np.ndarray:
    """The largest earlier value in the same row, of values from 0 to 7."""
    floor, most = row * 8, np.zeros(len(row), np.int16)
    most[1:] = (np.maximum.accumulate(floor + values)[:-1] - floor[1:]).clip(0)
    return most


@cache
def titles() -> dict[str, list[str]]:
    return read_sections(Path(__file__).with_name("data") / "titles.txt")
