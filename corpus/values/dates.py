"""Times in the spellings of APIs, spreadsheets and people. One with no zone is in UTC."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import polars as pl
from dateutil import parser

from ...core.errors import option
from ..data import WORDS
from ..io.chunks import Chunk
from .cells import without

_UTC = pl.Datetime("us", "UTC")
_ZONE_HOURS = {None: 0, **WORDS["zones"]}
# dateutil takes GMT+2 to be behind UTC, and stops at JavaScript's zone in brackets and X's dot.
_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-])|(?<=\d{4}) \(.*\)$|·")
_YEAR_LAST = r"(^|\s)(\d\d?)[./ -] ?(\d\d?)[./ -] ?(\d{4}|\d\d)($|[^\d:])"
_CLOCK = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:[.,][0-9]+)?))?(?:\s*([AaPp])\.?[Mm]\b\.?)?"
_OFFSET_LIKE_A_CLOCK = r"(?i)(\d(?:T[\d.,]+| \d{6}) ?[+-]\d\d):"
"""In 20240131T093000+05:30 the only colon is the offset's."""
_FORMATS = [
    *("%a %b %d %T %z %Y", "%Y%m%dT%H%M%S%#z", "%Y%m%dT%H%M%S", "%Y%m%d%H%M%S"),
    *(f"%F{clock}%T%.f{zone}" for clock in "T " for zone in ("%#z", "", " UTC")),
]
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)
_EXCEL_DAYS_BEFORE_1970 = 25_569


@lru_cache(maxsize=1 << 15)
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
    except ValueError, ArithmeticError, LookupError:
        return None


def _offset(zone: str | None, seconds: int | None) -> int:
    return _ZONE_HOURS[zone] * 3600 if seconds is None else seconds


def with_offsets(texts: pl.Series, offsets: pl.Series) -> pl.Series:
    """Local times with the offset from a column beside them, in place of a zone's unknown name."""
    is_known = texts.str.contains(f"(?i) (UTC|GMT|Z|[AP]M|{'|'.join(WORDS['zones'])})$")
    local = without(texts, is_known).str.extract(r"^(\d{4}-\d\d-\d\d[ T][\d:]+)(?: \D+)?$")
    # A spreadsheet makes 700 of +0700.
    parts = offsets.str.extract_groups(r"^\+?(-)?(\d\d?):?(\d\d)$").struct
    return (local + parts[0].fill_null("+") + parts[1].str.zfill(2) + parts[2]).fill_null(texts)


class DateReader:
    """Reads one file's times, and remembers whether its days come before its months."""

    def __init__(self, day_first: bool | None) -> None:
        self._day_first = day_first

    def read(self, texts: pl.Series, chunk: Chunk) -> pl.Series:
        """Null for a text that is not a time, or not one at which a post could be written."""
        times = texts.cast(_UTC) if texts.dtype.is_temporal() else _in_one_format(texts)
        if times.null_count() > texts.null_count():
            times = times.fill_null(_from_numbers(texts))
        if times.null_count() > texts.null_count():
            times = times.fill_null(self._by_day(without(texts, times.is_not_null()), chunk))
        times = without(times, ~times.dt.year().is_between(1900, 2200))
        # Where most are in the future, the clock is this machine's fault or the data is made up.
        future = times > datetime.now(UTC) + timedelta(days=2)
        return without(times, future) if 2 * future.sum() < times.count() else times

    def _by_day(self, texts: pl.Series, chunk: Chunk) -> pl.Series:
        """dateutil is slow, so it reads each distinct day's midnight, and the clock is added."""
        texts = texts.str.replace(_OFFSET_LIKE_A_CLOCK, "$1")
        midnights = texts.str.replace(_CLOCK, "00:00")
        new = midnights.is_first_distinct() & midnights.is_not_null()
        days = self._year_first(midnights.filter(new), texts.filter(new), chunk.filter(new))
        parsed = pl.Series([parse_time(day) for day in days], dtype=_UTC)
        times = midnights.replace_strict(midnights.filter(new), parsed, default=None).cast(_UTC)
        return times + _since_midnight(texts)

    def _year_first(self, days: pl.Series, texts: pl.Series, chunk: Chunk) -> pl.Series:
        """01/02/24 as 2024-02-01 or 2024-01-02. dateutil would guess the order value by value."""
        if not days.str.contains(_YEAR_LAST).any():
            return days
        self._day_first = _is_day_first(texts, chunk, self._day_first)
        days = days.str.replace(_YEAR_LAST, "$1$4-$3-$2$5" if self._day_first else "$1$4-$2-$3$5")
        days = days.str.replace(r"(^|\s)([0-6]\d-\d\d?-)", "${1}20$2")
        return days.str.replace(r"(^|\s)([7-9]\d-\d\d?-)", "${1}19$2")


def _since_midnight(texts: pl.Series) -> pl.Series:
    clocks = texts.str.extract(_CLOCK, 0).fill_null("0:00")
    *parts, half = (distinct := clocks.unique()).str.extract_groups(_CLOCK).struct.unnest()
    hour, minute, second = (each.str.replace(",", ".").fill_null("0").cast(float) for each in parts)
    hour = without(hour, (hour > 23) | (minute > 59) | (second >= 61))
    hour = (hour % 12 + half.is_in(["P", "p"]).cast(int) * 12).fill_null(hour)
    micro = (((hour * 60 + minute) * 60 + second) * 1e6).round().cast(int)
    return clocks.replace_strict(distinct, micro).cast(pl.Duration("us"))


def _is_day_first(texts: pl.Series, chunk: Chunk, known: bool | None) -> bool | None:
    """None if it makes no difference to these dates."""
    options = f"{option('day_first', True)} or {option('day_first', False, flag='--month-first')}"
    dashed = texts.str.extract(r"^(\d\d-\d\d-\d\d)\b")
    dates = ("20" + dashed.drop_nulls()).str.to_date("%F", strict=False)
    if known is None and (dates <= datetime.now(UTC).date()).fill_null(False).all():
        problem = "could have its year first or last. Write years in full or, if the year is last,"
        chunk.refuse(dashed.is_not_null(), texts, f"{problem} add {options}.")
    parts = texts.str.extract_groups(_YEAR_LAST).struct
    first, second = (parts[n].cast(pl.Int8, strict=False) for n in (1, 2))
    days = first.is_between(13, 31) & (second <= 12)
    months = second.is_between(13, 31) & (first <= 12)
    # Nobody puts the month first in a date with dots.
    if known is None and (days | months | texts.str.contains(r"^\d\d?\.\d\d?\.\d")).any():
        known = days.sum() >= months.sum()
    others = months if known else days
    if known is None:
        either = (first != second) & (first <= 12) & (second <= 12)
        chunk.refuse(either, texts, f"could have its day or its month first. Add {options}.")
    elif others.sum() > max(1, (days | months).sum() / 20) or 2 * others.sum() >= len(texts):
        chunk.refuse(others, texts, "has its day and month in another order than expected.")
    return known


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
