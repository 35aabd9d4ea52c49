"""Results to standard output; logs and progress to standard error."""

import logging
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import orjson

from ..core.attributes import UNKNOWN

if TYPE_CHECKING:
    from rich.table import Table

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Names come from strangers, and an escape sequence in one would drive the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def print_text(text: str = "") -> None:
    print(printable(text))


def print_json(value: object) -> None:
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    print(orjson.dumps(value, option=options).decode())


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None
) -> None:
    """None prints as a blank, and columns of numbers are right-aligned."""
    from rich.console import Console

    if title:
        print_text(title)
    # Without a terminal there is no width to fit, and a wrapped cell would defeat grep.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as drawn:
        console.print(_table(columns, list(rows)))
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _table(columns: Sequence[str], rows: list[Sequence[object]]) -> Table:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(columns):
        cells = [str(row[position]) for row in rows if row[position] not in (None, "")]
        numeric = all(re.fullmatch(r"[-+<]?[\d.,]+%?", cell) for cell in cells)
        table.add_column(
            Text(printable(name)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    return table


def terminal_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def label(value: object) -> str:
    return UNKNOWN if value is None else str(value)


def cell(column: str, value: object) -> object:
    return f"{value:,}" if column == "followers" and value is not None else value


class _StandardError(logging.Handler):
    """Looks the stream up on each record, because a progress bar swaps it while it draws."""

    def emit(self, record: logging.LogRecord) -> None:
        line = printable(record.getMessage())
        if not sys.stderr.isatty():
            moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
            line = f"{moment} {record.levelname} {line}"
        elif record.levelno >= logging.WARNING:
            line = f"{record.levelname.capitalize()}: {line}"
        print(line, file=sys.stderr)


def start_logging(*, quiet: bool) -> None:
    logger = logging.getLogger("entourage")
    logger.handlers = [_StandardError()]
    logger.setLevel(logging.WARNING if quiet else logging.INFO)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """None without a terminal, where the log reports progress instead."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, SpinnerColumn, TaskID

    columns = (SpinnerColumn(), *Progress.get_default_columns())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bars:
        tasks: dict[str, TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(escape(stage))
            bars.update(tasks[stage], completed=done, total=total)

        yield show
