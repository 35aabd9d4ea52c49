"""Who is calling, and where: checked before any request is made."""

import re
from importlib.metadata import version
from urllib.parse import quote, urlsplit

from ...core.errors import InputError

_CONTACT = re.compile(r"[^\s@]+@[^\s@]+\.\w+|https?://\S+\.\S+")
_WIKIMEDIA = re.compile(r"(^|\.)(wikidata|wikipedia|wikimedia)\.org\.?$")


class NoContactError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Wikimedia asks every client for its operator's contact. Give your own e-mail address "
            "or web page with --contact or ENTOURAGE_CONTACT, or work offline with --wikidata-dump."
        )


def user_agent(contact: str | None, library: str) -> str:
    """In the form that Wikimedia's policy asks for."""
    if not contact:
        raise NoContactError
    if not (_CONTACT.search(contact) and contact.isprintable()):
        raise InputError(f"--contact {contact!r} is not an e-mail address or a URL, on one line.")
    as_text = quote(contact.strip(), safe=" @:/;,+?=&#%<>")
    return f"entourage-bot/{version('entourage')} ({as_text}) {library}/{version(library)}"


def endpoint_name(url: str, option: str) -> str:
    """The URL without its query, which may hold a token."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        parts, usable = None, False
    if not (parts and usable) or "@" in parts.netloc or not re.fullmatch(r"[!-~]+", url):
        raise InputError(f"{option} must be an http or https URL, with no user name or password.")
    return parts._replace(query="", fragment="").geturl()


def is_wikimedia(url: str) -> bool:
    return bool(_WIKIMEDIA.search(urlsplit(url).hostname or ""))
