"""The `entourage` command: its subcommands, and how failures become exit statuses."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from ..core.errors import (
    EnrichError,
    ExportError,
    InputError,
    ServiceError,
    StoreError,
    naming_flags,
)
from ..export.atomic import cleaning_up_on_sigterm
from . import audience, celebrities, classify, collect, corpus, demo, edit, enrich, explore
from .options import Db
from .output import printable, start_logging

app = typer.Typer(
    name="entourage",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (demo, collect, corpus, enrich, celebrities, explore, edit, classify, audience):
    app.add_typer(module.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"entourage {version('entourage')}")
        raise typer.Exit


@app.callback()
def entourage(
    db: Db = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Log only warnings.")] = False,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Resolve popular accounts against Wikidata and Wikipedia, and estimate who follows them.

    Start with: entourage demo
    """
    start_logging(quiet=quiet)


def main() -> None:
    # The commands make millions of short-lived rows and few cycles, so collect less often.
    gc.set_threshold(50_000)
    # Nor is it worth searching the libraries' objects for cycles as the process ends.
    atexit.register(gc.freeze)
    # No matrix here is large enough for these threads to do more than spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Cron and Windows pipes default to encodings that cannot hold most names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with naming_flags(), cleaning_up_on_sigterm():
            app()
    except (InputError, ExportError) as error:
        _fail(error, status=2)
    except (StoreError, EnrichError, ServiceError, OSError) as error:
        _fail(error, status=1)


def _fail(error: Exception, *, status: int) -> NoReturn:
    print(f"Error: {printable(str(error))}", file=sys.stderr)
    sys.exit(status)
