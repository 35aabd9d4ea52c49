"""How accurate the classifier is on real users, beside the recipe.

python -m benchmarks.accuracy [pan18 pan15 paper lastfm names official]

Choose settings by the first five alone: `official` scores PAN's test sets, only to report.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.svm import LinearSVC

from entourage import api

from .classification_data import (
    CONGRESS,
    LASTFM,
    NO_STORE,
    PAN_TEST,
    PAN_TRAIN,
    congress_store,
    model_labelled_store,
)
from .harness import DATA, report
from .held_out import FOLDS, fold_of, shipped_without
from .recipe import CHARACTERS, WORDS, read_pan, recipe

_COLUMNS = ["Data", "Users", "Accuracy", "95% interval", "Balanced", "AUC", "Calibration error"]
_LARGEST_COUNTRIES = 8


def _row(name: str, result: api.Evaluation) -> list[str]:
    return [
        name,
        f"{result.users:,}",
        f"{result.accuracy:.2%}",
        f"{result.accuracy_low:.1%} to {result.accuracy_high:.1%}",
        f"{result.balanced_accuracy:.1%}",
        f"{result.roc_auc:.3f}",
        f"{result.calibration_error:.1%}",
    ]


def _recipe_on_folds(corpus: Path, result: api.Evaluation) -> str:
    """On the same folds. Terms are counted once, but chosen and weighted within each fold."""
    texts, _ = read_pan(corpus)
    users, folds, labels = (result.predictions[c].to_numpy() for c in ("user", "fold", "true"))
    documents = [texts[user] for user in users]
    counts = [
        csr_array(CountVectorizer(min_df=2, **e).fit_transform(documents))
        for e in (WORDS, CHARACTERS)
    ]
    right = 0
    for fold in np.unique(folds):
        taught, blocks = folds != fold, []
        for each in counts:
            kept = each[:, np.flatnonzero(np.bincount(each[taught].indices) >= 2)]
            blocks.append(TfidfTransformer(sublinear_tf=True).fit(kept[taught]).transform(kept))
        features = csr_array(hstack(blocks))
        svm = LinearSVC().fit(features[taught], labels[taught])
        right += (svm.predict(features[~taught]) == labels[~taught]).sum()
    return f"{right / len(users):.2%}"


def _recipe_on_test(train: Path, test: Path) -> str:
    texts, genders, test_texts, test_genders = (
        list(each.values()) for corpus in (train, test) for each in read_pan(corpus)
    )
    return f"{recipe().fit(texts, genders).score(test_texts, test_genders):.2%}"


def _report_ablation(title: str, result: api.Evaluation) -> None:
    assert result.ablation is not None
    rows = [
        (
            table.partition(":")[0],
            name,
            f"{plain:.1%}",
            f"{balanced:.1%}",
            f"{area:.3f}" if area else "",
        )
        for table, name, plain, balanced, area, _ in result.ablation.drop_nulls("accuracy").rows()
    ]
    report(title, ["Table", "Configuration", "Accuracy", "Balanced", "AUC"], rows)


def _report_errors(title: str, result: api.Evaluation) -> None:
    assert result.errors is not None
    wide = result.errors.drop_nulls().pivot("class", index="value").head(_LARGEST_COUNTRIES)
    columns = "value", "users_female", "error_rate_female", "users_male", "error_rate_male"
    (_, women, _, found_women), (_, men, _, found_men) = result.per_class.rows()
    cells = [("All", women, 1 - found_women, men, 1 - found_men), *wide.select(columns).rows()]
    rows = [(name, f"{a:,}", f"{b:.1%}", f"{c:,}", f"{d:.1%}") for name, a, b, c, d in cells]
    report(title, ["Country", "Women", "Taken for men", "Men", "Taken for women"], rows)


def pan18() -> None:
    countries = pl.read_csv(DATA / "pan18" / "countries.csv", infer_schema=False)
    corpus = api.read(PAN_TRAIN)
    users = corpus.users.join(countries, left_on="user", right_on="file", how="left")
    located = api.Corpus(users.drop("gender_right"), corpus.posts)
    result = api.evaluate(located, db=NO_STORE, by="country")
    report("Default model, 10-fold cross-validation", _COLUMNS, [_row("PAN 2018", result)])
    _report_errors("PAN 2018: errors by country and class", result)


def pan15() -> None:
    rows = []
    for language in ("en", "es"):
        corpus = DATA / "pan15" / f"{language}-train.zip"
        result = api.evaluate(corpus, db=NO_STORE)
        rows.append([*_row(f"PAN 2015 {language}", result), _recipe_on_folds(corpus, result)])
    report("Default model, 10-fold cross-validation", [*_COLUMNS, "Recipe"], rows)


def paper() -> None:
    for title, corpus, store in (
        ("PAN 2018 (model-labelled facts)", PAN_TRAIN, model_labelled_store()),
        ("Last.fm (model-labelled facts)", LASTFM, model_labelled_store()),
        ("US Congress", CONGRESS, congress_store()),
    ):
        result = api.evaluate(corpus, db=store, preset="paper", ablation=True)
        _report_ablation(f"The papers' tables on {title}", result)


def lastfm() -> None:
    result = api.evaluate(LASTFM, db=model_labelled_store(), by="country")
    alone = api.evaluate(LASTFM, db=NO_STORE)
    rows = [_row("Last.fm, model-labelled facts", result), _row("Last.fm, no store", alone)]
    report("Default model, 10-fold cross-validation", _COLUMNS, rows)
    _report_errors("Last.fm: errors by country and class", result)


def names() -> None:
    """The name model learned from these users, so each fifth is scored by one that did not."""
    corpus, right = api.read(DATA / "screen-names"), []
    for fold in range(FOLDS):
        tested = fold_of(corpus.users) == fold
        train, test = (api.Corpus(corpus.users.filter(rows)) for rows in (~tested, tested))
        with shipped_without(fold):
            right.append(api.evaluate(train, test=test, db=NO_STORE).accuracy)
    report("Screen names, 5-fold", ["Accuracy"], [[f"{np.mean(right):.1%}"]])


def official() -> None:
    pan_2015 = DATA / "pan15"
    sets = {
        "PAN 2018 English": (PAN_TRAIN, PAN_TEST),
        "PAN 2015 English": (pan_2015 / "en-train.zip", pan_2015 / "en-test.zip"),
        "PAN 2015 Spanish": (pan_2015 / "es-train.zip", pan_2015 / "es-test.zip"),
    }
    rows = [
        [*_row(name, api.evaluate(train, test=test, db=NO_STORE)), _recipe_on_test(train, test)]
        for name, (train, test) in sets.items()
    ]
    for name, options in {"with the store": {}, "paper preset": {"preset": "paper"}}.items():
        result = api.evaluate(PAN_TRAIN, test=PAN_TEST, db=model_labelled_store(), **options)
        rows.append([*_row(f"PAN 2018 English, {name}", result), ""])
    report("Official test sets", [*_COLUMNS, "Recipe"], rows)


if __name__ == "__main__":
    sections = {each.__name__: each for each in (pan18, pan15, paper, lastfm, names, official)}
    for section in sys.argv[1:] or sections:
        sections[section]()
