"""Reading the articles that are owed, and deriving their subjects again."""

from ..core.records import ArticleState
from ..db.write.facts import owed_articles, save_articles
from .derivation import Derivation
from .job import Job
from .sources.protocols import WikipediaSource


def read_articles(job: Job, wikipedia: WikipediaSource, derivation: Derivation) -> None:
    # One worker is enough: all of them together may send only one request at a time.
    with job.store.exclusive("articles", job.clock.pause):
        owed, done = owed_articles(job.store, wikipedia.name, job.limit), 0
        for articles in wikipedia.read(owed):
            changed = [
                each.item
                for each, found in articles.items()
                if found.pronouns or found.state is ArticleState.ELSEWHERE
            ]
            with job.store.write() as connection:
                save_articles(connection, articles, wikipedia.name)
                derivation.refresh(connection, changed)
            job.tally.count_articles(articles.values())
            done += len(articles)
            job.clock.tick("Reading articles", done, len(owed))
