"""Self-contained HTML reports, and the templates and formats that the explorer shares with them."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..core.errors import ExportError
from . import charts
from .atomic import atomic_path, check_writable


def check_report_path(path: str | os.PathLike[str]) -> None:
    """Fail now, before a long run, where `write_report` would fail at its end."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ExportError(f"A report is a web page, so end the name {path} in .html.")
    check_writable(path)


def render(kind: str, result: Mapping[str, Any]) -> str:
    """`kind` is "audience", "comparison" or "evaluation"."""
    styles = style_sheet("base") + style_sheet("report")
    template = environment().get_template(f"{kind}.html")
    return template.render(
        result,
        result=result,
        charts=charts,
        styles=styles,
        styles_digest=b64encode(sha256(styles.encode()).digest()).decode(),
        version=version("entourage"),
        now=datetime.now(UTC),
    )


def write_report(page: str, path: str | os.PathLike[str]) -> None:
    check_report_path(path)
    with atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8")


def framed(page: str) -> str:
    """For a notebook, whose own styles and the page's must not meet."""
    frame = Markup('<iframe title="Entourage report" sandbox style="{}" srcdoc="{}"></iframe>')
    return str(frame.format("width: 100%; height: 48rem; border: 0", page))


def environment(*packages: str) -> Environment:
    """Escapes everything. Templates come from these packages' `templates` folders, then ours."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "entourage.export")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = day, number, percent, points, prose, sentence, users, words
    templates.filters |= {each.__name__: each for each in formats}
    return templates


def style_sheet(name: str) -> str:
    return (files("entourage.export") / f"static/{name}.css").read_text(encoding="utf-8")


def day(moment: datetime | None) -> str:
    return f"{moment.day} {moment:%B %Y}" if moment else ""


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,}"


def percent(share: float | None, digits: int = 1) -> str:
    return "" if share is None else f"{share:.{digits}%}"


def points(difference: float) -> str:
    return f"{100 * difference:+.1f}".replace("-", "\N{MINUS SIGN}")


def users(count: int) -> str:
    return "1 user" if count == 1 else f"{count:,} users"


def prose(message: str) -> Markup:
    """A message with its code marked up: what is in backticks, and any --option."""
    parts = re.split(r"(`[^`]+`|(?<!\S)--[a-z][a-z-]*)", message)
    return Markup().join(
        Markup("<code>{}</code>").format(part.strip("`")) if place % 2 else part
        for place, part in enumerate(parts)
    )


def sentence(text: object) -> str:
    """With a capital first, and the rest untouched."""
    return str(text)[:1].upper() + str(text)[1:]


def words(name: object) -> str:
    """A column's or a value's name, as a heading."""
    return sentence(name).replace("_", " ")
