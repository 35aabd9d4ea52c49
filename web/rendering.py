"""Templates into responses."""

from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse

from .. import api
from ..export.pages import environment

_TEMPLATES = environment("entourage.web")


def render(request: Request, template: str, status_code: int = 200, **values: Any) -> HTMLResponse:
    text = _TEMPLATES.get_template(template).render(
        here=request.scope["path"], item_url=api.item_url, **values
    )
    return HTMLResponse(text, status_code)
