"""`entourage show` and `entourage serve`: looking at the store in a terminal or a browser."""

import textwrap
from collections.abc import Sequence
from typing import Annotated

import typer

from .. import api
from ..core.errors import InputError
from .options import Db, Json
from .output import cell, label, print_json, print_table, print_text, terminal_width

app = typer.Typer()


@app.command()
def show(
    handle: Annotated[
        str, typer.Argument(help="A handle, a profile's URL, an id, a Wikidata id or a full name.")
    ],
    platform: Annotated[
        str | None, typer.Option(metavar="NAME", help="Look on this platform only.")
    ] = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Explain one celebrity: each value with its evidence.

    \b
    entourage show @BarackObama
    """
    profiles = api.show(handle, platform=platform, db=db)
    if json:
        print_json(profiles)
    else:
        _print_profiles(profiles)


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. The pages ask for no password.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")] = 8000,
    db: Db = None,
) -> None:
    """Browse the store in a web browser, or over a JSON API.

    \b
    entourage serve --port 8000
    """
    try:
        from ..web.server import serve
    except ModuleNotFoundError as error:
        raise InputError(
            f'The explorer needs {error.name}. In the checkout, run: pip install ".[web]"'
        ) from None
    serve(db, host, port)


def _print_profiles(profiles: Sequence[api.Profile]) -> None:
    for position, profile in enumerate(profiles):
        if position:
            print_text()
        if profile.wikidata:
            _print_celebrity(profile)
        for account in profile.accounts:
            _print_account(account)
        for source in profile.sources:
            print_text(f"{source.label}\n  {source.url}")


def _print_celebrity(profile: api.Profile) -> None:
    about = f", {profile.description}" if profile.description else ""
    _print_prose(f"{profile.name} ({profile.wikidata}){about}")
    print_text()
    print_table(
        ("attribute", "value", "evidence"),
        (
            (fact.attribute, label(cell(fact.attribute, fact.value)), fact.evidence)
            for fact in profile.facts
        ),
    )
    print_text()
    if profile.occupations:
        _print_prose(f"Occupations: {', '.join(link.label for link in profile.occupations)}")
    for name, values in profile.properties.items():
        _print_prose(f"{name}: {'; '.join(link.label for link in values)}")


def _print_account(account: api.Account) -> None:
    details = [
        account.status.replace("_", " "),
        account.platform_id and f"id {account.platform_id}",
        account.followers is not None and f"{account.followers:,} followers",
        account.verified and "verified",
        account.checked_at and f"checked {account.checked_at:%Y-%m-%d}",
    ]
    name = account.handle or account.platform_id or "(no handle)"
    _print_prose(f"Account {account.platform}:{name}: {', '.join(filter(None, details))}")
    _print_prose(f"  {account.evidence}")
    for candidate in account.candidates:
        _print_prose(f"  - {candidate.label}: {candidate.url}")
        print_text(f"    {candidate.command}")


def _print_prose(text: str) -> None:
    """Wrapped between words, where a terminal would cut through one. A URL stays whole."""
    print_text(
        textwrap.fill(
            text,
            terminal_width(),
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )
    )
