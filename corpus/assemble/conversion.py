"""Raw cells into typed rows of the four tables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import polars as pl

from ...core.errors import option
from ...core.platforms import CHANNEL_ID, PLATFORMS
from ..detect.columns import fold
from ..detect.layout import Layout
from ..io.chunks import LINE, ORIGIN, Chunk
from ..options import ReadOptions, column_option
from ..report import PRIVATE, Notes, Skipped
from ..tables import USERS
from ..values import cells, markup
from ..values.dates import DateReader, with_offsets
from ..values.handles import QUALIFIED, addresses, post_authors
from .accounts import COUNT

_Reader = tuple[Callable[[pl.Series], pl.Series], pl.DataType | type[pl.DataType], str]
_COUNT: _Reader = cells.counts, pl.Int64, "is not a count. Write it like 12345, 12,345 or 1.2M."
_FLAG: _Reader = cells.flags, pl.Boolean, "is neither true nor false."
_READERS: dict[str, _Reader] = {
    **dict.fromkeys(("followers", "following"), _COUNT),
    **dict.fromkeys(("verified", "is_bot", "is_repost"), _FLAG),
    "wikidata": (cells.items, pl.String, "is not a Wikidata item such as Q42."),
    "platform": (cells.platforms, pl.String, f"is no platform. Use one of {', '.join(PLATFORMS)}."),
}
_NOT_A_DATE = "is not a date that can be read. Write it like 2024-01-31 or 2024-01-31T09:30:00Z."
_PLATFORMS_ID = rf"^(\d{{7,20}}|did:\S{{1,200}}|{CHANNEL_ID})$"
_NOT_PUBLIC = r"(?i)^(direct|private|limited|followers|friends|mutual|circle|specified|protected)"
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
    weights: pl.Series | None = None
    """How many of the file's rows each row stands for, if not one."""

    def placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With the place of each row, for messages."""
        origin = pl.lit(self.origin, pl.Int32).alias(ORIGIN)
        return rows.with_columns(self.chunk.lines.alias(LINE), origin)

    def filter(self, wanted: pl.Series) -> Conversion:
        return self if wanted.all() else replace(self, chunk=self.chunk.filter(wanted))

    def readable(self) -> Conversion:
        """Without private posts, and rows of a platform that is not known."""
        wanted = self._on_a_known_platform()
        protected, recipient = (cells.given(self._raw(each)) for each in ("protected", "recipient"))
        private = self._raw("visibility").str.contains(_NOT_PUBLIC) | recipient.is_not_null()
        private = (private | cells.flags(protected)).fill_null(False)
        if private.any():
            place = self.chunk.origin.place(self.chunk.lines.filter(private)[0])
            self.notes.skip(PRIVATE, place, int(private.sum()))
        return self.filter(wanted & ~private)

    def accounts(self) -> pl.DataFrame:
        """Also the followed side of follows."""
        address, ids = self._address, self._ids("id")
        if "account" in self.layout.columns:
            either = cells.stripped(self._raw("account"))
            if either.str.contains(r"(?i)^[\d.,e+]*\d$").all():
                ids = self._ids("account")
            else:
                address = addresses(either)
        ids = ids.fill_null(address["id"])
        # Another platform's handle would be somebody else's on this one.
        is_known = pl.when(self._on_a_known_platform())
        rows = pl.select(
            platform=self._platform(address, ids),
            handle=is_known.then(address["handle"]),
            id=is_known.then(ids),
            followers=self._typed("followers"),
            verified=cells.earned_badges(self._typed("verified"), self._raw("verified_type")),
            wikidata=self._typed("wikidata"),
            row_number=cells.stripped(self._raw("row_number")),
        )
        return self.placed(rows).with_columns(pl.lit(1, pl.Int64).alias(COUNT))

    def user(self, *sources: str) -> pl.Series:
        """Each row's user, from the first of these columns that gives one, or null."""
        users, native = self._nulls(), self.chunk.origin.native
        present = [ours for ours in sources if ours in self.layout.columns]
        for ours in present:
            if not users.has_nulls():
                break
            if ours in ("handle", "link"):
                users = users.fill_null(self._address["handle"]).fill_null(self._address["id"])
                continue
            read = cells.stripped if ours == "user" else cells.given
            ids, damaged = cells.exact_ids(read(self._raw(ours)), None if native else 2)
            if "handle" not in present:
                self.chunk.refuse(damaged, self._raw(ours), _DAMAGED)
            self._note_damage(damaged, ours)
            users = users.fill_null(ids.str.strip_prefix("@"))
        if present and not (native or self.layout.undecided):
            texts = self._raw(present[0]).fill_null("")
            self._tally(texts, users.is_null(), "names no user.", "rows with no user")
        elif users.has_nulls() and not self.layout.undecided:
            self.notes.assume("Rows that name no user were given their file's or folder's name.")
            users = users.fill_null(self.owner(self.chunk.origin.path))
        return users.alias("user")

    def profiles(self, users: pl.Series, labels: list[str]) -> pl.DataFrame:
        """The users table's columns, and these of the file's own."""
        known = {
            "user": users,
            "platform": self.platforms(users),
            "screen_name": self._address_of(users)["handle"],
            "name": self._name(),
            **{ours: cells.written(self._raw(ours)) for ours in ("bio", "pronouns", "location")},
            **{ours: self._typed(ours) for ours in ("followers", "following", "is_bot")},
            "gender": self._genders(),
            # A shorter number may be the study's own, and another person's id on the platform.
            "_id": cells.exact_ids(self._raw("author_id"), 1)[0].str.extract(_PLATFORMS_ID),
        }
        known["bio"] = self._unescaped(known["bio"])
        if self.layout.platform == "mastodon" and not self.chunk.origin.native:
            known["name"] = known["name"].map_elements(markup.without_emoji_codes, pl.String)
            known["bio"] = known["bio"].map_elements(markup.plain_text, pl.String)
            stated = self._raw("fields").map_elements(markup.cell_pronouns, pl.String)
            known["pronouns"] = known["pronouns"].fill_null(stated)
        others = {name: cells.given(self.chunk.cells[name]) for name in labels if name not in USERS}
        return self.placed(pl.DataFrame(known | others))

    def platforms(self, users: pl.Series) -> pl.Series:
        return self._platform(self._address_of(users), users)

    @cached_property
    def linked(self) -> pl.DataFrame:
        """The address of each post's author, as far as the post's own link tells it."""
        links = self._raw("link")
        # Newer Mastodon servers put a number in a post's URI, and the name only in its URL.
        if "url" in self.chunk.cells and (numbered := links.str.contains("/ap/users/")).any():
            links = cells.without(links, numbered).fill_null(self.chunk.cells["url"])
        return post_authors(links)

    def posts(self, users: pl.Series, dates: DateReader) -> pl.DataFrame:
        text = cells.without_r_escapes(self._text()).str.strip_chars().fill_null("")
        author = cells.given(self._raw("reposted_author"))
        says_so = text.str.starts_with("RT @")
        by_signs = says_so | cells.given(self._raw("reposted_id")).is_not_null()
        credited = pl.format("RT @{}: {}", cells.without(author, says_so), text)
        return pl.select(
            user=users,
            text=credited.fill_null(text),
            id=self._ids("id"),
            created_at=self._times(dates),
            is_repost=self._typed("is_repost").fill_null(by_signs) | author.is_not_null(),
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
        return pl.Series(dtype=dtype).clear(len(self.chunk.lines))

    def _raw(self, ours: str) -> pl.Series:
        if ours in self.layout.columns:
            return self.chunk.cells[self.layout.columns[ours]].cast(pl.String)
        return self._nulls()

    def _typed(self, ours: str) -> pl.Series:
        read, dtype, problem = _READERS[ours]
        if ours not in self.layout.columns:
            return self._nulls(dtype)
        texts = cells.given(self._raw(ours))
        # Mastodon and 4CAT write -1 for a count that they do not have.
        texts = cells.without(texts, texts == "-1")
        values = read(texts)
        self._tally(texts, values.is_null(), f"{problem} {column_option(ours, '')} leaves it out.")
        return values

    def _tally(self, texts: pl.Series, wrong: pl.Series, problem: str, reason: str = "") -> None:
        weights = texts.is_not_null().cast(int) * (1 if self.weights is None else self.weights)
        count = int(weights.filter(wrong).sum())
        first = self.chunk.first(wrong & (weights > 0), texts) if count else None
        odd = Skipped(reason or f"unreadable values of {texts.name!r}", count, first)
        column = self.chunk.origin.name, texts.name
        self.notes.tally(column, self.layout.table, int(weights.sum()), odd, problem)

    def _on_a_known_platform(self) -> pl.Series:
        return self._typed("platform").is_not_null() | cells.given(self._raw("platform")).is_null()

    def _genders(self) -> pl.Series:
        raw, codes = self._raw("gender"), option("gender_codes")
        if not raw.count():
            return raw
        genders = cells.genders(raw, self.options.gender_codes)
        problem = f"is a code that could mean either gender. Say which with {codes}, such as"
        # Beside H for hombre, M is mujer; beside F for femme, H is homme.
        self.chunk.refuse(genders == "h", raw, f"{problem} h=male,m=female.")
        coded = genders.str.contains(r"^(-?\d+|true|false|yes|no)$")
        self._tally(cells.without(raw, genders.is_null()), coded, f"{problem} 0=male,1=female.")
        return cells.without(genders, coded)

    def _name(self) -> pl.Series:
        name, first, last = (cells.written(self._raw(f"{n}name")) for n in ("", "first_", "last_"))
        return name.fill_null((first + " " + last).fill_null(first)) if first.count() else name

    def _times(self, dates: DateReader) -> pl.Series:
        if "created_at" not in (columns := self.layout.columns):
            return self._nulls(pl.Datetime("us", "UTC"))
        texts = self.chunk.cells[columns["created_at"]]
        if not texts.dtype.is_temporal() or "clock" in columns:
            texts = cells.given(texts)
            texts = cells.without(texts, texts == "0")  # What 4CAT writes for no time.
        if "clock" in columns:
            clock = self._raw("clock").str.extract(r"(\d+:\d\d.*)")
            # A cell that is formatted as a date comes with a time of midnight.
            days = texts.str.replace(r"[ T]00:00:00(\.0+)?$", "")
            days = cells.without(days, days.str.contains(r":|^\d{9}"))
            texts = (days + " " + clock).fill_null(texts)
        if "zone" in columns and texts.dtype == pl.String:
            texts = with_offsets(texts, self._raw("zone"))
        times = dates.read(texts, self.chunk)
        way_out = f"{column_option('created_at', '')} leaves it out."
        self._tally(texts, times.is_null(), f"{_NOT_A_DATE} {way_out}")
        return times

    def _text(self) -> pl.Series:
        texts = self._raw("text")
        names = {fold(name): name for name in self.chunk.cells.columns}
        # Only long posts have a full text, in a table flattened from X's JSON.
        is_html = fold(self.layout.columns["text"]) == "content"
        for shorter in ("fulltext", "text"):
            if shorter in names and not is_html and "text" not in self.options.columns:
                texts = texts.fill_null(self.chunk.cells[names[shorter]].cast(pl.String))
        if is_html and texts.str.starts_with("<p>").any():
            return texts.map_elements(markup.plain_text, pl.String)
        return self._unescaped(texts)

    def _unescaped(self, texts: pl.Series) -> pl.Series:
        if self.chunk.origin.platform not in (None, "x"):
            return texts
        if "__twarc.version" in self.chunk.cells:
            texts = texts.str.replace_all("\\n", "\n", literal=True)
        return texts.str.replace_many({"&amp;": "&", "&lt;": "<", "&gt;": ">"})

    @cached_property
    def _address(self) -> pl.DataFrame:
        texts = cells.unguarded(cells.stripped(self._raw("handle")))
        if "url" in self.layout.columns:
            # A Mastodon server leaves its own name off its own accounts.
            server = self._raw("url").str.extract(r"^https?://([^/]+)")
            texts = (cells.without(texts, texts.str.contains(".@")) + "@" + server).fill_null(texts)
        address = addresses(texts.str.replace(f"; {QUALIFIED}.*", ""))
        if "link" not in self.layout.columns:
            return address
        return address.select(pl.col(each.name).fill_null(each) for each in self.linked)

    def _address_of(self, users: pl.Series) -> pl.DataFrame:
        """With no column of handles, a `user` can still be plainly an address."""
        if self.layout.columns.keys() & {"handle", "link"}:
            return self._address
        is_one = users.str.contains(rf"^(https?:|{QUALIFIED})|\.bsky\.social$")
        return addresses(cells.without(users, ~is_one))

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
        # Beside handles of bsky.social, a domain is a handle on Bluesky too.
        on_bluesky = not self.options.platform and (address["platform"] == "bluesky").any()
        domains = on_bluesky and address["handle"].str.contains(r"^[\w.-]+\.[A-Za-z]{2,}$")
        told = pl.coalesce(
            address["platform"],
            cells.platforms(cells.given(self._raw("platform"))),
            ids.str.extract(f"^({QUALIFIED})").str.strip_suffix(":"),
            pl.when(ids.str.starts_with("did:")).then(pl.lit("bluesky")),
            pl.when(ids.str.contains(f"^{CHANNEL_ID}$")).then(pl.lit("youtube")),
            pl.lit(self.layout.platform, pl.String),
            pl.when(domains).then(pl.lit("bluesky")),
        )
        return pl.select(told).to_series()
