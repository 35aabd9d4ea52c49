"""`entourage enrich`, `status` and `doctor`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import api
from ..api.options import Pace, ReadOptions
from ..core import defaults
from ..core.platforms import MIN_FOLLOWERS
from .options import (
    BlueskyApi,
    Contact,
    Db,
    Json,
    MinFollowers,
    SparqlEndpoint,
    WikipediaApi,
    with_reading_options,
)
from .output import print_json, print_table, print_text, progress_bar

if TYPE_CHECKING:
    from ..api.enrichment import RunSummary

app = typer.Typer()

WikidataApi = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Wikidata's entity API, for facts that the query service will not give. Default: "
        f"$ENTOURAGE_WIKIDATA_API, or {defaults.WIKIDATA_API} with the default query service",
    ),
]


@app.command()
@with_reading_options
def enrich(
    *,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Account lists or corpora; - is standard input."),
    ] = None,
    db: Db = None,
    contact: Contact = None,
    sparql_endpoint: SparqlEndpoint = None,
    wikidata_api: WikidataApi = None,
    wikipedia_api: WikipediaApi = None,
    wikidata_dump: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Work offline: Wikidata as .json, .nt or .ttl, or packed."
        ),
    ] = None,
    wikipedia_dump: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="English Wikipedia's XML dump: a file or a folder."),
    ] = None,
    no_wikipedia: Annotated[
        bool, typer.Option("--no-wikipedia", help="Leave the articles to a later run.")
    ] = False,
    min_followers: MinFollowers = MIN_FOLLOWERS,
    all_wikidata: Annotated[
        bool,
        typer.Option(
            "--all-wikidata", help="Add every account that Wikidata lists for --platform a,b,…"
        ),
    ] = False,
    refresh_after: Annotated[
        str, typer.Option(metavar="TIME", help="Recheck each account once in this time; 0 is now.")
    ] = defaults.REFRESH_AFTER,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many accounts, and as many articles.")
    ] = None,
    max_time: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop after this time, such as 90s or 50m.")
    ] = None,
    categories: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Your own famous-for mapping, which the store keeps; "
            f"'{defaults.SHIPPED_CATEGORIES}' restores the shipped one.",
        ),
    ] = None,
    properties: Annotated[
        list[str] | None,
        typer.Option(
            "--property",
            metavar="ID,…",
            help="Also keep these properties, such as P69, in the facts view from now on; "
            "'none' drops those kept so far.",
        ),
    ] = None,
    max_unmatch: Annotated[
        float,
        typer.Option(
            min=0, max=100, metavar="PERCENT", help="Stop if a refresh would unmatch more."
        ),
    ] = defaults.MAX_UNMATCH_PERCENT,
    requests_per_minute: Annotated[
        int,
        typer.Option(min=1, help="For all workers together. Raise it only for your own servers."),
    ] = defaults.REQUESTS_PER_MINUTE,
    json: Json = False,
    reading: ReadOptions,
) -> None:
    """Find out who popular accounts are, and store it.

    Queues the popular accounts in PATH, then processes all that is pending or stale. It is safe to
    interrupt, to overlap and to schedule.

    \b
    entourage enrich accounts.csv --contact you@example.org
    entourage enrich accounts.csv --wikidata-dump latest-all.json.gz
    """
    is_live = not wikidata_dump or wikipedia_api
    may_fetch = paths or all_wikidata or properties or not categories
    if is_live and may_fetch and not contact and sys.stdin.isatty():
        contact = typer.prompt("Your e-mail address or web page, for Wikimedia", err=True)
    with progress_bar() as progress:
        summary = api.enrich(
            paths or None,
            db=db,
            reading=reading,
            contact=contact,
            sparql_endpoint=sparql_endpoint,
            wikidata_api=wikidata_api,
            wikipedia_api=wikipedia_api,
            wikidata_dump=wikidata_dump,
            wikipedia_dump=wikipedia_dump,
            wikipedia=not no_wikipedia,
            min_followers=min_followers,
            all_wikidata=all_wikidata,
            refresh_after=refresh_after,
            limit=limit,
            max_time=max_time,
            categories=categories,
            properties=properties,
            max_unmatch=max_unmatch,
            pace=Pace(requests_per_minute),
            progress=progress,
        )
    if json:
        print_json(summary)
    else:
        print_summary(summary)


def print_summary(summary: RunSummary) -> None:
    counts = summary.counts
    lines = (
        (counts.added, "New accounts: {:,}"),
        (counts.not_popular, "Left out as not popular: {:,}"),
        (
            counts.maybe_private,
            "In a list that may be of private people, so stored only if Wikidata lists them: {:,} "
            "(--as accounts stores them all)",
        ),
        (counts.unlisted, "Left out as perhaps private (no count, and not on Wikidata): {:,}"),
        (
            counts.checked,
            f"Checked: {{:,}} ({counts.matched:,} matched, {counts.not_found:,} not found, "
            f"{counts.ambiguous:,} ambiguous, {counts.failed:,} failed)",
        ),
        (
            counts.articles,
            f"Articles: {{:,}} ({counts.articles_read:,} read, {counts.articles_unchanged:,} "
            f"unchanged, {counts.articles_missing:,} missing or about another subject)",
        ),
        (counts.rederived, "Derived again under new rules, with no download: {:,}"),
        (counts.requests, "Requests: {:,}"),
        (summary.queued, "Accounts left for the next run: {:,}"),
        (summary.articles_owed, "Articles left for a later run to read: {:,}"),
    )
    for number, line in lines:
        if number:
            print_text(line.format(number))
    if summary.outcome == "stopped":
        print_text("Stopped at the bound that was set. The next run carries on.")
    elif not (counts.checked or counts.articles or counts.rederived):
        print_text("Nothing was due.")


@app.command()
def status(db: Db = None, json: Json = False) -> None:
    """Show the store's counts, coverage and last runs.

    \b
    entourage status --json
    """
    report = api.status(db=db)
    if json:
        print_json(report)
        return
    print_text(f"Store: {report.store}")
    print_text(
        f"{report.celebrities:,} celebrities; {report.queued:,} accounts queued, "
        f"{report.with_errors:,} with errors; {report.articles_owed:,} articles to read\n"
    )
    print_table(("Status", "Accounts"), ((name, f"{n:,}") for name, n in report.accounts.items()))
    print_text()
    print_table(
        ("Attribute", "Known", "Of", "Share"),
        (
            (
                name,
                f"{each.known:,}",
                f"{each.of:,}",
                f"{each.known / each.of:.0%}" if each.of else "",
            )
            for name, each in report.coverage.items()
        ),
    )
    print_text()
    print_table(
        ("Run started (UTC)", "Outcome", "Matched", "Articles", "Requests", "Error"),
        (
            (
                f"{run.started_at:%Y-%m-%d %H:%M:%S}",
                run.outcome,
                *(run.counts.get(name) for name in ("matched", "articles_read", "requests")),
                run.error,
            )
            for run in report.runs
        ),
    )


@app.command()
def doctor(
    db: Db = None,
    contact: Contact = None,
    sparql_endpoint: SparqlEndpoint = None,
    wikidata_api: WikidataApi = None,
    wikipedia_api: WikipediaApi = None,
    bluesky_api: BlueskyApi = None,
    json: Json = False,
) -> None:
    """Check the store, the contact and the services, and time the real queries.

    \b
    entourage doctor --contact you@example.org
    """
    checks = api.doctor(
        db=db,
        contact=contact,
        sparql_endpoint=sparql_endpoint,
        wikidata_api=wikidata_api,
        wikipedia_api=wikipedia_api,
        bluesky_api=bluesky_api,
    )
    if json:
        print_json(checks)
    else:
        for check in checks:
            verdict = "ok" if check.ok else "FAILED" if check.required else "WARN"
            print_text(f"{verdict:6}  {check.name}: {check.detail}")
    if not all(check.ok for check in checks if check.required):
        raise typer.Exit(1)
