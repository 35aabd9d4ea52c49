"""What Wikimedia asks of every client, and the Action API that all its wikis share."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import orjson

from ...core.errors import InputError, option
from ...services.budget import Budget
from ...services.http import (
    Fault,
    Refused,
    Throttled,
    TooLarge,
    agent_header,
    endpoint_name,
    exchange,
    raise_for_status,
    unreadable,
)
from ...services.service import Service

Json = dict[str, Any]

ACTION_API_BATCH = 50
"""The most titles or ids that a request may name."""

_WIKIMEDIA = re.compile(r"(^|\.)(wikidata|wikipedia|wikimedia)\.org\.?$")
_ABOUT_THE_AGENT = re.compile(r"user.?agent|\bUA\b", re.IGNORECASE)
_ABOUT_A_BAN = re.compile(r"\bban(ned)?\b|too many|rate.?limit|throttl", re.IGNORECASE)
_COMMON = {"format": "json", "formatversion": "2", "maxlag": "5"}
_SLOW_REPLY_SECONDS = 1
_ASKS_FOR_A_PAUSE = ("maxlag", "ratelimited", "readonly")
_REFUSALS = ("readapidenied", "permissiondenied", "blocked")


def user_agent(contact: str | None, library: str) -> str:
    """Wikimedia's policy makes the contact a must."""
    if not contact:
        raise InputError(
            "Wikimedia asks every client for its operator's contact. Give your own e-mail address "
            f"or web page with {option('contact')} or ENTOURAGE_CONTACT, or work offline with "
            f"{option('wikidata_dump')}."
        )
    return agent_header(contact, library)


def is_wikimedia(url: str) -> bool:
    return bool(_WIKIMEDIA.search(urlsplit(url).hostname or ""))


def advice(keyword: str, when_down: str) -> Callable[[Fault], str]:
    """What to tell the operator of the service whose address the option `keyword` sets."""

    def after(fault: Fault) -> str:
        said = fault.reply.text if fault.reply else ""
        address = f"Its address is set by {option(keyword)} or ENTOURAGE_{keyword.upper()}."
        if isinstance(fault, Throttled):
            return f"It is overloaded, or is limiting this client. {when_down} {address}"
        if not isinstance(fault, Refused):
            return f"{when_down} {address}"
        if _ABOUT_A_BAN.search(said):
            return (
                "Wikimedia bans a client for 24 hours for ignoring its limits. Check for other "
                "clients at this address before the next run."
            )
        if _ABOUT_THE_AGENT.search(said):
            return f"It objects to the User-Agent, so check that {option('contact')} is your own."
        return f"The service, or a proxy on the way, does not admit this client. {address}"

    return after


class ActionApi:
    def __init__(
        self, url: str, contact: str | None, budget: Budget, advice: Callable[[Fault], str]
    ) -> None:
        import requests

        self.name = endpoint_name(url, "The API's address")
        self.service = Service(self.name, budget, advice, slow_reply=_SLOW_REPLY_SECONDS)
        self._url, self._contact, self._session = url, contact, requests.Session()

    def close(self) -> None:
        self._session.close()

    def ask(self, form: Mapping[str, str], timeout: float) -> dict[str, Any]:
        """The reply's JSON. An error in it, which comes with status 200, is raised as a fault."""
        # Fifty titles can overflow a URL. The promise lets a read-only replica answer the POST.
        headers = {
            "User-Agent": user_agent(self._contact, "requests"),
            "Promise-Non-Write-API-Action": "true",
        }
        reply = exchange(
            self._session, "POST", self._url, timeout, data={**_COMMON, **form}, headers=headers
        )
        raise_for_status(reply)
        try:
            document = orjson.loads(reply.body)
            if "query" in document or "entities" in document:
                return document
            code = document["error"]["code"]
        except ValueError, KeyError, TypeError:
            raise unreadable(reply) from None
        kind = (
            Refused if code in _REFUSALS else Throttled if code in _ASKS_FOR_A_PAUSE else TooLarge
        )
        raise kind(f"{code}: {document['error'].get('info')}", reply)
