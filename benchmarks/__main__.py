"""Every benchmark, in the order of docs/benchmarks.md. It prints that page's tables."""

import subprocess
import sys

from .harness import DATA

BENCHMARKS = (
    "collect",
    "enrichment",
    "dump",
    "pronouns",
    "scale",
    "no_labels",
    "accuracy",
    "names",
    "persons",
    "audience",
    "classifier_speed",
    "classifier_speed --large",
    "language",
    "reading",
    "queries",
    "commands",
    "shapes",
)

if not DATA.is_dir():
    sys.exit("The benchmarks need the reference data. Set REFERENCE_DATA to its folder.")
for benchmark in BENCHMARKS:
    name, *arguments = benchmark.split()
    print(f"\n## python -m benchmarks.{benchmark}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
