"""Options that several commands share."""

from typing import Annotated

import typer

from ..db.location import DEFAULT_URL, VARIABLE


def _inherit_db(context: typer.Context, url: str | None) -> str | None:
    """Accept --db before the command's name as well as after it."""
    return url or context.find_root().params.get("db")


Db = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="URL",
        callback=_inherit_db,
        help=f"The store: a SQLite file or a database URL. Default: ${VARIABLE} or {DEFAULT_URL}",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
MinFollowers = Annotated[
    int, typer.Option(min=0, help="An account with more followers than this is popular.")
]
