"""Articles from Wikipedia's Action API."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...core.records import Article, ArticleState, OwedArticle
from ...services.budget import Budget
from ...services.http import TooLarge
from ...services.service import BatchSize
from ..rules.articles import ELSEWHERE, MISSING, Destination, counted, is_about
from .wikimedia import ACTION_API_BATCH, ActionApi, Json, advice


class WikipediaApi(ActionApi):
    def __init__(self, url: str, contact: str | None, budget: Budget) -> None:
        when_down = "The next run reads the articles that are left."
        super().__init__(url, contact, budget, advice("wikipedia_api", when_down))
        self._size = BatchSize(ACTION_API_BATCH)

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
            if len(changed) >= ACTION_API_BATCH:
                yield from self._read(changed[:ACTION_API_BATCH], text=True)
                del changed[:ACTION_API_BATCH]
        yield from self._read(changed, text=True)

    def probe(self, timeout: float) -> object:
        return self.ask({"action": "query", "meta": "siteinfo"}, timeout)

    def _read(
        self, owed: Sequence[OwedArticle], *, text: bool
    ) -> Iterator[dict[OwedArticle, Article]]:
        """Past 12 MiB a reply leaves some pages' text out, so those are asked for again."""
        while owed:
            left_out = []
            for batch, articles in self.service.in_batches(
                partial(self._articles, text=text), owed, self._size, self.probe
            ):
                if not isinstance(articles, str):
                    left_out += [each for each in batch if each not in articles]
                    yield articles
            owed = left_out

    def _articles(
        self, batch: Sequence[OwedArticle], timeout: float, *, text: bool
    ) -> dict[OwedArticle, Article]:
        parameters = {
            "action": "query",
            "prop": "revisions|pageprops",
            "ppprop": "wikibase_item|disambiguation",
            "rvprop": "ids|content" if text else "ids",
            "rvslots": "main",
            "redirects": "1",
            "titles": "|".join(each.title for each in batch),
        }
        document = self.ask(parameters, timeout)
        try:
            titles = _Titles(document["query"])
            articles = {each: found for each in batch if (found := titles.article(each, text=text))}
        except (KeyError, TypeError, IndexError) as error:
            raise TooLarge(f"the reply lacks {error}") from None
        if not articles:
            raise TooLarge("the reply lacks the pages asked for")
        return articles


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
        properties = page.get("pageprops", {})
        destination = Destination(
            title, title != asked, in_section, properties.get("wikibase_item")
        )
        if "disambiguation" in properties or not is_about(owed, destination):
            return ELSEWHERE
        if "revisions" not in page:
            return None
        revision = page["revisions"][0]
        if text:
            return counted(revision["revid"], revision["slots"]["main"]["content"])
        return Article(ArticleState.READ, revision["revid"])
