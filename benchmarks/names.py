"""Gender from names alone, beside the peers, on people whom the model did not learn from."""

from collections.abc import Iterator

import nomquamgender
import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.model_selection import KFold

from entourage.classify.evaluation.measures import HeldOut
from entourage.classify.names.gender import FIELDS, name_log_odds
from entourage.classify.names.heuristics import HEURISTICS
from training.names import first_stage, fit, labelled_users
from training.vocabulary import wikidata_people

from .harness import DATA, report

SERVICES = {
    "Authors' full names": "Gender API 93.6%, NamSor 91.6%, genderize.io 90.6%",
    "Physicians' first names": "Gender API 98.4%, NamSor 98.0%",
}
"""From the services' answers as Santamaría and Mihaljević, and Sebo, published them."""
FILES = {
    "Authors' full names": "names/authors.csv.gz",
    "Physicians' first names": "names/physicians.csv.gz",
    "US Congress, name and handle": "congress/users.csv",
    "Bundestag, name and handle": "bundestag/users.csv.gz",
}


def is_female(users: pl.DataFrame) -> np.ndarray:
    return users["gender"].is_in(["female", "F"]).to_numpy()


def accuracy(users: pl.DataFrame, p_female: np.ndarray, balanced: bool) -> str:
    """No answer counts as a coin toss, which is right half the time."""
    female = is_female(users)
    right = np.where(p_female == 0.5, 0.5, (p_female > 0.5) == female)
    return f"{(right[female].mean() + right[~female].mean()) / 2 if balanced else right.mean():.1%}"


def beside_the_list(users: pl.DataFrame, p_female: np.ndarray, balanced: bool) -> list[str]:
    names = users.select(pl.coalesce(*FIELDS)).to_series().to_list()
    listed = np.nan_to_num(nomquamgender.NBGC().get_pgf(names), nan=0.5)
    return [f"{len(users):,}", *(accuracy(users, p, balanced) for p in (p_female, listed))]


def never_seen() -> Iterator[list[str]]:
    sets = {title: pl.read_csv(DATA / file, infer_schema=False) for title, file in FILES.items()}
    held_out = wikidata_people(DATA).filter(part="test")
    sets["Wikidata, Latin letters, balanced"] = held_out.filter(script="latin")
    sets["Wikidata, other scripts, balanced"] = held_out.filter(pl.col("script") != "latin")
    for title, given in sets.items():
        users = pl.concat([pl.DataFrame(schema=dict.fromkeys(FIELDS, str)), given], how="diagonal")
        figures = beside_the_list(users, expit(name_log_odds(users)), "balanced" in title)
        yield [title, *figures, SERVICES.get(title, "")]


def cross_validated(users: pl.DataFrame) -> Iterator[list[str]]:
    first, p_female = first_stage(DATA), np.zeros(len(users))
    for train, test in KFold(5, shuffle=True, random_state=0).split(p_female):
        p_female[test] = expit(name_log_odds(users[test], fit(first, users[train])))
    for (source,), part in users.with_columns(p=p_female).group_by("source", maintain_order=True):
        p = part["p"].to_numpy()
        both = np.column_stack([1 - p, p])
        held_out = HeldOut(["male", "female"], is_female(part) * 1, both, p != 0.5, seed=0)
        _, error = held_out.calibration(np.full(2, 0.5))
        yield [source, *beside_the_list(part, p, balanced=True), f"{error:.1%}"]


def heuristics(users: pl.DataFrame) -> Iterator[list[str]]:
    for title, heuristic in HEURISTICS.items():
        right = heuristic(users["screen_name"], is_female(users).mean(), 0) == users["gender"]
        yield [title, f"{right.mean():.1%}"]


def main() -> None:
    columns = ["Data", "Names", "Entourage", "nomquamgender"]
    report("Names that the model never saw", [*columns, "Paid services"], never_seen())
    users = labelled_users(DATA)
    report(
        "Twitter users, balanced, 5-fold", [*columns, "Calibration error"], cross_validated(users)
    )
    handles = users.filter(source="screen-names")
    report("The second paper's heuristics", ["Heuristic", "Accuracy"], heuristics(handles))


if __name__ == "__main__":
    main()
