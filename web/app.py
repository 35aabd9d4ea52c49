"""The application: its routes, its guards, and how failures become replies."""

import logging
from collections.abc import Awaitable, Callable, Collection
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from .. import api
from ..core.errors import ExportError, NoStoreError
from . import json_api, pages
from .pages import render

logger = logging.getLogger(__name__)

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
_LARGEST_BODY = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Whoever is forgotten must not live on in a browser's cache, or a proxy's. The icon needs
    # this too: Chrome may keep a page for Back unless something that it fetched says the same.
    "Cache-Control": "no-store",
}
_TITLES = {422: "That cannot be shown", 503: "The store is not available"}
_NO_STORE = "The store has been deleted or moved. Reload this once there is one in its place."
_UNREADABLE = (
    "The store cannot be read: it is deleted or damaged, or its database is down. The server's log "
    "says which. Reload this once it is back."
)


def create_app(db: str | None, hosts: Collection[str] | None = LOOPBACK_NAMES) -> FastAPI:
    """The explorer on the store at `db`. It answers only to the names in `hosts`; None means any.

    Without that check, any web site could read the store by pointing its own name at 127.0.0.1.
    """
    app = FastAPI(
        title="Entourage",
        description="Read-only. An error is JSON too, with its cause under “detail”.",
        version=version("entourage"),
        docs_url=None,
        redoc_url=None,
    )
    app.state.db = db
    app.include_router(pages.router)
    app.include_router(json_api.router)
    app.mount("/static", StaticFiles(packages=[("entourage.web", "static")]))
    for kind in (
        HTTPException,
        RequestValidationError,
        api.InputError,
        ExportError,
        api.StoreError,
    ):
        app.add_exception_handler(kind, _answer_failure)

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = _refusal(request, hosts) or await answer(request)
        response.headers.update(_HEADERS)
        return response

    return app


def _refusal(request: Request, hosts: Collection[str] | None) -> Response | None:
    host = request.headers.get("host", "").lower()
    if hosts is not None and host not in hosts and host.rpartition(":")[0] not in hosts:
        return _problem(request, 400, f"This server answers only to {', '.join(hosts)}.")
    if "transfer-encoding" in request.headers:
        return _problem(request, 411, "Send the body with a Content-Length.")
    if int(request.headers.get("content-length", 0)) > _LARGEST_BODY:
        return _problem(request, 413, "The body is over 1 MB. Send smaller batches.")
    return None


def _answer_failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = _problem(request, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, RequestValidationError):
        causes = (f"{each['loc'][-1]}: {each['msg']}." for each in error.errors()[:5])
        return _problem(request, 422, " ".join(causes))
    if isinstance(error, api.StoreError | NoStoreError):
        # Where the store lives is for whoever runs the server, not for its visitors.
        logger.error(error)
        return _problem(request, 503, _NO_STORE if isinstance(error, NoStoreError) else _UNREADABLE)
    return _problem(request, 422, str(error))


def _problem(request: Request, status: int, detail: str) -> Response:
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": detail}, status)
    title = _TITLES.get(status) or HTTPStatus(status).phrase.capitalize()
    return render(request, "problem.html", status, status=status, title=title, detail=detail)
