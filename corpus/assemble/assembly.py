"""Chunks from any number of files, gathered into one corpus."""

from dataclasses import dataclass, replace

import polars as pl

from ...core.errors import option
from ...core.numbering import positions
from ...core.platforms import DEFAULT_PLATFORM, PLATFORMS
from ...core.spool import Spool
from ..detect.columns import PROFILE, fold, platform_of
from ..detect.file_names import Owners
from ..detect.layout import Layout, ReadPlan, layout_of
from ..formats.pan import FORMAT as PAN
from ..io.chunks import Chunk, Origin
from ..io.runs import runs_of_users
from ..options import Table, column_option
from ..report import Notes, TableRead
from ..tables import ACCOUNTS, POSTS, USERS, Corpus
from ..values.dates import DateReader
from ..values.handles import account_numbers, impossible_handles, merged_accounts, with_handle_key
from . import accounts as listing
from .conversion import Conversion
from .follows import FollowFile, FollowPairs
from .users import UserKeys, UserRows, joined
from .withdrawals import Withdrawals

_PROFILE = {*USERS, "handle", "first_name", "last_name", "url", "fields"} - {"user"}
_PLATFORM = pl.Enum(list(PLATFORMS))
_MOST_LABELS_BESIDE_POSTS = 12
_RUN_POSTS = 100_000


@dataclass
class _OpenTable:
    """What holds from one chunk of a file to the next."""

    number: int
    header: list[str]
    layout: Layout
    dates: DateReader
    others: list[str]
    """The file's own columns, which are kept."""
    labels: list[str]
    """Those of them that describe users."""

    def describe(self, chunk: Chunk) -> TableRead:
        origin, used = chunk.origin, {*self.layout.columns.values(), *self.others}
        return TableRead(
            origin.name,
            origin.format,
            self.layout.table.value,
            len(chunk.lines),
            {} if origin.native else self.layout.columns,
            tuple(self.others),
            () if origin.native else tuple(name for name in self.header if name not in used),
        )


class Assembly:
    def __init__(self, plan: ReadPlan, notes: Notes) -> None:
        self._plan, self._options, self._notes = plan, plan.options, notes
        self._origins: list[Origin] = []
        self._sources: dict[Origin, _OpenTable] = {}
        self._owners = Owners()
        self._listed, self._authors = UserRows(), UserRows()
        self._withdrawals = Withdrawals(notes)
        self._posts = _PostCollector(self._withdrawals)
        self._follows: dict[int, FollowFile] = {}
        self._accounts = [listing.ACCOUNT_ROWS.to_frame()]

    def add(self, chunk: Chunk, *, named: bool = True) -> None:
        """``named`` is false for a file that was merely found among others in a folder."""
        if not self._withdrawals.takes(chunk):
            self._add(chunk, named=named)

    def _add(self, chunk: Chunk, *, named: bool = True) -> None:
        source = self._source(chunk)
        layout, number = source.layout, source.number
        conversion = Conversion(chunk, layout, self._options, self._notes, number, self._owners.of)
        match layout.table:
            case Table.USERS:
                self._add_users(conversion.readable(), source)
            case Table.POSTS:
                self._add_posts(conversion.readable(), source)
            case Table.FOLLOWS:
                if number not in self._follows:
                    self._follows[number] = FollowFile(conversion)
                self._follows[number].add(chunk)
            case Table.ACCOUNTS:
                self._add_accounts(conversion, named=named)
        self._notes.read(source.describe(chunk))

    def finish(self) -> Corpus:
        origins, notes, chosen = self._origins, self._notes, self._options.platform
        for chunk in self._withdrawals.standing_chunks():
            self._add(chunk)
        accounts = pl.concat(self._accounts, how="diagonal")
        pairs = FollowPairs(list(self._follows.values()))
        self._follows.clear()
        pairs.accounts = listing.by_row_number(pairs.accounts, accounts)
        pairs.tell_followers_platforms()
        listed, authors = self._withdrawals.standing_users(self._listed, self._authors)
        tables = listed.drop("_id"), authors.drop("_id"), pairs.followers
        users, keys = joined(tables, chosen, origins, notes)

        of_follows = pairs.accounts["platform"].unique()
        default = chosen or (len(of_follows) == 1 and of_follows[0]) or DEFAULT_PLATFORM
        if not chosen and (users["platform"].has_nulls() or accounts["platform"].has_nulls()):
            another = f"{option('platform')} names another."
            notes.assume(f"Assumed that the platform is {default}. {another}")
        filled = pl.col("platform").fill_null(default)
        users, accounts = users.with_columns(filled), accounts.with_columns(filled)

        rows = positions(pairs.followers.select(keys.key).to_series(), users["user"])
        pairs.tell_accounts_platforms(users["platform"][rows])
        pairs.accounts = listing.checked(pairs.accounts, origins, notes)
        accounts = listing.checked(accounts, origins, notes).filter(listing.NAMES_AN_ACCOUNT)
        accounts = merged_accounts(accounts, account_numbers(accounts))
        follows = pairs.finish(users["user"], rows, accounts, notes)
        private = listing.maybe_private(accounts, users, notes).select(ACCOUNTS.names())
        private = pl.concat([private, listing.counted_authors(authors.with_columns(filled))])
        posts = self._posts.finish(users["user"], keys, notes)
        accounts = accounts.select(ACCOUNTS.names())
        return Corpus(users, posts, None, accounts, notes.report(), private, follow_lists=follows)

    def _source(self, chunk: Chunk) -> _OpenTable:
        header = chunk.cells.columns
        known = self._sources.get(chunk.origin)
        if known and known.header == header:
            return known
        # JSON records can bring new keys at any point, but they stay the same table.
        origin = replace(chunk.origin, table=known.layout.table) if known else chunk.origin
        layout = layout_of(replace(chunk, origin=origin), self._plan)
        dates = known.dates if known else DateReader(self._options.day_first)
        is_theirs = not origin.native or origin.format == PAN
        are_kept = layout.table is Table.POSTS or (layout.table is Table.USERS and is_theirs)
        others = _other_columns(chunk, layout) if are_kept else []
        is_an_export = layout.table is Table.POSTS and len(others) > _MOST_LABELS_BESIDE_POSTS
        labels = others if is_theirs and not is_an_export else []
        source = _OpenTable(len(self._origins), header, layout, dates, others, labels)
        self._origins.append(chunk.origin)
        self._sources[chunk.origin] = source
        return source

    def _add_users(self, conversion: Conversion, source: _OpenTable) -> None:
        chunk, users = conversion.chunk, conversion.user("user", "id", "handle")
        self._withdrawals.add_labelled(chunk, users)
        profiles, wrong = conversion.profiles(users, source.labels), users.is_null()
        if not source.layout.undecided:
            self._listed.add(profiles.drop_nulls("user"))
            return
        if chunk.origin.format == "list":
            platform = pl.col("platform").fill_null(self._options.platform or DEFAULT_PLATFORM)
            handles = profiles.select(platform, handle="screen_name")
            wrong |= impossible_handles(with_handle_key(handles))
        self._listed.add(profiles.filter(~wrong))
        if Table.ACCOUNTS in self._plan.either:
            self._notes.assume("A list of profiles is accounts for enrich, and users elsewhere.")
            self.add(replace(chunk, origin=replace(chunk.origin, table=Table.ACCOUNTS)))
        elif wrong.any():
            reason = "rows with no handle possible on their platform"
            self._notes.skip(reason, chunk.first(wrong, users.fill_null("")), int(wrong.sum()))

    def _add_posts(self, conversion: Conversion, source: _OpenTable) -> None:
        users = conversion.user("user", "author_id", "handle", "link")
        conversion, users = conversion.filter(users.is_not_null()), users.drop_nulls()
        chunk = conversion.chunk
        self._withdrawals.add_labelled(chunk, users)
        posts = conversion.posts(users, source.dates)
        # A column that never changes within a user describes the user.
        source.labels = [name for name in source.labels if _is_constant(chunk.cells[name], users)]
        profile = [name for ours, name in source.layout.columns.items() if ours in _PROFILE]
        cells = [chunk.cells[name].alias(f"{n}") for n, name in enumerate(profile + source.labels)]
        cells += conversion.linked.get_columns() if "link" in source.layout.columns else []
        new = pl.DataFrame([users, *cells]).to_struct().is_first_distinct()
        some = conversion.filter(new)
        authors = some.profiles(users.filter(new), source.labels)
        self._authors.add(authors)
        platform = pl.lit(authors["platform"].first(), pl.String)
        if authors["platform"].n_unique() > 1:
            platform = pl.lit(conversion.platforms(users))
        others = (each.cast(str) for each in chunk.cells.select(source.others) if each.count())
        self._posts.add(
            posts.with_columns(*others, platform=platform.cast(_PLATFORM)),
            conversion.superseded_ids(posts["id"]),
            chunk.lines if chunk.origin.format == PAN else None,
        )

    def _add_accounts(self, conversion: Conversion, *, named: bool) -> None:
        chunk, layout = conversion.chunk, conversion.layout
        rows = replace(conversion, chunk=listing.one_account_a_row(chunk, layout)).accounts()
        of_people = layout.undecided and (not named or listing.describes_people(chunk, layout))
        self._accounts.append(rows.with_columns(_undecided=layout.undecided, _of_people=of_people))
        read = platform_of(layout.columns.get("handle", ""))
        for name in chunk.cells.columns:
            if fold(name) in PROFILE["handle"] and platform_of(name) not in (None, read):
                self._notes.assume(
                    f"One column of handles is read at a time. Read {name!r} in another run, "
                    f"with {column_option('handle', name)}."
                )


def _other_columns(chunk: Chunk, layout: Layout) -> list[str]:
    ours = (*POSTS, "platform") if layout.table is Table.POSTS else ()
    taken = {*layout.columns.values(), *ours}
    return [name for name in chunk.cells.columns if name not in taken and not name.startswith("_")]


def _is_constant(cells: pl.Series, users: pl.Series) -> bool:
    pairs = pl.DataFrame({"user": users, "cell": cells}).drop_nulls()
    return pairs.n_unique() == pairs["user"].n_unique()


class _PostCollector:
    """Posts from every file, ending up once each, in their users' order."""

    def __init__(self, withdrawals: Withdrawals) -> None:
        self._withdrawals = withdrawals
        self._spool = Spool(pl.Schema({**POSTS, "platform": _PLATFORM, "_key": pl.UInt64}))
        self._superseded = [pl.Series(dtype=pl.String)]

    def add(self, posts: pl.DataFrame, superseded: pl.Series, places: pl.Series | None) -> None:
        """``places`` tell apart posts that are known to differ, even if their text does not."""
        # Only a URI is trusted alone, because a column called "id" may be the author's.
        is_uri = pl.col("id").str.contains("://", literal=True).fill_null(False)
        identified = is_uri | (pl.col("id").is_not_null() & pl.col("created_at").is_not_null())
        key = pl.struct(
            "id",
            time=pl.when(~is_uri).then(pl.col("created_at").dt.epoch("s")),
            text=pl.when(~identified).then("text"),
            position=pl.lit(places, pl.Int64),
        )
        self._spool.add(posts.with_columns(_key=key.hash()))
        self._superseded.append(superseded)

    def finish(self, users: pl.Series, keys: UserKeys, notes: Notes) -> pl.LazyFrame:
        posts = self._spool.lazy().with_columns(keys.key).drop("platform")
        superseded = pl.concat(self._superseded).implode()
        kept = Spool(POSTS)
        for _, run in runs_of_users(posts, users, _RUN_POSTS):
            standing = run.filter(~self._withdrawals.deleted(run["id"]))
            latest = standing.filter(~pl.col("id").is_in(superseded).fill_null(False))
            distinct = latest.filter((pl.col("user").hash() ^ pl.col("_key")).is_first_distinct())
            notes.skip("earlier versions of edited posts", count=standing.height - latest.height)
            notes.skip("repeated posts", count=latest.height - distinct.height)
            kept.add(distinct.drop("_key"))
        return kept.lazy()
