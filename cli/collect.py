"""`entourage collect`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import api
from ..api.options import COLLECTING_PACE, Whom
from ..core import defaults
from .options import BlueskyApi, Contact, Json
from .output import print_json, print_text, progress_bar

if TYPE_CHECKING:
    from ..api.collection import Collection

app = typer.Typer()


@app.command()
def collect(
    *,
    handles: Annotated[
        list[str], typer.Argument(metavar="HANDLE", help="Handles, DIDs or links to profiles.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new or empty folder.")
    ],
    sample: Annotated[
        int, typer.Option(help="How many followers to draw for each account.")
    ] = defaults.SAMPLE,
    seed: Annotated[int, typer.Option(help="Another seed draws another sample.")] = 0,
    newest: Annotated[
        int | None,
        typer.Option(help="List only this many followers. Quicker, but no longer a fair sample."),
    ] = None,
    posts: Annotated[
        int, typer.Option(help="The most posts and reposts to read for one user.")
    ] = defaults.POSTS,
    follows: Annotated[
        int, typer.Option(help="The most follows to read for one user.")
    ] = defaults.FOLLOWS,
    whom: Annotated[
        Whom,
        typer.Option(
            "--as", case_sensitive=False, help="'users' collects the named accounts themselves."
        ),
    ] = Whom.FOLLOWERS,
    contact: Contact = None,
    bluesky_api: BlueskyApi = None,
    requests_per_minute: Annotated[
        int, typer.Option(help="For all connections together. Raise it only for your own server.")
    ] = COLLECTING_PACE.requests_per_minute,
    json: Json = False,
) -> None:
    """Collect a random sample of a Bluesky account's followers.

    Writes their profiles, follows and posts as a corpus. It is safe to interrupt: the same command
    carries on.

    \b
    entourage collect nasa.gov --output nasa --contact you@example.org
    """
    with progress_bar() as progress:
        record = api.collect(
            handles,
            output,
            whom=whom,
            sample=sample,
            seed=seed,
            newest=newest,
            posts=posts,
            follows=follows,
            contact=contact,
            bluesky_api=bluesky_api,
            pace=replace(COLLECTING_PACE, requests_per_minute=requests_per_minute),
            progress=progress,
        )
    if json:
        print_json(record)
    else:
        _print_record(record, shlex.quote(str(output)))


def _print_record(record: Collection, folder: str) -> None:
    for note in record.notes():
        print_text(note)
    print_text(f"Users: {record.users:,}")
    lines = (
        (record.posts, "Posts and reposts"),
        (record.follows, "Follows"),
        (record.accounts, "Followed accounts with a follower count"),
        (record.follows_cut, "Users of whose follows only the newest were read"),
        (record.follows_unknown, "Users whose follows are unknown"),
        (record.posts_unknown, "Users whose posts are unknown"),
    )
    for number, what in lines:
        if number:
            print_text(f"{what}: {number:,}")
    if record.users:
        print_text(f"Next: entourage enrich {folder}, then entourage audience {folder}")
