"""`train` and `predict` beside their peers, from files to files.

python -m benchmarks.classifier_speed [posts follow_lists no_model | --large]
"""

import sys

from .classification_data import (
    NO_STORE,
    PAN_TRAIN,
    followers,
    full_names,
    model_labelled_store,
    pan_posts,
    whole_users,
)
from .harness import ENTOURAGE, WORK, Cost, measure, report
from .reading import follows

_RECIPE = sys.executable, "-m", "benchmarks.recipe"
_PEERS = sys.executable, "-m", "benchmarks.peers"
_LARGE_COPIES = 10
_SHORT_SECONDS = 20
_IMPORT_SVM = "import sys; sys.modules.update(pandas=None, pyarrow=None); import sklearn.svm"
"""As where only Entourage is installed. scikit-learn loads those two if it finds them."""
_MODEL, _PEER_MODEL, _OUTPUT = WORK / "pan.model", WORK / "recipe.joblib", WORK / "predictions.csv"


def _entourage(*arguments: object) -> Cost:
    return measure(ENTOURAGE, *arguments, "--db", model_labelled_store())


def _cells(cost: Cost) -> tuple[str, str]:
    return f"{cost.cpu_seconds:.1f}", f"{cost.peak_megabytes:,.0f}"


def _beside_peers(jobs: dict[str, tuple[Cost, Cost]]) -> None:
    report(
        "Whole commands beside a peer",
        ["Job", "CPU seconds", "Peak MB", "Peer's CPU seconds", "Peer's peak MB", "Speed-up"],
        [
            (job, *_cells(ours), *_cells(peer), f"{peer.cpu_seconds / ours.cpu_seconds:.1f}x")
            for job, (ours, peer) in jobs.items()
        ],
    )


def _quickest(*command: object) -> Cost:
    """Of up to three runs, since a short one is easily disturbed."""
    costs = [measure(*command)]
    if costs[0].cpu_seconds < _SHORT_SECONDS:
        costs += [measure(*command), measure(*command)]
    return min(costs, key=lambda cost: cost.cpu_seconds)


def _predict(*arguments: object) -> Cost:
    return _quickest(ENTOURAGE, "predict", *arguments, "--output", _OUTPUT)


def posts() -> dict[str, tuple[Cost, Cost]]:
    return {
        "`train`, 3,000 users, 300,000 posts": (
            _entourage("train", PAN_TRAIN, "--model", _MODEL),
            measure(*_RECIPE, "train", PAN_TRAIN, _PEER_MODEL),
        ),
        "`predict`, 4,900 users, 490,000 posts": (
            _entourage("predict", pan_posts(), "--model", _MODEL, "--output", _OUTPUT),
            measure(*_RECIPE, "predict", pan_posts(), _PEER_MODEL, _OUTPUT),
        ),
    }


def follow_lists() -> dict[str, tuple[Cost, Cost]]:
    users, lists, model = followers(50_000), follows(50_000, "handle"), WORK / "follows.model"
    return {
        "`train`, 50,000 users × 100 follows": (
            _quickest(ENTOURAGE, "train", users, lists, "--model", model, "--db", NO_STORE),
            _quickest(*_PEERS, "train-follows", users, lists, _PEER_MODEL),
        ),
        "`predict`, 50,000 users × 100 follows": (
            _predict(lists, "--model", model),
            _quickest(*_PEERS, "predict-follows", lists, _PEER_MODEL, _OUTPUT),
        ),
    }


def no_model() -> dict[str, tuple[Cost, Cost]]:
    jobs = {
        f"`predict`, {count:,} names": (
            _predict(full_names(count)),
            _quickest(*_PEERS, "names", full_names(count), _OUTPUT),
        )
        for count in (137_000, 1_400_000)
    }
    return jobs | {
        "`predict`, one user, beside `import sklearn.svm`": (
            _predict(whole_users(1)),
            _quickest(sys.executable, "-c", _IMPORT_SVM),
        ),
        "`predict`, 100,000 whole users, beside `--model bundled`": (
            _predict(whole_users(100_000)),
            _predict(whole_users(100_000), "--model", "bundled"),
        ),
    }


def at_scale() -> None:
    """After the other jobs, whose models it uses."""
    lists, model = follows(200_000, "handle"), WORK / "follows.model"
    jobs = {
        "20 million follows": (lists, "--model", model),
        "4.9 million posts": (pan_posts(_LARGE_COPIES), "--model", _MODEL),
    }
    report(
        "`predict` on large corpora",
        ["Corpus", "CPU seconds", "Peak MB"],
        (
            (job, *_cells(_entourage("predict", *given, "--output", _OUTPUT)))
            for job, given in jobs.items()
        ),
    )


if __name__ == "__main__":
    if "--large" in sys.argv:
        at_scale()
    else:
        sections = {each.__name__: each for each in (posts, follow_lists, no_model)}
        chosen = [sections[name]() for name in sys.argv[1:] or sections]
        _beside_peers({job: costs for jobs in chosen for job, costs in jobs.items()})
