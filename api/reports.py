"""HTML reports of an evaluation or an audience."""

import os

from ..classify.audience.results import Audience
from ..classify.evaluation.results import Evaluation
from ..export import reports


def write_report(result: Evaluation | Audience, path: str | os.PathLike[str]) -> None:
    """Write one self-contained page that states its data, method and limits, and names no user."""
    kind = "evaluation" if isinstance(result, Evaluation) else "audience"
    reports.write_report(kind, result.to_dict(), path)
