"""Evaluations, audiences and comparisons, as they read in a terminal."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import api
from .output import print_json, print_table, print_text

if TYPE_CHECKING:
    from ..api import Audience, Comparison, Evaluation


_FEW = "<10"
_WIDEST_MATRIX = 5
_LISTED_A_FACET = 5
_LISTED_A_CELL = 3
_FACETS = {"famous_for": "field"}


def deliver[Result: (Audience, Comparison, Evaluation)](
    result: Result, printer: Callable[[Result], None], *, report: Path | None, json: bool
) -> None:
    if report:
        api.write_report(result, report)
    if json:
        print_json(result.to_dict())
    else:
        printer(result)


def print_evaluation(result: Evaluation) -> None:
    print_text(f"{_users(result.users)}, by {result.procedure}.")
    print_text(f"Labels: {result.training.label_origin}.")
    print_text(f"Features: {', '.join(result.training.groups)}.")
    accuracies = [
        ("Accuracy", result.accuracy, result.accuracy_low, result.accuracy_high),
        ("Balanced accuracy", result.balanced_accuracy, result.balanced_low, result.balanced_high),
    ]
    _section(
        None,
        ["Measure", "Value", "95% interval"],
        [
            *(
                (name, _percent(value), _interval(low, high))
                for name, value, low, high in accuracies[:: -1 if result.uneven else 1]
            ),
            ("Majority baseline", _percent(result.majority_accuracy), None),
            ("ROC AUC", _area(result.roc_auc), None),
            ("Calibration error", _percent(result.calibration_error), None),
        ],
    )
    shown = result.to_dict()
    _print_confusion("Confusion matrix", shown["confusion"])
    _section(
        None,
        ["Class", "Users", "Precision", "Recall"],
        [
            (row["class"], _count(row["users"]), *map(_percent, (row["precision"], row["recall"])))
            for row in shown["per_class"]
        ],
    )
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
        _print_confusion("Table 5: confusion matrix", result.to_dict()["paper_confusion"])


def print_audience(result: Audience) -> None:
    print_text(_counts(result))
    _print_sampling(result)
    if result.withheld:
        print_text(f"\nNo shares. {result.withheld}")
    else:
        _section(
            None,
            [result.target.capitalize(), "Share", "95% interval"],
            [(c, _percent(s.estimate), _interval(s.low, s.high)) for c, s in result.shares.items()],
        )
        print_text(f"\n{result.method}.")
    if result.validated:
        print_text(f"Validated on {result.validation_users:,} known answers.")
    elif not result.withheld:
        print_text("Unvalidated: give a random sample of known answers with --validation.")
    commonest = result.interests.group_by("facet", maintain_order=True).head(_LISTED_A_FACET)
    _section(
        f"What they {result.links}",
        ["Kind", "Name", "Users", "Share"],
        [(_FACETS.get(f, f), v, f"{n:,}", _percent(s)) for f, v, n, s in commonest.iter_rows()],
    )
    _print_breakdown(result, f"By {result.by}")


def print_comparison(result: Comparison) -> None:
    a, b, overlap = result.a, result.b, result.overlap
    for side, each in (("A", a), ("B", b)):
        print_text(f"{side} is {each.corpus}. {_counts(each)} {each.withheld or ''}".rstrip())
        _print_sampling(each)
    shared = f"In both: {'fewer than 10 users' if overlap.users is None else _users(overlap.users)}"
    if overlap.users:
        shared += f", {_percent(overlap.share_of_a)} of A and {_percent(overlap.share_of_b)} of B"
    print_text(f"{shared}.")
    _section(
        None,
        [a.target.capitalize(), "A", "B", "A minus B, in points", ""],
        [
            (
                name,
                _share(**vars(a.shares[name])),
                _share(**vars(b.shares[name])),
                _points(each.estimate, each.low, each.high),
                None if each.clear or each.estimate is None else "unclear",
            )
            for name, each in result.difference.items()
        ],
    )
    for group, each, sides in (("a", a, "AB"), ("b", b, "BA")):
        rows = result.distinctive.filter(group=group).drop("group").rows()
        _section(
            f"What sets {sides[0]} apart: the users who {each.links} each",
            ["Kind", "Name", *(f"Share of {side}" for side in sides)],
            [_apart(*row) for row in rows],
        )
    if result.distinctive.is_empty():
        print_text("\nNo account or kind of celebrity was found to set them apart.")
    for side, each in (("A", a), ("B", b)):
        _print_breakdown(each, f"{side} by {each.by}")


def _print_sampling(result: Audience) -> None:
    for record in result.collections:
        for note in record.notes():
            print_text(note)


def _print_breakdown(result: Audience, title: str) -> None:
    if result.breakdown is None or result.distinctive is None:
        return
    _section(
        title,
        [str(result.by), "Users", "Class", "Share", "Against the rest, in points", ""],
        [
            (value, _count(users), name, _share(share, low, high), _points(*difference), note)
            for value, users, name, share, low, high, note, *difference in result.breakdown.rows()
        ],
    )
    apart = result.distinctive.group_by("group", maintain_order=True).head(_LISTED_A_CELL)
    _section(
        f"What sets each cell apart: the users who {result.links} each",
        [str(result.by), "Kind", "Name", "Share", "The rest"],
        [(group, *_apart(*row)) for group, *row in apart.iter_rows()],
    )


def _print_confusion(title: str, cells: list[dict[str, Any]]) -> None:
    """A row a label, and a column a prediction. A matrix too wide for a terminal is a list."""
    classes = list(dict.fromkeys(cell["true"] for cell in cells))
    if len(classes) > _WIDEST_MATRIX:
        rows = [(c["true"], c["predicted"], _count(c["users"])) for c in cells if c["users"]]
        _section(f"{title}: cells of 10 users or more", ["Labelled", "Predicted", "Users"], rows)
        return
    rows = [
        (f"Labelled {name}", *(_count(cell["users"]) for cell in cells if cell["true"] == name))
        for name in classes
    ]
    _section(title, ["", *(f"Predicted {name}" for name in classes)], rows)


def _section(title: str | None, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Nothing, if there are no rows."""
    if rows := list(rows):
        print_text()
        print_table(columns, rows, title=title)


def _counts(result: Audience) -> str:
    counts = result.counts
    return (
        f"{_users(counts.read)} read: {counts.declared:,} declared, {counts.modelled:,} modelled, "
        f"{counts.unknown:,} unknown, {counts.left_out:,} left out as bots or organisations."
    )


def _apart(facet: str, value: str, _: int, share: float, other: float | None) -> list[str | None]:
    return [_FACETS.get(facet, facet), value, _percent(share), _percent(other) or f"{_FEW} users"]


def _users(count: int) -> str:
    return "1 user" if count == 1 else f"{count:,} users"


def _count(people: int | None) -> str:
    return _FEW if people is None else f"{people:,}"


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _share(estimate: float | None, low: float | None, high: float | None) -> str:
    return "withheld" if estimate is None else f"{estimate:.1%} ({_interval(low, high)})"


def _points(estimate: float | None, low: float | None, high: float | None) -> str | None:
    if estimate is None or low is None or high is None:
        return None
    return f"{100 * estimate:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _area(area: float | None) -> str | None:
    return None if area is None else f"{area:.3f}"


def _interval(low: float | None, high: float | None) -> str:
    return f"{_percent(low)} to {_percent(high)}"
