"""`entourage status` and `entourage doctor`."""

import typer

from .. import api
from .options import Db, Json
from .output import print_json, print_table, print_text

app = typer.Typer()


@app.command()
def status(db: Db = None, json: Json = False) -> None:
    """Show counts by status, the coverage of each attribute, and the last runs.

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
