"""Chunks from any number of files, gathered into one corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from ...core.platforms import DEFAULT_PLATFORM
from ..detect.columns import PROFILE, fold, platform_of
from ..detect.file_names import Owners
from ..detect.layout import Layout, Setting, layout_of
from ..formats.pan import FORMAT as PAN
from ..io.chunks import LINE, Chunk, Origin
from ..io.spool import Spool, runs_of_users
from ..options import ReadOptions, Table
from ..report import Notes, TableRead
from ..tables import ACCOUNTS, FOLLOWS, POSTS, USERS, Corpus
from ..values.dates import DateReader
from ..values.handles import impossible_handles
from .accounts import MARKS, ORIGIN, by_row_number, marked, maybe_private, usable
from .conversion import Conversion
from .users import Profiles, joined, with_platforms, without_disputed_labels

_PROFILE = {*USERS, "handle"} - {"user"}
_ACCOUNT_ROWS = pl.Schema(
    {**FOLLOWS, **ACCOUNTS, "row_number": pl.String, LINE: pl.Int64, ORIGIN: pl.Int32}
)
_MOST_LABELS_BESIDE_POSTS = 12


@dataclass
class _Source:
    """What holds from one chunk of a file to the next."""

    number: int
    header: list[str]
    layout: Layout
    dates: DateReader
    labels: list[str]

    def describe(self, chunk: Chunk) -> TableRead:
        origin, used = chunk.origin, {*self.layout.columns.values(), *self.labels}
        return TableRead(
            origin.name,
            origin.format,
            self.layout.table.value,
            len(chunk.lines),
            {} if origin.native else self.layout.columns,
            tuple(self.labels),
            () if origin.native else tuple(name for name in self.header if name not in used),
        )


class Assembly:
    def __init__(self, options: ReadOptions, setting: Setting, notes: Notes) -> None:
        self._options, self._setting, self._notes = options, setting, notes
        self._origins: list[Origin] = []
        self._sources: dict[Origin, _Source] = {}
        self._owners = Owners()
        self._listed, self._active = Profiles(), Profiles()
        self._posts = PostCollector()
        self._follows = [_ACCOUNT_ROWS.to_frame()]
        self._accounts = [_ACCOUNT_ROWS.to_frame(), MARKS.to_frame()]

    def add(self, chunk: Chunk, *, named: bool = True) -> None:
        """``named`` is false for a file that was merely found among others in a folder."""
        source = self._source(chunk)
        layout = source.layout
        conversion = Conversion(chunk, layout, self._options, self._notes)
        match layout.table:
            case Table.USERS:
                self._add_users(conversion, source)
            case Table.POSTS:
                self._add_posts(conversion, source)
            case Table.FOLLOWS:
                users = self._or_owner(conversion.user("user"), chunk)
                self._follows.append(self._account_rows(conversion, source).with_columns(users))
                self._active.add(users.unique(maintain_order=True).to_frame())
            case Table.ACCOUNTS:
                rows = self._account_rows(conversion, source)
                self._accounts.append(marked(rows, chunk, layout, named=named))
                _note_other_platforms(source.header, layout, self._notes)
        self._notes.read(source.describe(chunk))

    def finish(self) -> Corpus:
        users, aliases = joined(self._listed.collect(), self._active.collect(), self._notes)
        accounts = pl.concat(self._accounts, how="diagonal")
        follows = by_row_number(pl.concat(self._follows, how="diagonal"), accounts)
        if aliases:
            follows = follows.with_columns(pl.col("user").replace(aliases))
        users, follows, accounts = with_platforms(
            users, follows, accounts, self._options.platform, self._notes
        )
        follows = usable(follows, Table.FOLLOWS, self._origins, self._notes)
        accounts = usable(accounts, Table.ACCOUNTS, self._origins, self._notes)
        private = maybe_private(accounts, users, self._notes)
        return Corpus(
            without_disputed_labels(users, self._notes),
            self._posts.finish(users["user"], aliases, self._notes),
            follows.select(FOLLOWS.names()),
            accounts.select(ACCOUNTS.names()),
            self._notes.report(),
            private.select(ACCOUNTS.names()),
        )

    def _source(self, chunk: Chunk) -> _Source:
        header = chunk.cells.columns
        known = self._sources.get(chunk.origin)
        if known and known.header == header:
            return known
        # JSON records can bring new keys at any point, but they stay the same table.
        origin = replace(chunk.origin, table=known.layout.table) if known else chunk.origin
        layout = layout_of(replace(chunk, origin=origin), self._setting)
        dates = known.dates if known else DateReader(self._options.day_first)
        source = _Source(len(self._origins), header, layout, dates, _labels(chunk, layout))
        self._origins.append(chunk.origin)
        self._sources[chunk.origin] = source
        return source

    def _add_users(self, conversion: Conversion, source: _Source) -> None:
        chunk, users = conversion.chunk, conversion.user("user", "id", "handle")
        if not source.layout.undecided:
            self._listed.add(conversion.profiles(self._or_owner(users, chunk), source.labels))
            return
        profiles = conversion.profiles(users, source.labels)
        wrong = users.is_null()
        if chunk.origin.format == "list":
            platform = pl.col("platform").fill_null(self._options.platform or DEFAULT_PLATFORM)
            wrong |= impossible_handles(profiles.select(platform, handle="screen_name"))
        self._listed.add(profiles.filter(~wrong))
        if Table.ACCOUNTS in self._setting.either:
            self._notes.assume("A list of profiles is accounts for enrich, and users elsewhere.")
            self.add(replace(chunk, origin=replace(chunk.origin, table=Table.ACCOUNTS)))
        elif wrong.any():
            first = chunk.first(wrong, users.fill_null(""))
            self._notes.skip(
                "rows with no handle possible on their platform", first, int(wrong.sum())
            )

    def _add_posts(self, conversion: Conversion, source: _Source) -> None:
        chunk = conversion.chunk
        users = self._or_owner(conversion.user("user", "author_id", "handle"), chunk)
        posts = conversion.posts(users, source.dates)
        positions = chunk.lines if chunk.origin.format == PAN else None
        self._posts.add(posts, conversion.superseded_ids(posts["id"]), positions)
        # A column that never changes within a user describes the user.
        source.labels = [name for name in source.labels if _is_constant(chunk.cells[name], users)]
        profile = [name for ours, name in source.layout.columns.items() if ours in _PROFILE]
        cells = [chunk.cells[name].alias(f"{n}") for n, name in enumerate(profile + source.labels)]
        new = (
            pl.DataFrame([users, *cells])
            .select(pl.struct(pl.all()).is_first_distinct())
            .to_series()
        )
        authors = replace(conversion, chunk=chunk.filter(new))
        self._active.add(authors.profiles(users.filter(new), source.labels))

    def _or_owner(self, users: pl.Series, chunk: Chunk) -> pl.Series:
        if not users.has_nulls():
            return users
        self._notes.assume("Where a file names no user, its name or its folder's stands in.")
        return users.fill_null(self._owners.of(chunk.origin.path))

    def _account_rows(self, conversion: Conversion, source: _Source) -> pl.DataFrame:
        return conversion.accounts().with_columns(pl.lit(source.number, pl.Int32).alias(ORIGIN))


def _note_other_platforms(header: list[str], layout: Layout, notes: Notes) -> None:
    read = platform_of(layout.columns.get("handle", ""))
    for name in header:
        if fold(name) in PROFILE["handle"] and platform_of(name) not in (None, read):
            notes.assume(
                f"One column of handles is read at a time. Read {name!r} in another run, "
                f'with --column "handle={name}".'
            )


def _labels(chunk: Chunk, layout: Layout) -> list[str]:
    """The file's own columns that may describe its users."""
    from_a_platform = chunk.origin.native and chunk.origin.format != PAN
    if from_a_platform or layout.table not in (Table.USERS, Table.POSTS):
        return []
    used = layout.columns.values()
    names = [name for name in chunk.cells.columns if name not in used and not name.startswith("_")]
    is_an_export = layout.table is Table.POSTS and len(names) > _MOST_LABELS_BESIDE_POSTS
    return [] if is_an_export else names


def _is_constant(cells: pl.Series, users: pl.Series) -> bool:
    pairs = pl.DataFrame({"user": users, "cell": cells}).drop_nulls()
    return pairs.n_unique() == pairs["user"].n_unique()


_RUN_POSTS = 100_000


class PostCollector:
    def __init__(self) -> None:
        self._spool = Spool(pl.Schema({**POSTS, "key": pl.UInt64}))
        self._superseded = [pl.Series(dtype=pl.String)]

    def add(self, posts: pl.DataFrame, superseded: pl.Series, positions: pl.Series | None) -> None:
        """``positions`` tell apart posts that are known to differ, even if their text does not."""
        # Only a URI is trusted alone, because a column called "id" may be the author's.
        is_uri = pl.col("id").str.contains("://", literal=True).fill_null(False)
        identified = is_uri | (pl.col("id").is_not_null() & pl.col("created_at").is_not_null())
        key = pl.struct(
            "id",
            time=pl.when(~is_uri).then(pl.col("created_at").dt.epoch("s")),
            text=pl.when(~identified).then("text"),
            position=pl.lit(positions, pl.Int64),
        )
        self._spool.add(posts.with_columns(key=key.hash()))
        self._superseded.append(superseded)

    def finish(self, users: pl.Series, aliases: Mapping[str, str], notes: Notes) -> pl.LazyFrame:
        posts = self._spool.lazy()
        if aliases:
            posts = posts.with_columns(pl.col("user").replace(aliases))
        superseded = pl.concat(self._superseded).implode()
        kept = Spool(POSTS)
        for _, run in runs_of_users(posts, users, _RUN_POSTS):
            latest = run.filter(~pl.col("id").is_in(superseded).fill_null(False))
            distinct = latest.filter((pl.col("user").hash() ^ pl.col("key")).is_first_distinct())
            notes.skip("earlier versions of edited posts", count=run.height - latest.height)
            notes.skip("repeated posts", count=latest.height - distinct.height)
            kept.add(distinct.drop("key"))
        return kept.lazy()
