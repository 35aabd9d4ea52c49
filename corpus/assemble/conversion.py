"""Raw cells into typed rows of the four tables."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

import polars as pl

from ...core.errors import InputError
from ..detect.columns import fold, platform_of
from ..detect.layout import Layout
from ..formats.mastodon import plain_text
from ..io.chunks import LINE, ORIGIN, Chunk
from ..options import ReadOptions
from ..report import Notes
from ..tables import USERS
from ..values import cells
from ..values.dates import DateReader
from ..values.handles import addresses
from .accounts import COUNT

_X_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_DAMAGED = "has lost digits in a spreadsheet. Export it again, with the column formatted as text."


@dataclass(frozen=True)
class Conversion:
    """One chunk's way into a table. A platform that the rows do not tell is left null."""

    chunk: Chunk
    layout: Layout
    options: ReadOptions
    notes: Notes
    origin: int
    """The chunk's position in the list of origins."""
    owner: Callable[[PurePath], str]
    """Names the user of rows that name none."""

    def placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With the place of each row, for messages."""
        origin = pl.lit(self.origin, pl.Int32).alias(ORIGIN)
        return rows.with_columns(self.chunk.lines.alias(LINE), origin)

    def accounts(self) -> pl.DataFrame:
        """Also the followed side of follows."""
        address = self._address()
        ids = self._ids("id")
        if "account" in self.layout.columns:
            either = cells.stripped(self._raw("account"))
            if either.str.contains(r"(?i)^[\d.,e+]*\d$").all():
                ids = self._ids("account")
            else:
                address = addresses(either)
        ids = ids.fill_null(address["id"])
        rows = pl.DataFrame(
            {
                "platform": self._platform(address, ids),
                "handle": address["handle"],
                "id": ids,
                "followers": self._typed("followers", cells.counts, pl.Int64),
                "verified": cells.earned_badges(
                    self._typed("verified", cells.flags, pl.Boolean), self._raw("verified_type")
                ),
                "wikidata": self._typed("wikidata", cells.items, pl.String),
                "row_number": cells.stripped(self._raw("row_number")),
            }
        )
        return self.placed(rows).with_columns(pl.lit(1, pl.Int64).alias(COUNT))

    def user(self, *sources: str) -> pl.Series:
        """Each row's user, from the first of these columns that gives one."""
        users, native = self._nulls(), self.chunk.origin.native
        present = [ours for ours in sources if ours in self.layout.columns]
        for ours in present:
            if not users.has_nulls():
                break
            if ours == "handle":
                address = self._address()
                users = users.fill_null(address["handle"]).fill_null(address["id"])
                continue
            read = cells.stripped if ours == "user" else cells.given
            ids, damaged = cells.exact_ids(read(self._raw(ours)), None if native else 2)
            if "handle" not in present:
                self.chunk.refuse(damaged, self._raw(ours), _DAMAGED)
            self._note_damage(damaged, ours)
            users = users.fill_null(ids.str.strip_prefix("@"))
        if present and users.has_nulls() and not (native or self.layout.undecided):
            place = self.chunk.origin.place(self.chunk.lines[users.is_null().arg_true()[0]])
            column = self.layout.columns[present[0]]
            raise InputError(f"{place}: column {column!r} is empty, so the row has no user.")
        if users.has_nulls() and not self.layout.undecided:
            self.notes.assume("Where a file names no user, its name or its folder's stands in.")
            users = users.fill_null(self.owner(self.chunk.origin.path))
        return users.alias("user")

    def profiles(self, users: pl.Series, labels: list[str]) -> pl.DataFrame:
        """The users table's columns, and these of the file's own."""
        address = self._address()
        if "handle" not in self.layout.columns and users.str.starts_with("http").any():
            address = addresses(cells.without(users, ~users.str.starts_with("http")))
        genders = self._typed(
            "gender",
            lambda raw, chunk: cells.genders(raw, chunk, self.options.gender_codes),
            pl.String,
        )
        known = {
            "user": users,
            "platform": self._platform(address, users),
            "screen_name": address["handle"],
            "name": self._name(),
            **{ours: cells.stripped(self._raw(ours)) for ours in ("bio", "pronouns", "location")},
            "followers": self._typed("followers", cells.counts, pl.Int64),
            "following": self._typed("following", cells.counts, pl.Int64),
            "is_bot": self._typed("is_bot", cells.flags, pl.Boolean),
            "gender": genders,
        }
        known["bio"] = self._unescaped(known["bio"])
        others = {name: cells.given(self.chunk.cells[name]) for name in labels if name not in USERS}
        return self.placed(pl.DataFrame(known | others))

    def posts(self, users: pl.Series, dates: DateReader) -> pl.DataFrame:
        text = pl.col("text")
        says_so = text.str.starts_with("RT @")
        is_repost = pl.coalesce("flag", pl.col("reposted").is_not_null() | says_so)
        return pl.DataFrame(
            {
                "user": users,
                "text": self._text().str.strip_chars().fill_null(""),
                "id": self._ids("id"),
                "created_at": self._times(dates),
                "flag": self._typed("is_repost", cells.flags, pl.Boolean),
                "reposted": cells.given(self._raw("reposted_id")),
                "author": cells.given(self._raw("reposted_author")),
            }
        ).select(
            "user",
            pl.when(pl.col("author").is_not_null() & ~says_so)
            .then(pl.format("RT @{}: {}", "author", text))
            .otherwise(text)
            .alias("text"),
            "id",
            "created_at",
            is_repost=is_repost | pl.col("author").is_not_null(),
        )

    def superseded_ids(self, ids: pl.Series) -> pl.Series:
        """The earlier versions of edited posts. X's ids grow with time."""
        versions = self._raw("versions")
        edited = pl.DataFrame({"id": ids, "version": versions}).filter(versions.str.contains(","))
        number = pl.col("version", "id").cast(pl.UInt64, strict=False).name.suffix("_number")
        return (
            edited.with_columns(pl.col("version").str.extract_all(r"\d+"))
            .explode("version")
            .with_columns(number)
            .filter(pl.col("version_number") < pl.col("id_number"))["version"]
        )

    def _nulls(self, dtype: pl.DataType | type[pl.DataType] = pl.String) -> pl.Series:
        return pl.repeat(None, len(self.chunk.lines), dtype=dtype, eager=True)

    def _raw(self, ours: str) -> pl.Series:
        if ours in self.layout.columns:
            return self.chunk.cells[self.layout.columns[ours]].cast(pl.String)
        return self._nulls()

    def _typed(
        self,
        ours: str,
        read: Callable[[pl.Series, Chunk], pl.Series],
        dtype: pl.DataType | type[pl.DataType],
    ) -> pl.Series:
        if ours in self.layout.columns:
            return read(self.chunk.cells[self.layout.columns[ours]], self.chunk)
        return self._nulls(dtype)

    def _name(self) -> pl.Series:
        first, last = (cells.given(self._raw(ours)) for ours in ("first_name", "last_name"))
        return cells.stripped(self._raw("name")).fill_null((first + " " + last).fill_null(first))

    def _times(self, dates: DateReader) -> pl.Series:
        if "clock" not in self.layout.columns:
            return self._typed("created_at", dates.read, pl.Datetime("us", "UTC"))
        days, clock = self._raw("created_at"), self._raw("clock").str.extract(r"(\d+:\d\d.*)")
        # A cell that is formatted as a date comes with a time of midnight.
        bare_days = days.str.replace(r"[ T]00:00:00(\.0+)?$", "")
        bare_days = cells.without(bare_days, bare_days.str.contains(":"))
        return dates.read((bare_days + " " + clock).fill_null(days), self.chunk)

    def _text(self) -> pl.Series:
        texts = self._raw("text")
        names = {fold(name): name for name in self.chunk.cells.columns}
        # Only long posts have a full text, in a table flattened from X's JSON.
        for shorter in ("fulltext", "text"):
            if shorter in names and "text" not in self.options.columns:
                texts = texts.fill_null(self.chunk.cells[names[shorter]].cast(pl.String))
        if fold(self.layout.columns["text"]) == "content" and texts.str.starts_with("<p>").any():
            return texts.map_elements(plain_text, pl.String)
        return self._unescaped(texts)

    def _unescaped(self, texts: pl.Series) -> pl.Series:
        if self.chunk.origin.platform not in (None, "x"):
            return texts
        if "__twarc.version" in self.chunk.cells:
            texts = texts.str.replace_all("\\n", "\n", literal=True)
        return texts.str.replace_many(_X_ENTITIES)

    def _address(self) -> pl.DataFrame:
        return addresses(cells.unguarded(cells.stripped(self._raw("handle"))))

    def _ids(self, ours: str) -> pl.Series:
        if ours not in self.layout.columns:
            return self._nulls()
        least = None if self.chunk.origin.native else 1
        ids, damaged = cells.exact_ids(cells.given(self._raw(ours)), least)
        self._note_damage(damaged, ours)
        return ids

    def _note_damage(self, damaged: pl.Series, ours: str) -> None:
        if damaged.any():
            first = self.chunk.first(damaged, self._raw(ours))
            self.notes.skip("ids that a spreadsheet damaged", first, int(damaged.sum()))

    def _platform(self, address: pl.DataFrame, ids: pl.Series) -> pl.Series:
        by_format = self.chunk.origin.platform or platform_of(self.layout.columns.get("handle", ""))
        told = pl.coalesce(
            address["platform"],
            self._typed("platform", cells.platforms, pl.String),
            pl.when(ids.str.starts_with("did:")).then(pl.lit("bluesky")),
            pl.lit(by_format, pl.String),
        )
        return pl.select(told).to_series()
