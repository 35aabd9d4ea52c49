"""Times in the spellings of APIs, spreadsheets and people. One with no zone is in UTC."""

import re
import unicodedata
from datetime import UTC, datetime

import polars as pl
from dateutil import parser

from ...core.errors import option
from ..io.chunks import Chunk
from .cells import given

_UTC = pl.Datetime("us", "UTC")
# CST, IST and BST each name several zones, so they are refused.
_ZONE_HOURS = {
    **{None: 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9},
}
# dateutil takes GMT+2 to be behind UTC, and stops at JavaScript's zone in brackets and X's dot.
_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-])|(?<=\d{4}) \(.*\)$|·")
_YEAR_LAST = r"(^|\s)(\d\d?)[./ -] ?(\d\d?)[./ -] ?(\d{4}|\d\d)($|[^\d:])"
_FORMATS = ["%a %b %d %T %z %Y", "%Y%m%dT%H%M%S%#z"] + [
    day + clock + zone
    for day in ("%F", "%Y/%m/%d", "%d %b %Y", "%a, %d %b %Y", "%b %d, %Y")
    for clock in ("T%T%.f", " %T%.f", " %R", " %I:%M %p", " %I:%M:%S %p")
    for zone in ("%#z", "", " UTC", " GMT")
]
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)
_EXCEL_DAYS_BEFORE_1970 = 25_569


def parse_time(text: str) -> datetime | None:
    """None unless the text gives a year, a month and a day."""
    text = _NOISE.sub(" ", unicodedata.normalize("NFKC", text).upper())
    if len(text) > 80 or (re.fullmatch(r"\d{1,7}|[\d.]+", text) and len(text) not in (8, 14)):
        return None
    try:
        # dateutil takes what is missing from its default, so two defaults show that nothing is.
        one, other = (parser.parse(text, default=day, tzinfos=_offset) for day in _DEFAULTS)
        has_a_year = re.search(r"\d{4}|[A-Z]{3}", text)
        return one.astimezone(UTC) if one == other and has_a_year else None
    except (ValueError, ArithmeticError, LookupError):
        return None


def _offset(zone: str | None, seconds: int | None) -> int:
    return _ZONE_HOURS[zone] * 3600 if seconds is None else seconds


class DateReader:
    """Reads one file's times, and remembers whether its days come before its months."""

    def __init__(self, day_first: bool | None) -> None:
        self._day_first = day_first

    def read(self, cells: pl.Series, chunk: Chunk) -> pl.Series:
        if cells.dtype.is_temporal():
            return cells.cast(_UTC)
        texts = self._year_first(given(cells), chunk)
        times = _in_one_format(texts)
        if times.null_count() > texts.null_count():
            times = times.fill_null(_from_numbers(texts))
            rest = texts.filter(times.is_null()).drop_nulls().unique()
            parsed = pl.Series([parse_time(text) for text in rest], dtype=_UTC)
            times = times.fill_null(texts.replace_strict(rest, parsed, default=None).cast(_UTC))
        chunk.refuse(
            texts.is_not_null() & ~times.dt.year().is_between(1900, 2200).fill_null(False),
            cells,
            "is not a date that can be read. Write it like 2024-01-31 or 2024-01-31T09:30:00Z.",
        )
        return times

    def _year_first(self, texts: pl.Series, chunk: Chunk) -> pl.Series:
        """01/02/24 as 2024-02-01 or 2024-01-02. dateutil would guess the order value by value."""
        if not texts.str.contains(_YEAR_LAST).any():
            return texts
        if self._day_first is None:
            self._day_first = _is_day_first(texts, chunk)
        texts = texts.str.replace(_YEAR_LAST, "$1$4-$3-$2$5" if self._day_first else "$1$4-$2-$3$5")
        texts = texts.str.replace(r"(^|\s)([0-6]\d-\d\d?-)", "${1}20$2")
        return texts.str.replace(r"(^|\s)([7-9]\d-\d\d?-)", "${1}19$2")


def _is_day_first(texts: pl.Series, chunk: Chunk) -> bool | None:
    """None if it makes no difference to these dates."""
    options = f"{option('day_first', True)} or {option('day_first', False, flag='--month-first')}"
    dashed = texts.str.extract(r"^(\d\d-\d\d-\d\d)\b")
    dates = ("20" + dashed.drop_nulls()).str.to_date("%F", strict=False)
    if (dates <= datetime.now(UTC).date()).fill_null(False).all():
        problem = "could have its year first or last. Write years in full or, if the year is last,"
        chunk.refuse(dashed.is_not_null(), texts, f"{problem} add {options}.")
    parts = texts.str.extract_groups(_YEAR_LAST).struct
    first, second = (parts[n].cast(pl.Int8, strict=False) for n in (1, 2))
    # Nobody puts the month first in a date with dots.
    if (first > 12).any() or texts.str.contains(r"^\d\d?\.\d\d?\.\d").any():
        return True
    if (second > 12).any():
        return False
    chunk.refuse(first != second, texts, f"could have its day or its month first. Add {options}.")
    return None


def _in_one_format(texts: pl.Series) -> pl.Series:
    """The values that are written like the first, which spares parsing each of them anew."""
    first = texts.drop_nulls().head(1)
    if expected := len(first) and parse_time(first[0]):
        for each in _FORMATS:
            if first.str.to_datetime(each, strict=False).cast(_UTC)[0] == expected:
                times = texts.str.to_datetime(each, time_unit="us", strict=False, cache=False)
                return times.cast(_UTC)
    return texts.clear(len(texts)).cast(_UTC)


def _from_numbers(texts: pl.Series) -> pl.Series:
    """Seconds or smaller units since 1970, or Excel's day numbers."""
    number = pl.col("text").str.replace(",", ".").cast(pl.Float64, strict=False)
    seconds = pl.coalesce(
        pl.when(number.is_between(30_000, 80_000)).then(
            ((number - _EXCEL_DAYS_BEFORE_1970) * 86_400).round()
        ),
        *(
            pl.when((number / unit).is_between(5e8, 5e9)).then(number / unit)
            for unit in (1, 1e3, 1e6, 1e9)
        ),
    )
    microseconds = (seconds * 1e6).round().cast(pl.Int64)
    return texts.to_frame("text").select(microseconds.cast(_UTC)).to_series()
