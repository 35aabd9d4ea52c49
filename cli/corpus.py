"""`entourage inspect`."""

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from .. import api
from ..api import ReadOptions
from ..core.platforms import MIN_FOLLOWERS
from .options import Db, Json, MinFollowers, with_reading_options
from .output import print_json, print_text

if TYPE_CHECKING:
    from ..api.corpus import Inspection, TableRead

app = typer.Typer()
_MOST_SHOWN = 12


@app.command()
@with_reading_options
def inspect(
    *,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders or zips; - is standard input."),
    ],
    db: Db = None,
    min_followers: MinFollowers = MIN_FOLLOWERS,
    json: Json = False,
    reading: ReadOptions,
) -> None:
    """Show what is understood of your files, before a long run.

    \b
    entourage inspect tweets.jsonl labels.csv
    """
    # What the reader would log is part of the result here.
    logger = logging.getLogger("entourage.corpus")
    logger.setLevel(logging.ERROR)
    try:
        found = api.inspect(paths, reading=reading, db=db, min_followers=min_followers)
    finally:
        logger.setLevel(logging.NOTSET)
    if json:
        print_json(found)
        return
    for table in found.tables[:_MOST_SHOWN]:
        print_text("\n".join(_describe(table)))
    if len(found.tables) > _MOST_SHOWN:
        print_text(f"… and {len(found.tables) - _MOST_SHOWN:,} more, which --json lists")
    print_text()
    for name, value in _facts(found):
        print_text(f"{name:<18}{value}")


def _describe(table: TableRead) -> Iterator[str]:
    rows = "1 row" if table.rows == 1 else f"{table.rows:,} rows"
    yield f"{table.file}: {table.format}, {rows} of {table.table}"
    pairs = [
        ours if ours == theirs else f"{ours}={theirs}" for ours, theirs in table.columns.items()
    ]
    for title, names in (
        ("columns", pairs),
        ("also kept", table.labels),
        ("not used", table.unused_columns),
    ):
        if names:
            yield f"  {title}: {', '.join(names) if names is pairs else _some(names)}"


def _facts(found: Inspection) -> Iterator[tuple[str, str]]:
    yield "Platform", ", ".join(found.platforms)
    yield "Users", f"{found.users:,}"
    reposts = f" ({found.reposts:,} reposted)" if found.reposts else ""
    dates = (
        f", {found.first_post:%Y-%m-%d} to {found.last_post:%Y-%m-%d}" if found.last_post else ""
    )
    yield "Posts", f"{found.posts:,}{reposts}{dates}"
    yield "Follows", f"{found.follows:,}{_of(found.users_with_follows, found.users)}"
    if found.users_with_stand_ins:
        yield "", f"mentions and reposts stand in{_of(found.users_with_stand_ins, found.users)}"
    yield "Popular accounts", f"{found.popular_accounts:,} of {found.accounts:,}"
    if found.accounts_without_a_count:
        yield (
            "",
            f"{found.accounts_without_a_count:,} with no count: popular if Wikidata lists them",
        )
    if matches := found.matched_follows:
        none = (
            f"; none{_of(matches.users_with_none, found.users)}" if matches.users_with_none else ""
        )
        yield "Matched follows", f"median {matches.median:g} a user, mean {matches.mean:.1f}{none}"
    elif found.follows or found.users_with_stand_ins:
        yield "Matched follows", "no store yet: run entourage enrich on these files"
    labels = [f"{gender} {users:,}" for gender, users in found.labels.items()]
    if labels and (unlabelled := found.users - sum(found.labels.values())):
        labels.append(f"unlabelled {unlabelled:,}")
    yield "Labels", _some(labels) or "none"
    for title, lines in (("Skipped", found.skipped or ["nothing"]), ("Notes", found.assumed)):
        for position, line in enumerate(lines):
            yield "" if position else title, str(line)


def _of(some: int, users: int) -> str:
    return f" for {some:,} of {users:,} users" if some and users > 1 else ""


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_SHOWN
    return ", ".join(names[:_MOST_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
