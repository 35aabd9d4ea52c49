"""Self-contained HTML reports, from results as plain data."""

import os
from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from ..core.errors import ExportError
from . import charts
from .atomic import atomic_path, check_writable
from .pages import environment, style_sheet


def check_report_path(path: str | os.PathLike[str]) -> None:
    """Fail now, before a long run, where `write_report` would fail at its end."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ExportError(f"A report is a web page, so end the name {path} in .html.")
    check_writable(path)


def write_report(
    kind: Literal["evaluation", "audience"], result: Mapping[str, Any], path: str | os.PathLike[str]
) -> None:
    check_report_path(path)
    styles = style_sheet("base") + style_sheet("report")
    template = environment().get_template(f"{kind}.html")
    page = template.render(
        result,
        charts=charts,
        styles=styles,
        styles_digest=b64encode(sha256(styles.encode()).digest()).decode(),
        version=version("entourage"),
        now=datetime.now(UTC),
    )
    with atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8")
