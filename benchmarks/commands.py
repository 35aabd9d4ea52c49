"""Every command and its Python call: on a tiny input, a usual one, and ten times that."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from entourage import api

from .classification_data import PAN_TRAIN
from .generated_world import first_handles, generated_dump
from .harness import ENTOURAGE, WORK, measure, new_store, report


class Size(NamedTuple):
    name: str
    accounts: int
    users: int
    """With 100 posts and 20 follows each."""


SIZES = (Size("Tiny", 50, 20), Size("Usual", 5000, 600), Size("Ten times", 50_000, 6000))
_CALL = """
import time
from entourage import api
function = api.{function}
start = time.process_time()
function({arguments}, db={db!r})
print(time.process_time() - start)
"""


class Job(NamedTuple):
    command: str
    function: str
    arguments: str


JOBS = (
    Job("enrich {list} --wikidata-dump {dump}", "enrich", "'{list}', wikidata_dump='{dump}'"),
    Job("status", "status", "runs=5"),
    Job("show {handle}", "show", "'{handle}'"),
    Job("celebrities --gender female", "browse", "gender='female'"),
    Job("celebrities --output {out}.csv", "export_celebrities", "'{out}.csv'"),
    Job("celebrities --for {list} --output {out}.csv", "annotate", "'{list}'"),
    Job("correct {handle} --gender male", "correct", "'{handle}', gender='male'"),
    Job("forget somebody", "forget", "'somebody'"),
    Job("copy {out}-command.db", "copy", "'{out}-call.db'"),
    Job("inspect {corpus}", "inspect", "'{corpus}'"),
    Job("features {corpus} --output {out}.parquet", "features", "'{corpus}'"),
    Job("train {corpus} --model {model}", "train", "'{corpus}', '{model}'"),
    Job("evaluate {corpus} --folds 3", "evaluate", "'{corpus}', folds=3"),
    Job("predict {corpus} --model {model} --output {out}.csv", "predict", "'{corpus}', '{model}'"),
    Job("audience {corpus} --model {model}", "audience", "'{corpus}', '{model}'"),
    Job("compare {corpus} {corpus}", "compare", "'{corpus}', '{corpus}'"),
)


def _corpus(size: Size, handles: list[str]) -> Path:
    """New users, each with posts drawn from all those of PAN's authors of one gender."""
    folder = WORK / f"corpus-{size.users}"
    if not folder.exists():
        pan = api.read(PAN_TRAIN)
        pool = pan.posts.collect().join(pan.users.select("user", "gender"), on="user")
        posts = pl.concat(
            own.sample(50 * size.users, with_replacement=True, seed=1).with_columns(
                user=pl.format("{}{}", "gender", pl.int_range(pl.len()) // 100)
            )
            for own in pool.partition_by("gender")
        )
        users = posts.select("user", "gender").unique(maintain_order=True)
        followed = pl.Series(handles).sample(20 * size.users, with_replacement=True, seed=1)
        follows = pl.concat([users.select("user")] * 20).with_columns(handle=followed)
        folder.mkdir()
        for name, table in (
            ("users", users),
            ("posts", posts["user", "text"]),
            ("follows", follows),
        ):
            table.write_csv(folder / f"{name}.csv")
    return folder


def _cells(size: Size) -> Iterator[str]:
    handles = first_handles(size.accounts)
    (listed := WORK / "handles.txt").write_text("\n".join(handles))
    names = {
        "list": listed,
        "handle": handles[0],
        "dump": generated_dump(size.accounts, "jsonl"),
        "corpus": _corpus(size, handles),
        "model": WORK / "commands.model",
        "out": WORK / "commands-output",
    }
    for_command, for_call = new_store("command"), new_store("call")
    for copy in ("command", "call"):
        new_store(f"commands-output-{copy}")
    for job in JOBS:
        words = [word.format(**names) for word in job.command.split()]
        command = measure(ENTOURAGE, *words, "--db", for_command)
        arguments = job.arguments.format(**names)
        call = _CALL.format(function=job.function, arguments=arguments, db=str(for_call))
        seconds = float(measure(sys.executable, "-c", call).output)
        yield f"{command.cpu_seconds:.1f} / {seconds:.2f} s, {command.peak_megabytes:.0f} MB"


def main() -> None:
    titles = [f"`{job.command.replace('{', '').replace('}', '')}`" for job in JOBS]
    report(
        "CPU time of the command / of the Python call, and the command's peak memory",
        ("Command", *(size.name for size in SIZES)),
        zip(titles, *(list(_cells(size)) for size in SIZES), strict=True),
    )
    fixed = ((word, measure(ENTOURAGE, word)) for word in ("--help", "demo"))
    report(
        "Commands with no input",
        ("Command", "CPU", "Wall", "Peak memory"),
        (
            (
                f"`{word}`",
                f"{c.cpu_seconds:.2f} s",
                f"{c.wall_seconds:.2f} s",
                f"{c.peak_megabytes:.0f} MB",
            )
            for word, c in fixed
        ),
    )


if __name__ == "__main__":
    main()
