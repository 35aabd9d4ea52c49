"""`enrich --all-wikidata` on a 10 GB dump, beside pigz | grep | wikibase-dump-filter.

Needs pigz, lbzip2 and npm. The peer only filters lines; Entourage also reads the class hierarchy,
derives every attribute and fills a store.
"""

import argparse
import gzip
import random
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from .harness import DATA, ENTOURAGE, WORK, measure, new_store, report

GZIP_GIGABYTES, BZIP2_GIGABYTES = 10, 2
"""Unpacked. The peer takes six times as long on bzip2."""
SHARE_WITH_HANDLE, SHARE_WITH_SUBCLASS = 0.004, 0.035


def _statement(name: str, value: object) -> list[dict[str, Any]]:
    snak = {"snaktype": "value", "property": name, "datavalue": {"value": value}}
    return [{"mainsnak": snak, "type": "statement", "rank": "normal"}]


def _lines(gigabytes: float) -> Iterator[bytes]:
    """Real entities under new ids, with handles and parent classes given out at random."""
    with gzip.open(DATA / "world/raw-entities.json.gz") as file:
        entities = [orjson.loads(line.rstrip(b",\n")) for line in file if line.startswith(b"{")]
    chance, written, number = random.Random(1), 0, 10**8
    while written < gigabytes * 10**9:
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


def _dump(packer: str, suffix: str, gigabytes: float) -> Path:
    path = WORK / f"dump-{gigabytes:g}.json.{suffix}"
    if not path.exists():
        partial = path.with_suffix(".partial")
        with (
            partial.open("wb") as file,
            subprocess.Popen([packer], stdin=subprocess.PIPE, stdout=file) as process,
        ):
            assert process.stdin
            for position, line in enumerate(_lines(gigabytes)):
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


def _compare(packer: str, suffix: str, gigabytes: float) -> list[str]:
    dump = _dump(packer, suffix, gigabytes)
    pipeline = (
        f"{packer} -dc {shlex.quote(str(dump))} | grep -F '\"P2002\"' | "
        f"{shlex.quote(str(_peer()))} --claim P2002 --quiet"
    )
    peer = measure("bash", "-o", "pipefail", "-c", pipeline)
    options = ("--all-wikidata", "--wikidata-dump", dump, "--db", new_store("dump"), "--json")
    own = measure(ENTOURAGE, "enrich", *options)
    matched = orjson.loads(own.output)["counts"]["matched"]
    if matched != peer.output.count("\n"):
        raise RuntimeError("The two found different accounts")
    return [
        packer,
        f"{gigabytes:g} GB",
        f"{matched}",
        f"{peer.cpu_seconds:.1f} s",
        f"{own.cpu_seconds:.1f} s",
        f"{peer.cpu_seconds / own.cpu_seconds:.1f}x",
        f"{own.peak_megabytes:.0f} MB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gzip", type=float, nargs="*", default=[GZIP_GIGABYTES], metavar="GB")
    parser.add_argument("--bzip2", type=float, nargs="*", default=[BZIP2_GIGABYTES], metavar="GB")
    sizes = parser.parse_args()
    rows = [_compare("pigz", "gz", size) for size in sizes.gzip]
    rows += [_compare("lbzip2", "bz2", size) for size in sizes.bzip2]
    costs = ("Peer CPU", "Entourage CPU", "Ratio", "Peak memory")
    report("A Wikidata dump", ("Peer's unpacker", "Unpacked", "Accounts", *costs), rows)


if __name__ == "__main__":
    main()
