"""Evaluations and audience estimates, as they read in a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from .output import print_table, print_text

if TYPE_CHECKING:
    import polars as pl

    from ..api import Audience, Evaluation


def print_evaluation(result: Evaluation) -> None:
    print_text(f"{result.users:,} users, by {result.procedure}.")
    print_text(f"Labels: {result.training.label_origin}.")
    print_text(f"Features: {', '.join(result.training.groups)}.")
    interval = _interval(result.accuracy_low, result.accuracy_high)
    _section(
        None,
        ["Measure", "Value", "95% interval"],
        [
            ("Accuracy", _percent(result.accuracy), interval),
            ("Balanced accuracy", _percent(result.balanced_accuracy), None),
            ("Majority baseline", _percent(result.majority_accuracy), None),
            ("ROC AUC", _area(result.roc_auc), None),
            ("Calibration error", _percent(result.calibration_error), None),
        ],
    )
    _print_confusion("Confusion matrix", result.confusion)
    _section(
        "Calibration",
        ["Confidence", "Accuracy", "Users"],
        [(_percent(c), _percent(a), f"{n:,}") for c, a, n in result.calibration.iter_rows()],
    )
    _section(
        "Accuracy against coverage",
        ["--min-confidence", "Users answered", "Accuracy"],
        [(f"{m:.2f}", _percent(c), _percent(a)) for m, c, a in result.coverage.iter_rows()],
    )
    if result.errors is not None:
        _section(
            f"Errors by {result.by}",
            [str(result.by), "Class", "Users", "Error rate"],
            [(v, c or "all", f"{n:,}", _percent(e)) for v, c, n, e in result.errors.iter_rows()],
        )
    print_ablation(result)


def print_ablation(result: Evaluation) -> None:
    if result.ablation is None:
        return
    for (title,), rows in result.ablation.group_by("table", maintain_order=True):
        _section(
            title,
            ["Configuration", "Accuracy", "Balanced", "AUC", ""],
            [
                (name, _percent(accuracy), _percent(balanced), _area(area), note)
                for _, name, accuracy, balanced, area, note in rows.iter_rows()
            ],
        )
    if result.paper_confusion is not None:
        _print_confusion("Table 5: confusion matrix", result.paper_confusion)


def print_audience(result: Audience) -> None:
    counts = result.counts
    print_text(
        f"{counts.read:,} users read: {counts.declared:,} declared, {counts.modelled:,} modelled, "
        f"{counts.unknown:,} unknown, {counts.left_out:,} left out as bots or organisations."
    )
    _section(
        None,
        [result.target.capitalize(), "Share", "95% interval"],
        [
            (name, _share(share.estimate, share.low), _interval(share.low, share.high))
            for name, share in result.shares.items()
        ],
    )
    print_text(f"\n{result.method}.")
    if result.withheld and any(share.rough for share in result.shares.values()):
        print_text(f"Do not quote these shares: they may be far out. {result.withheld}")
    elif result.withheld:
        print_text(result.withheld)
    if result.validated:
        print_text(f"Validated on {result.validation_users:,} known answers.")
    else:
        print_text("Unvalidated: give a random sample of known answers with --validation.")
    if result.breakdown is not None:
        _section(
            f"By {result.by}",
            [str(result.by), "Users", "Class", "Share", "95% interval", ""],
            [
                (value, users, name, _share(share, low), _interval(low, high), note)
                for value, users, name, share, low, high, note in result.breakdown.iter_rows()
            ],
        )


def _print_confusion(title: str, confusion: pl.DataFrame) -> None:
    """As in the report: a row a label, and a column a prediction."""
    classes = confusion["true"].unique(maintain_order=True).to_list()
    counts = confusion["users"].to_numpy().reshape(len(classes), -1)
    hits = counts.diagonal()
    rows = [
        (f"Labelled {name}", *(f"{n:,}" for n in row), _ratio(hit, row.sum()))
        for name, row, hit in zip(classes, counts, hits, strict=True)
    ]
    precision = ("Precision", *map(_ratio, hits, counts.sum(axis=0)), None)
    _section(title, ["", *(f"Predicted {name}" for name in classes), "Recall"], [*rows, precision])


def _section(title: str | None, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print_text()
    print_table(columns, rows, title=title)


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _share(estimate: float | None, low: float | None) -> str | None:
    if estimate is None or low is not None:
        return _percent(estimate)
    return f"roughly {estimate:.0%}" if estimate >= 0.01 else f"roughly {estimate:.1%}"


def _ratio(part: int, whole: int) -> str | None:
    return _percent(part / whole) if whole else None


def _area(area: float | None) -> str | None:
    return None if area is None else f"{area:.3f}"


def _interval(low: float | None, high: float | None) -> str:
    return "withheld" if low is None else f"{_percent(low)} to {_percent(high)}"
