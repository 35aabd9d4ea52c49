"""What the stages of one run share: its sources, its budget, its safeguard and its counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from ..core.attributes import Status
from ..core.errors import EnrichError, option
from ..core.records import Article, ArticleState
from ..db.store import Store
from ..db.write.properties import own_properties
from ..db.write.runs import SIZES_TOPIC, Downloads, load_budget, save_budget
from ..services.budget import Budget, Pace
from ..services.clock import Clock
from ..services.http import endpoint_name
from .options import EnrichOptions, SourceOptions
from .sources.dump_file import RDF_PARSERS, DumpFile
from .sources.protocols import WikidataSource, WikipediaSource
from .sources.statements import FactReader

INDEX_LIFETIME = timedelta(weeks=1)

_ORDINARY = 2
"""So few losses are no sign of anything, even in a small store, unless they are all that it has."""


@dataclass
class RunCounts:
    added: int = 0
    """Accounts that were new to the store."""
    not_popular: int = 0
    unlisted: int = 0
    """Followed or mentioned accounts with no count that Wikidata does not list: never stored."""
    maybe_private: int = 0
    """Accounts with no count in a list that may be of private people, which are treated alike."""
    matched: int = 0
    not_found: int = 0
    ambiguous: int = 0
    failed: int = 0
    articles_read: int = 0
    articles_unchanged: int = 0
    articles_missing: int = 0
    rederived: int = 0
    """Celebrities derived again from stored facts, after a change of rules or mapping."""
    requests: int = 0

    @property
    def checked(self) -> int:
        return self.matched + self.not_found + self.ambiguous + self.failed

    @property
    def articles(self) -> int:
        return self.articles_read + self.articles_unchanged + self.articles_missing

    def count_accounts(self, statuses: Iterable[Status]) -> None:
        for status, number in Counter(statuses).items():
            setattr(self, status, getattr(self, status) + number)

    def count_articles(self, articles: Iterable[Article]) -> None:
        for article in articles:
            if article.state is not ArticleState.READ:
                self.articles_missing += 1
            elif article.pronouns:
                self.articles_read += 1
            else:
                self.articles_unchanged += 1


@dataclass(frozen=True)
class Safeguard:
    """Tells ordinary edits from a wrong or half-loaded endpoint."""

    source: str
    max_percent: float

    def allows(self, lost: int, of: int) -> bool:
        return lost * 100 <= self.max_percent * of or not (lost > _ORDINARY or lost == of > 1)

    def check(self, lost: int, of: int, what: str) -> None:
        if not self.allows(lost, of):
            raise EnrichError(
                f"{self.source} lacks {lost:,} of {of:,} {what}, so it may be the wrong endpoint "
                "or only half loaded. None of them was changed. Check "
                f"{option('sparql_endpoint')}; if the loss is real, allow it with "
                f"{option('max_unmatch', 100)}."
            )


class StoredBudget(Budget):
    """The budget of all workers and runs on one store, which send one request at a time."""

    def __init__(self, pace: Pace, clock: Clock, store: Store) -> None:
        super().__init__(pace, clock)
        self._store = store

    @contextmanager
    def turn(self, service: str, wait: Callable[[float], None]) -> Iterator[None]:
        with self._store.exclusive("request", self.clock.pause):
            self.recent, self.not_before = load_budget(self._store)
            with super().turn(service, wait):
                try:
                    yield
                finally:
                    # The server may have counted the request at any moment up to its end.
                    self.recent[-1] = self.clock.time()
                    save_budget(self._store, service, self.recent, self.not_before.get(service, 0))


class RunContext(ExitStack):
    """Closes its sources at the end of a `with` block. Each source's libraries load on use."""

    def __init__(self, store: Store, options: EnrichOptions, clock: Clock) -> None:
        super().__init__()
        self.store, self.options, self.clock = store, options, clock
        self.counts = RunCounts()
        self.budget = StoredBudget(options.pace, clock, store)
        self.index_fresh_since = clock.started - min(INDEX_LIFETIME, options.refresh_after)
        source = options.sources.wikidata
        name = endpoint_name(source, "") if isinstance(source, str) else str(source)
        self.downloads = Downloads(store, name, self.index_fresh_since)
        kept = [] if options.drops_properties else own_properties(store)
        self.reader = FactReader(list(dict.fromkeys([*kept, *options.properties])))
        self.wikipedia = self._open_wikipedia(options.sources)
        if self.wikipedia:
            self.callback(self.wikipedia.close)
        self.wikidata = self.enter_context(closing(self._open_wikidata(options.sources)))
        self.safeguard = Safeguard(self.wikidata.name, options.max_unmatch)

    def _open_wikidata(self, sources: SourceOptions) -> WikidataSource:
        if isinstance(sources.wikidata, str):
            from .sources.graph import IDS_A_QUERY
            from .sources.live import EntityApi, LiveWikidata, remembered_size
            from .sources.query_service import QueryService

            api = sources.wikidata_api
            size_of = partial(remembered_size, self.downloads, SIZES_TOPIC, most=IDS_A_QUERY)
            return LiveWikidata(
                QueryService(sources.wikidata, sources.contact, self.budget, self.reader, size_of),
                EntityApi(api, sources.contact, self.budget, self.reader) if api else None,
                self.downloads,
                self.clock,
            )
        dump = DumpFile(sources.wikidata, self.clock)
        if dump.format in RDF_PARSERS:
            from .sources.rdf_file import RdfFile

            return RdfFile(dump, self.reader)
        from .sources.json_dump import JsonDump

        return JsonDump(dump, self.reader)

    def _open_wikipedia(self, sources: SourceOptions) -> WikipediaSource | None:
        if isinstance(sources.wikipedia, str):
            from .sources.wikipedia_api import WikipediaApi

            return WikipediaApi(sources.wikipedia, sources.contact, self.budget)
        from .sources.wikipedia_dump import WikipediaDump

        return sources.wikipedia and WikipediaDump(sources.wikipedia, self.clock)
