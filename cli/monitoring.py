"""`entourage status` and `entourage doctor`."""

import typer

from .. import api
from .options import Contact, Db, Json, SparqlEndpoint, WikipediaApi
from .output import print_json, print_table, print_text

app = typer.Typer()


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
        f"{report.with_errors:,} with errors; {report.articles_owed:,} articles owed\n"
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
    wikipedia_api: WikipediaApi = None,
    json: Json = False,
) -> None:
    """Check the store, the contact and both services.

    \b
    entourage doctor --contact you@example.org
    """
    checks = api.doctor(
        db=db, contact=contact, sparql_endpoint=sparql_endpoint, wikipedia_api=wikipedia_api
    )
    if json:
        print_json(checks)
    else:
        for check in checks:
            print_text(f"{'ok' if check.ok else 'FAILED':6}  {check.name}: {check.detail}")
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
