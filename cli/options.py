"""Options that several commands share."""

from typing import Annotated

import typer

from ..db.location import DEFAULT_URL, VARIABLE
from ..enrich.settings import SPARQL_ENDPOINT, WIKIPEDIA_API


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
Contact = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        envvar="ENTOURAGE_CONTACT",
        help="Your e-mail address or web page, which Wikimedia asks of every client.",
    ),
]
# The API reads these two variables itself, since an offline run must ignore them.
SparqlEndpoint = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help=f"The query service. Default: $ENTOURAGE_SPARQL_ENDPOINT or {SPARQL_ENDPOINT}",
    ),
]
WikipediaApi = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help=f"Wikipedia's API. Default: $ENTOURAGE_WIKIPEDIA_API or {WIKIPEDIA_API}"
    ),
]
