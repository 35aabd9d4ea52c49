"""The options for reading files, declared once for every command that takes a corpus."""

from typing import Annotated

import typer

from ..corpus.errors import InputError
from ..corpus.options import ReadOptions, Table
from ..corpus.platforms import DEFAULT_PLATFORM, PLATFORMS
from .option_groups import option_group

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
