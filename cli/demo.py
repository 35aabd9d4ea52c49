"""`entourage demo`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from .. import api
from .enrich import print_summary
from .output import print_table, print_text
from .summaries import print_ablation

app = typer.Typer()

_CELEBRITY = ("name", "kind", "age_bucket", "gender", "he_count", "she_count", "famous_for")
_PREDICTION = ("screen_name", "gender", "p_female", "basis", "evidence")
_NEXT = """\
  entourage predict my-export --output predictions.csv
  entourage audience my-export --report audience.html

To count the celebrities that they follow too, and to query those, first run:

  entourage enrich my-export --contact you@example.org
  entourage celebrities --famous-for Music --output music.xlsx

If you have labels:

  entourage evaluate my-export --ablation
  entourage train my-export --model gender.model"""


@app.command()
def demo(
    save: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write the example's files here.")
    ] = None,
) -> None:
    """Run the whole flow, offline, on a bundled example. It overwrites nothing.

    \b
    entourage demo
    """
    # Notices about a temporary store and synthetic users would only distract.
    logging.getLogger("entourage").setLevel(logging.ERROR)
    result = api.demo(save)

    print_text("1. Predict the gender of SYNTHETIC users, with no labels and no training\n")
    print_table(
        _PREDICTION,
        (
            [f"{cell:.2f}" if isinstance(cell, float) else cell for cell in row]
            for row in result.predictions.select(_PREDICTION).rows()
        ),
    )

    print_text("\n2. The well-known accounts that they follow, enriched from small offline dumps\n")
    print_summary(result.enrichment)
    print_text("\nThe most followed of each category:\n")
    leaders = result.celebrities.drop_nulls("famous_for").unique("famous_for", keep="first")
    print_table(_CELEBRITY, leaders.sort("famous_for").select(_CELEBRITY).rows())

    print_text(
        f"\n3. With labels: evaluate the paper's system on {result.evaluation.users} users\n"
    )
    print_text("They are generated, so these figures show the output's form. They are no result.")
    print_ablation(result.evaluation)

    print_text(f"\n4. On your own data\n\n{_NEXT}")
    if save:
        print_text(f"\nThe example's files are in {save}. Use {save / 'corpus'} as my-export.")
    else:
        print_text("\nTo try these on the example's files: entourage demo --save example")
