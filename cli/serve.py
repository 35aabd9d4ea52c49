"""`entourage serve`."""

from typing import Annotated

import typer

from ..core.errors import InputError
from .options import Db

app = typer.Typer()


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
