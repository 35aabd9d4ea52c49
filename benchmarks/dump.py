"""`enrich --all-wikidata` on a 2 GB dump, beside pigz | grep | wikibase-dump-filter.

Needs pigz, lbzip2 and npm. The peer only filters lines; Entourage also reads the class hierarchy,
derives every attribute and fills a store.
"""

import gzip
import random
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from .harness import DATA, ENTOURAGE, WORK, measure, new_store, report

SIZE = 2 * 10**9
SHARE_WITH_HANDLE, SHARE_WITH_SUBCLASS = 0.004, 0.035
REPEATS = 3


def _statement(name: str, value: object) -> list[dict[str, Any]]:
    snak = {"snaktype": "value", "property": name, "datavalue": {"value": value}}
    return [{"mainsnak": snak, "type": "statement", "rank": "normal"}]


def _lines() -> Iterator[bytes]:
    """Real entities under new ids, with handles and parent classes given out at random."""
    with gzip.open(DATA / "world/raw-entities.json.gz") as file:
        entities = [orjson.loads(line.rstrip(b",\n")) for line in file if line.startswith(b"{")]
    chance, written, number = random.Random(1), 0, 10**8
    while written < SIZE:
        number += 1
        entity = chance.choice(entities)
        claims = dict(entity.get("claims") or {})
        for name in ("P2002", "P8687", "P279"):
            claims.pop(name, None)
        if chance.random() < SHARE_WITH_HANDLE:
            claims["P2002"] = _statement("P2002", f"user{number}")
        if chance.random() < SHARE_WITH_SUBCLASS:
            claims["P279"] = _statement("P279", {"id": f"Q{chance.randrange(10**8, number)}"})
        line = orjson.dumps(entity | {"id": f"Q{number}", "claims": claims})
        written += len(line)
        yield line


def _dump(packer: str, suffix: str) -> Path:
    path = WORK / f"dump.json.{suffix}"
    if not path.exists():
        partial = path.with_suffix(".partial")
        with (
            partial.open("wb") as file,
            subprocess.Popen([packer], stdin=subprocess.PIPE, stdout=file) as process,
        ):
            assert process.stdin
            for position, line in enumerate(_lines()):
                process.stdin.write((b",\n" if position else b"[\n") + line)
            process.stdin.write(b"\n]\n")
        partial.rename(path)
    return path


def _peer() -> Path:
    program = WORK / "node_modules/.bin/wikibase-dump-filter"
    if not program.exists():
        install = ["npm", "install", "--silent", "--prefix", WORK, "wikibase-dump-filter"]
        subprocess.run(install, check=True)
    return program


def _compare(packer: str, suffix: str, repeats: int) -> list[str]:
    dump, theirs, ours = _dump(packer, suffix), [], []
    pipeline = (
        f"{packer} -dc {shlex.quote(str(dump))} | grep -F '\"P2002\"' | "
        f"{shlex.quote(str(_peer()))} --claim P2002 --quiet"
    )
    for _ in range(repeats):
        theirs.append(measure("bash", "-o", "pipefail", "-c", pipeline))
        options = ("--all-wikidata", "--wikidata-dump", dump, "--db", new_store("dump"), "--json")
        ours.append(measure(ENTOURAGE, "enrich", *options))
    peer, own = (min(costs, key=lambda cost: cost.cpu_seconds) for costs in (theirs, ours))
    matched = orjson.loads(own.output)["counts"]["matched"]
    if matched != peer.output.count("\n"):
        raise RuntimeError("The two found different accounts")
    return [
        packer,
        f"{matched}",
        f"{peer.cpu_seconds:.1f} s",
        f"{own.cpu_seconds:.1f} s",
        f"{peer.cpu_seconds / own.cpu_seconds:.1f}x",
        f"{own.peak_megabytes:.0f} MB",
    ]


def main() -> None:
    rows = [_compare("pigz", "gz", REPEATS)]
    if "--no-bzip2" not in sys.argv:
        rows.append(_compare("lbzip2", "bz2", 1))
    columns = ("Peer's unpacker", "Accounts", "Peer CPU", "Entourage CPU", "Ratio", "Peak memory")
    report("A 2 GB Wikidata dump", columns, rows)


if __name__ == "__main__":
    main()
