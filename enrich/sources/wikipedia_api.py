"""Wikipedia's Action API, through requests."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import orjson
import requests
import urllib3

from ...core.records import Article, OwedArticle
from .faults import Fault, Refused, Reply, Throttled, TooMuch, raise_for_status, read_by, unreadable
from .operator import endpoint_name, user_agent
from .pages import ELSEWHERE, MISSING, Destination, counted, is_about, unchanged
from .service import Service
from .traffic import Traffic

Json = dict[str, Any]

_TITLES_A_REQUEST = 50
_MAX_LAG_SECONDS = 5
_COMMON = {"action": "query", "format": "json", "formatversion": "2"}
_ASKS_FOR_A_PAUSE = ("maxlag", "ratelimited", "readonly")
_REFUSALS = ("readapidenied", "permissiondenied", "blocked")
_ADVICE = (
    "Unread articles are owed to the next run. "
    "The address is set by --wikipedia-api or ENTOURAGE_WIKIPEDIA_API."
)


class WikipediaApi:
    def __init__(self, url: str, contact: str | None, traffic: Traffic) -> None:
        self.name = endpoint_name(url, "--wikipedia-api")
        self._url, self._contact = url, contact
        self._service = Service(self.name, _ADVICE, traffic)
        self._session = requests.Session()

    def read(self, owed: Sequence[OwedArticle]) -> Iterator[dict[OwedArticle, Article]]:
        yield from self._read([each for each in owed if each.revision is None], text=True)
        changed = []
        for articles in self._read(
            [each for each in owed if each.revision is not None], text=False
        ):
            moved_on = [
                each for each, now in articles.items() if now.revision not in (None, each.revision)
            ]
            changed += moved_on
            yield {each: now for each, now in articles.items() if each not in moved_on}
            if len(changed) >= _TITLES_A_REQUEST:
                yield from self._read(changed[:_TITLES_A_REQUEST], text=True)
                del changed[:_TITLES_A_REQUEST]
        yield from self._read(changed, text=True)

    def check(self) -> None:
        self._service.call(self._probe)

    def close(self) -> None:
        self._session.close()

    def _read(
        self, owed: Sequence[OwedArticle], *, text: bool
    ) -> Iterator[dict[OwedArticle, Article]]:
        """Past 12 MiB a reply leaves some pages' text out, so those are asked for again."""
        while owed:
            left_out = []
            for batch, articles in self._service.in_batches(
                partial(self._articles, text=text), owed, _TITLES_A_REQUEST, self._probe
            ):
                if not isinstance(articles, str):
                    left_out += [each for each in batch if each not in articles]
                    yield articles
            owed = left_out

    def _articles(
        self, batch: Sequence[OwedArticle], timeout: float, *, text: bool
    ) -> dict[OwedArticle, Article]:
        parameters = {
            "prop": "revisions|pageprops",
            "ppprop": "wikibase_item",
            "rvprop": "ids|content" if text else "ids",
            "rvslots": "main",
            "redirects": "1",
            "titles": "|".join(each.title for each in batch),
        }
        query = self._query(parameters, timeout)
        try:
            titles = _Titles(query)
            articles = {each: found for each in batch if (found := titles.article(each, text=text))}
        except (KeyError, TypeError, IndexError) as error:
            raise TooMuch(f"the reply lacks {error}") from None
        if not articles:
            raise TooMuch("the reply lacks the pages asked for")
        return articles

    def _probe(self, timeout: float) -> Json:
        return self._query({"meta": "siteinfo"}, timeout)

    def _query(self, parameters: Mapping[str, str], timeout: float) -> Json:
        reply = self._post({**_COMMON, "maxlag": str(_MAX_LAG_SECONDS), **parameters}, timeout)
        raise_for_status(reply)
        try:
            document = orjson.loads(reply.body)
            if "error" not in document:
                return document["query"]
            code = document["error"]["code"]
        except (ValueError, KeyError, TypeError):
            raise unreadable(reply) from None
        cause = f"{code}: {document['error'].get('info')}"
        if code in _REFUSALS:
            raise Refused(cause)
        raise (Throttled if code in _ASKS_FOR_A_PAUSE else TooMuch)(cause, reply)

    def _post(self, form: Mapping[str, str], timeout: float) -> Reply:
        # Fifty titles can overflow a URL. The promise lets a read-only replica answer the POST.
        headers = {
            "User-Agent": user_agent(self._contact, "requests"),
            "Promise-Non-Write-API-Action": "true",
        }
        deadline = time.monotonic() + timeout
        try:
            with self._session.post(
                self._url,
                form,
                headers=headers,
                timeout=timeout,
                allow_redirects=False,
                stream=True,
            ) as response:
                body = read_by(deadline, partial(response.raw.read1, decode_content=True))
        except (requests.ReadTimeout, urllib3.exceptions.HTTPError):
            raise TooMuch("the reply broke off") from None
        except requests.RequestException as error:
            # Its own message repeats the URL, query and all.
            raise Fault(f"no connection: {type(error).__name__}") from None
        lowered = {name.lower(): value for name, value in response.headers.items()}
        return Reply(response.status_code, lowered, body)


class _Titles:
    """Follows a title through a reply: normalised, then redirected, then to its page."""

    def __init__(self, query: Json) -> None:
        self._normalised = {each["from"]: each["to"] for each in query.get("normalized", ())}
        self._redirects = {each["from"]: each for each in query.get("redirects", ())}
        self._pages = {page["title"]: page for page in query.get("pages", ())}
        self._on_other_wikis = {each["title"] for each in query.get("interwiki", ())}

    def article(self, owed: OwedArticle, *, text: bool) -> Article | None:
        """None if the reply does not say."""
        asked = title = self._normalised.get(owed.title, owed.title)
        in_section, seen = False, set()
        while title in self._redirects:
            if title in seen:
                return MISSING
            seen.add(title)
            in_section |= "tofragment" in self._redirects[title]
            title = self._redirects[title]["to"]
        page = self._pages.get(title)
        if page is None:
            return MISSING if title in self._on_other_wikis else None
        if page.get("missing") or page.get("invalid") or page.get("special"):
            return MISSING
        own_item = page.get("pageprops", {}).get("wikibase_item")
        if not is_about(owed, Destination(title, title != asked, in_section, own_item)):
            return ELSEWHERE
        if "revisions" not in page:
            return None
        revision = page["revisions"][0]
        if text:
            return counted(revision["revid"], revision["slots"]["main"]["content"])
        return unchanged(owed)._replace(revision=revision["revid"])
