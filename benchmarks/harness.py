"""What every benchmark shares: where data lives, and how a command is measured and reported."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("REFERENCE_DATA", ROOT.parent / "shared" / "data"))
WORK = ROOT / "benchmarks" / "work"
"""Generated inputs and installed peers, kept between runs and ignored by git."""
ENTOURAGE = Path(sys.executable).with_name("entourage")

# A benchmark that forgets an option must not reach the real services.
os.environ["ENTOURAGE_BLUESKY_API"] = "http://127.0.0.1:9"
os.environ["ENTOURAGE_SPARQL_ENDPOINT"] = "http://127.0.0.1:9/sparql"
os.environ["ENTOURAGE_WIKIDATA_API"] = "http://127.0.0.1:9/w/api.php"
os.environ["ENTOURAGE_WIKIPEDIA_API"] = "http://127.0.0.1:9/api.php"
# An installed program starts from cached bytecode.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
WORK.mkdir(exist_ok=True)


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    """Of the largest process."""
    output: str


def measure(*command: object) -> Cost:
    """Run a command to its end. CPU time includes the processes that it waited for."""
    with tempfile.NamedTemporaryFile("r") as usage:
        # GNU time is the parent, because a child forked from here would inherit this peak memory.
        timed = ["/usr/bin/time", "-o", usage.name, "-f", "%U %S %M", *map(str, command)]
        start = time.perf_counter()
        finished = subprocess.run(timed, capture_output=True, text=True)
        wall_seconds = time.perf_counter() - start
        if finished.returncode:
            raise RuntimeError(f"{command} failed:\n{finished.stderr}")
        user, system, kilobytes = map(float, usage.read().split())
    return Cost(user + system, wall_seconds, kilobytes / 1024, finished.stdout)


def new_store(name: str) -> Path:
    """The path of a SQLite store that does not exist yet."""
    for old in WORK.glob(f"{name}.db*"):
        old.unlink()
    return WORK / f"{name}.db"


def report(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, ready for the docs."""
    print(f"\n### {title}\n")
    for row in chain([columns, ["---"] * len(columns)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
