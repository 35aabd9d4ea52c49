"""Times in the spellings of APIs, spreadsheets and people. One with no zone is in UTC."""

from datetime import UTC, datetime

import polars as pl

from ..io.chunks import Chunk
from .cells import given

_UTC = pl.Datetime("us", "UTC")
_MACHINE_FORMATS = ("%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S%.f", "%a %b %d %H:%M:%S %z %Y")
_CLOCK = (
    r"(?:t|\bat |\b)(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?<half>[ap])\.?m\b\.?)?\s*(?:z|utc|gmt)?"
    r"(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?\b)?"
)
# CST, IST and BST each name several zones, so they are refused.
_ZONES = {
    **{" est": "-05", " edt": "-04", " cdt": "-05", " mst": "-07", " mdt": "-06", " pst": "-08"},
    **{" pdt": "-07", " cet": "+01", " cest": "+02", " eet": "+02", " eest": "+03", " jst": "+09"},
}
_EXCEL_DAYS_BEFORE_1970 = 25_569


class DateReader:
    """Reads one file's times, and remembers whether its days come before its months."""

    def __init__(self, day_first: bool | None) -> None:
        self._day_first = day_first

    def read(self, cells: pl.Series, chunk: Chunk) -> pl.Series:
        if cells.dtype.is_temporal():
            return cells.cast(_UTC)
        texts = given(cells)
        times = _machine_written(texts)
        if times.null_count() > texts.null_count():
            times = times.fill_null(_from_numbers(texts))
        if times.null_count() > texts.null_count():
            times = times.fill_null(self._spelt(texts, chunk))
        chunk.refuse(
            texts.is_not_null() & ~times.dt.year().is_between(1900, 2200).fill_null(False),
            cells,
            "is not a date that can be read. Write it like 2024-01-31 or 2024-01-31T09:30:00Z.",
        )
        return times

    def _spelt(self, texts: pl.Series, chunk: Chunk) -> pl.Series:
        lower = texts.str.normalize("NFKC").str.to_lowercase()
        # JavaScript names the zone again, in brackets after its offset.
        lower = lower.str.replace(r"([+-]\d{4}) \(.*\)$", "$1").str.replace_many(_ZONES)
        days = (
            lower.str.replace(_CLOCK, " ")
            .str.replace_all(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bof\b", "")
            .str.replace(r"(\d)(st|nd|rd|th)\b", "$1")
            .str.replace(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", "$1")
            .str.replace_all(r"[\s,./·-]+", " ")
            .str.strip_chars()
        )
        short_year = days.str.extract(r"^\w{1,3} \w{1,3} (\d\d)$")
        century = (short_year < "70").replace_strict({True: "20", False: "19"}, default=None)
        days = (days.str.head(-2) + century + short_year).fill_null(days)
        numeric = "%d %m %Y" if self._is_day_first(days, texts, chunk) else "%m %d %Y"
        day = pl.col("day")
        date = pl.coalesce(
            pl.when(day.str.contains(r"^\d{4} ")).then(day.str.to_date("%Y %m %d", strict=False)),
            *(
                pl.when(day.str.contains(r" \d{4}$")).then(day.str.to_date(each, strict=False))
                for each in ("%d %b %Y", "%b %d %Y", numeric)
            ),
        )
        frame = pl.DataFrame({"day": days, "text": lower})
        return frame.select(date.cast(_UTC) + _time_of_day(pl.col("text"))).to_series()

    def _is_day_first(self, days: pl.Series, texts: pl.Series, chunk: Chunk) -> bool:
        if self._day_first is None:
            _refuse_if_year_may_be_first(texts, chunk)
            parts = days.str.extract_groups(r"^(\d\d?) (\d\d?) \d{4}$").struct.unnest()
            first, second = parts.cast(pl.Int8, strict=False)
            # Nobody puts the month first in a date with dots.
            if (first > 12).any() or texts.str.contains(r"^\d\d?\.\d\d?\.\d").any():
                self._day_first = True
            elif (second > 12).any():
                self._day_first = False
            else:
                chunk.refuse(
                    first != second,
                    texts,
                    "could have its day or its month first. Add --day-first or --month-first.",
                )
        return bool(self._day_first)


def _refuse_if_year_may_be_first(texts: pl.Series, chunk: Chunk) -> None:
    dashed = texts.str.extract(r"^(\d\d-\d\d-\d\d)\b")
    dates = ("20" + dashed.drop_nulls()).str.to_date("%Y-%m-%d", strict=False)
    if (dates <= datetime.now(UTC).date()).fill_null(False).all():
        chunk.refuse(
            dashed.is_not_null(),
            texts,
            "could have its year first or last. Write years in full or, if the year is last, add "
            "--day-first or --month-first.",
        )


def _machine_written(texts: pl.Series) -> pl.Series:
    """The formats that fill large files, by the fastest route."""
    sample = texts.drop_nulls().head(1)
    for each in _MACHINE_FORMATS:
        if not sample.str.to_datetime(each, strict=False).has_nulls():
            times = texts.str.to_datetime(each, time_unit="us", strict=False, cache=False)
            return times.cast(_UTC)
    return texts.clear(len(texts)).cast(_UTC)


def _from_numbers(texts: pl.Series) -> pl.Series:
    """Seconds or smaller units since 1970, Excel's day numbers, or 20240131."""
    text = pl.col("text")
    number = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    seconds = pl.coalesce(
        pl.when(number.is_between(30_000, 80_000)).then(
            ((number - _EXCEL_DAYS_BEFORE_1970) * 86_400).round()
        ),
        *(
            pl.when((number / unit).is_between(5e8, 5e9)).then(number / unit)
            for unit in (1, 1e3, 1e6, 1e9)
        ),
    )
    compact = pl.when(text.str.len_bytes() == 8).then(text).str.to_date("%Y%m%d", strict=False)
    times = pl.coalesce((seconds * 1e6).round().cast(pl.Int64).cast(_UTC), compact.cast(_UTC))
    return texts.to_frame("text").select(times).to_series()


def _time_of_day(text: pl.Expr) -> pl.Expr:
    """From midnight UTC, and null if no clock can show it."""
    clock = text.str.extract_groups(_CLOCK).struct

    def part(name: str) -> pl.Expr:
        return clock[name].str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    afternoon = (clock["half"] == "p").cast(pl.Int8)
    hour = (part("hour") % 12 + 12 * afternoon).fill_null(part("hour"))
    ahead = (part("hours") * 60 + part("minutes")) * pl.when(clock["sign"] == "-").then(
        -1
    ).otherwise(1)
    seconds = (hour * 60 + part("minute") - ahead) * 60 + part("second")
    possible = (part("hour") < 24) & (part("minute") < 60) & (part("second") < 61)
    return pl.when(possible).then(pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64)))
