"""Results as pages: in a file, or in a notebook."""

from typing import TYPE_CHECKING, Any

from ..corpus.options import PathSource
from ..export import reports
from .outputs import check_output

if TYPE_CHECKING:
    from ..classify.audience.results import Audience, Comparison
    from ..classify.evaluation.evaluation import Evaluation

type Result = Audience | Comparison | Evaluation


def check_report_path(path: PathSource, *inputs: object) -> None:
    """Fail now, before a long run on these inputs, where the report could or must not be saved."""
    reports.check_report_path(path)
    check_output(path, *inputs)


def write_report(result: Result, path: PathSource) -> None:
    """Write one self-contained page that states its data, method and limits, and names no user."""
    check_output(path)
    reports.write_report(_page(result), path)


def show_as_reports(*classes: Any) -> None:
    """Make a notebook display these results as their reports. `classify` knows nothing of pages."""
    for each in classes:
        each._repr_html_ = lambda result: reports.framed(_page(result))


def _page(result: Result) -> str:
    return reports.render(type(result).__name__.lower(), result.to_dict())
