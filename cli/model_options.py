"""Options that the classification commands share."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from ..classify.options import GENDER, Preset
from ..corpus.popularity import MIN_FOLLOWERS
from .option_groups import option_group
from .options import MinFollowers


def _date(text: str) -> date:
    try:
        return date(int(text), 12, 31) if len(text) == 4 else date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("write a year or a date, such as 2017 or 2017-06-30") from None


CorpusPaths = Annotated[
    list[str],
    typer.Argument(metavar="CORPUS...", help="A folder, zip or files of users, posts and follows."),
]
Features = Annotated[
    str | None,
    typer.Option(
        metavar="A,B,…",
        help="Feature groups: lexicon, behaviour, age, celebrity-gender, famous-for, screen-name, "
        "ngrams, style, followed, knowledge, celebrity-language. Default: all that have data.",
    ),
]
PresetChoice = Annotated[
    Preset, typer.Option(case_sensitive=False, help="'paper' is the first paper's system.")
]
Target = Annotated[str, typer.Option(metavar="COLUMN", help="The users' column to learn.")]
LabelsFrom = Annotated[
    str,
    typer.Option(
        metavar="names,pronouns",
        show_default=False,
        help="Label users by their first names, declared pronouns or both, in place of a column.",
    ),
]
GroupBy = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Keep users with the same value in the same fold."),
]
LexiconFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A LIWC .dic, in place of the open lexicon.")
]
LastPosts = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Use each user's latest N posts. Default: all; 1000 for the paper."
    ),
]
AsOf = Annotated[
    date | None,
    typer.Option(
        parser=_date,
        metavar="DATE",
        help="When celebrities' ages are taken. Default: the last post, else today.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="Decides the folds.")]
PriorShares = Annotated[
    str | None,
    typer.Option(metavar="CLASS=SHARE,…", help="Such as female=0.3. Default: equal classes."),
]
Output = Annotated[
    str,
    typer.Option(
        "--output", "-o", metavar="FILE", help="A .csv, .tsv, .jsonl, .parquet or .xlsx, or -."
    ),
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write a self-contained page.")
]


@dataclass(frozen=True)
class Gathering:
    """Which evidence is taken from a corpus. The fields are keywords of the api's functions."""

    features: Features = None
    preset: PresetChoice = Preset.DEFAULT
    lexicon: LexiconFile = None
    last_posts: LastPosts = None
    as_of: AsOf = None
    min_followers: MinFollowers = MIN_FOLLOWERS


@dataclass(frozen=True)
class Learning:
    """What is learned from that evidence."""

    target: Target = GENDER
    labels_from: LabelsFrom = ""
    group_by: GroupBy = None
    seed: Seed = 0


with_gathering_options = option_group("gathering", Gathering)
with_learning_options = option_group("learning", Learning)
