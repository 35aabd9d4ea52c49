"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ..api import ReadOptions, Table
from ..core.defaults import BLUESKY_API, SPARQL_ENDPOINT, STORE_FILE, STORE_VARIABLE, WIKIPEDIA_API
from ..core.errors import InputError
from ..core.platforms import DEFAULT_PLATFORM, PLATFORMS


def _inherit_db(context: typer.Context, url: str | None) -> str | None:
    """Accept --db before the command's name as well as after it."""
    return url or context.find_root().params.get("db")


Db = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="URL",
        callback=_inherit_db,
        help=f"The store: a SQLite file or a URL. Default: ${STORE_VARIABLE} or {STORE_FILE}",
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
        help="Your e-mail address or web page, sent with every request. Wikimedia requires it.",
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
BlueskyApi = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help=f"Bluesky's AppView. Default: $ENTOURAGE_BLUESKY_API or {BLUESKY_API}"
    ),
]


type Command = Callable[..., None]


def option_group(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """A decorator that replaces a command's parameter `name` with the options that `build` takes.

    Put it below ``@app.command()``. In the help, they follow the command's own.
    """
    options = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        own = inspect.signature(command, eval_str=True).parameters
        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for parameter in (*own.values(), *options.values())
            if parameter.name != name
        ]

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            group = build(**{option: arguments.pop(option) for option in options})
            command(**arguments, **{name: group})

        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=THEIRS",
        help="Name a column, such as text=Message, or turn one off, as in id=. Can be repeated.",
    ),
]
Encoding = Annotated[
    str,
    typer.Option("--encoding", metavar="NAME", help="The files' text encoding, such as cp1252."),
]


def column_names(pairs: list[str] | None) -> dict[str, str]:
    return _pairs(pairs or [], "--column text=Message")


def _read_options(
    platform: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"The platform of rows that do not tell their own: {', '.join(PLATFORMS)}. "
            f"Default: {DEFAULT_PLATFORM}",
        ),
    ] = None,
    column: Columns = None,
    encoding: Encoding = ReadOptions.encoding,
    as_table: Annotated[
        Table | None,
        typer.Option(
            "--as",
            case_sensitive=False,
            help="Read the files as this table. 'users' reads a follow list as an audience.",
        ),
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option(
            "--day-first/--month-first", help="How to read dates such as 01/02/2024, if unclear."
        ),
    ] = None,
    gender_codes: Annotated[
        str | None,
        typer.Option(
            metavar="CODE=GENDER,…", help="What coded labels mean, such as 0=male,1=female."
        ),
    ] = None,
) -> ReadOptions:
    return ReadOptions(
        platform=platform,
        columns=column_names(column),
        encoding=encoding,
        table=as_table,
        day_first=day_first,
        gender_codes=_pairs(
            gender_codes.split(",") if gender_codes else [], "--gender-codes 0=male,1=female"
        ),
    )


def _pairs(texts: list[str], example: str) -> dict[str, str]:
    pairs = {}
    for text in texts:
        left, equals, right = (part.strip() for part in text.partition("="))
        if not (left and equals):
            raise InputError(f"{text!r} is not a pair of names. Write it like {example}")
        pairs[left] = right
    return pairs


with_reading_options = option_group("reading", _read_options)
