"""Listening on a port."""

import logging
import socket
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from .. import api
from ..core.errors import naming_flags, option
from .app import LOOPBACK_NAMES, create_app

logger = logging.getLogger(__name__)


def serve(db: str | None = None, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Serve the explorer until interrupted, and print its address once it listens."""
    with api.Store(db) as store:
        location = store.location
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        name = f"[{host}]" if ":" in host else host.lower() or address
        is_private = ip_address(address).is_loopback
        if not is_private:
            logger.warning(f"Anyone who can reach {name} can read the store: there is no password.")
        app = create_app(db, sorted({*LOOPBACK_NAMES, name}) if is_private else None)
        logger.info(f"Serving {location}. Stop with Ctrl+C.")
        print(f"http://{name}:{port}/", flush=True)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False))
        # A page's parameters are named as the keywords are, whoever started the server.
        with naming_flags(False), suppress(KeyboardInterrupt):
            server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise api.InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            f"Try another {option('port')} or {option('host')}."
        ) from None
