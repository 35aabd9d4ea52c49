"""`entourage correct`, `entourage forget` and `entourage copy`."""

from typing import Annotated, Any

import typer

from .. import api
from .options import Db
from .output import print_text

app = typer.Typer()

_TARGET = typer.Argument(metavar="TARGET", help="A handle, a profile's URL or a Wikidata id.")
Platform = Annotated[
    str | None, typer.Option(metavar="NAME", help="Where the handle is on several platforms.")
]


def _value(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@app.command()
def correct(
    target: Annotated[str, _TARGET],
    wikidata: Annotated[
        str | None, _value("ID", "Pin the account to this item, or 'none'.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Pin it even to an item that is no candidate.")
    ] = False,
    name: Annotated[str | None, _value("TEXT", "The name to show.")] = None,
    kind: Annotated[str | None, _value("KIND", "person, group, organisation or other.")] = None,
    gender: Annotated[str | None, _value("GENDER", "female, male, non-binary or unknown.")] = None,
    birth_year: Annotated[str | None, _value("YEAR", "A year, or unknown.")] = None,
    death_year: Annotated[str | None, _value("YEAR", "A year, or unknown.")] = None,
    famous_for: Annotated[str | None, _value("CATEGORY", "One of the 13, or unknown.")] = None,
    note: Annotated[str | None, _value("TEXT", "Why the values were set, for `show`.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Remove the corrections.")] = False,
    platform: Platform = None,
    db: Db = None,
) -> None:
    """Pin a match or override a value. It survives every refresh.

    \b
    entourage correct taylorswift13 --wikidata Q26876
    entourage correct Q26876 --famous-for Music --note "as in our codebook"
    """
    given = {
        "name": name,
        "kind": kind,
        "gender": gender,
        "birth_year": birth_year,
        "death_year": death_year,
        "famous_for": famous_for,
    }
    values: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    print_text(
        api.correct(
            target,
            wikidata=wikidata,
            force=force,
            note=note,
            undo=undo,
            platform=platform,
            db=db,
            **values,
        )
    )


@app.command()
def forget(
    target: Annotated[str | None, _TARGET] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let later runs store it again.")] = False,
    finish: Annotated[
        bool, typer.Option("--finish", help="Remove the bytes that an earlier erasure could not.")
    ] = False,
    platform: Platform = None,
    db: Db = None,
) -> None:
    """Erase an account or a person, and keep them out.

    A handle names one account, and a Wikidata id a person with all their accounts.

    \b
    entourage forget some_handle
    entourage forget Q26876
    """
    print_text(api.forget(target, platform=platform, undo=undo, finish=finish, db=db))


@app.command()
def copy(
    destination: Annotated[
        str,
        typer.Argument(
            metavar="DESTINATION", help="A new file, or the URL of an empty PostgreSQL database."
        ),
    ],
    db: Db = None,
) -> None:
    """Back the store up or move it, even while it is in use.

    \b
    entourage copy backup.db
    entourage copy postgresql://entourage@db.example.org/entourage
    """
    print_text(api.copy(destination, db=db))
