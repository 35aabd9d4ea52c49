"""Pronoun counting on real wikitext, beside mwparserfromhell: python -m benchmarks.pronouns"""

import time
from collections.abc import Callable, Sequence

import mwparserfromhell

from entourage.core.records import PronounCounts
from entourage.enrich.rules.articles import count_pronouns, pronoun_gender
from tests.support.wikitext import count_words, marked_up_articles, oracle_counts

from .harness import DATA, report

ROUNDS = 3


def peer_counts(wikitext: str) -> PronounCounts:
    """The peer at its quickest, which leaves references and captions in."""
    return count_words(mwparserfromhell.parse(wikitext).strip_code())


def pages_a_second(count: Callable[[str], PronounCounts], pages: Sequence[str]) -> float:
    start = time.process_time()
    for page in pages:
        count(page)
    return len(pages) / (time.process_time() - start)


def main() -> None:
    pages = marked_up_articles(DATA / "world" / "wikipedia.xml.bz2")
    rounds = [
        (pages_a_second(count_pronouns, pages), pages_a_second(peer_counts, pages))
        for _ in range(ROUNDS)
    ]
    ours, peer = map(max, zip(*rounds, strict=True))
    agreed = sum(
        pronoun_gender(count_pronouns(page)).value == pronoun_gender(oracle_counts(page)).value
        for page in pages
    )
    report(
        f"Pronoun counting on {len(pages)} articles, {sum(map(len, pages)) / 1e6:.1f}M characters",
        ["Entourage, pages/s", "mwparserfromhell, pages/s", "Ratio", "Same verdict"],
        [[f"{ours:.0f}", f"{peer:.1f}", f"{ours / peer:.0f}x", f"{agreed} of {len(pages)}"]],
    )


if __name__ == "__main__":
    main()
