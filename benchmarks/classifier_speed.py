"""`train` and `predict` beside the recipe, from files to files.

python -m benchmarks.classifier_speed [--large]
"""

import sys

from .classification_data import PAN_TRAIN, model_labelled_store, pan_posts, pan_users
from .harness import ENTOURAGE, WORK, Cost, measure, report

_RECIPE = sys.executable, "-m", "benchmarks.recipe"
_LARGE_COPIES = 21
_MODEL, _PEER_MODEL, _OUTPUT = WORK / "pan.model", WORK / "recipe.joblib", WORK / "predictions.csv"


def _entourage(*arguments: object) -> Cost:
    return measure(ENTOURAGE, *arguments, "--db", model_labelled_store())


def _cells(cost: Cost) -> tuple[str, str]:
    return f"{cost.cpu_seconds:.1f}", f"{cost.peak_megabytes:,.0f}"


def beside_the_recipe() -> None:
    posts = pan_posts()
    jobs = {
        "`train`, 3,000 users, 300,000 posts": (
            _entourage("train", PAN_TRAIN, "--model", _MODEL),
            measure(*_RECIPE, "train", PAN_TRAIN, _PEER_MODEL),
        ),
        "`predict`, 4,900 users, 490,000 posts": (
            _entourage("predict", posts, "--model", _MODEL, "--output", _OUTPUT),
            measure(*_RECIPE, "predict", posts, _PEER_MODEL, _OUTPUT),
        ),
    }
    report(
        "Training and prediction, with the default features",
        ["Job", "CPU seconds", "Peak MB", "Recipe's CPU seconds", "Recipe's peak MB", "Speed-up"],
        [
            (job, *_cells(ours), *_cells(peer), f"{peer.cpu_seconds / ours.cpu_seconds:.1f}x")
            for job, (ours, peer) in jobs.items()
        ],
    )


def at_scale() -> None:
    posts, users = pan_posts(_LARGE_COPIES), pan_users(_LARGE_COPIES)
    _entourage("train", PAN_TRAIN, "--model", _MODEL)
    jobs = {
        "`predict`": ("predict", posts, "--model", _MODEL, "--output", _OUTPUT),
        "`train`": ("train", posts, users, "--model", WORK / "large.model"),
    }
    report(
        "102,900 users and 10.3 million posts",
        ["Job", "CPU seconds", "Peak MB"],
        ((job, *_cells(_entourage(*command))) for job, command in jobs.items()),
    )


if __name__ == "__main__":
    at_scale() if "--large" in sys.argv else beside_the_recipe()
