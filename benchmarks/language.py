"""Lexicon counts beside liwc, and clean-up beside symspellpy, on PAN 2018's training posts.

Each side is one process, from the same file of posts to its result. It prints the CPU time that its
imports took, so that the job, which includes loading dictionaries, can be shown with and without.
"""

import json
import subprocess
import sys
import venv
from pathlib import Path

import polars as pl

from entourage.classify.language.lexicon import Lexicon
from entourage.corpus.reading import read_corpus

from .harness import DATA, WORK, measure, report

PEERS = WORK / "language-peers"

OURS = """
import sys, time
import polars as pl
from entourage.classify.language.cleanup import CleanUp
from entourage.classify.language.lexicon import Lexicon
from entourage.classify.data.text import Language, Text

print(time.process_time())
posts = pl.read_ndjson(sys.argv[1]).with_columns(created_at=None, is_repost=False)
sizes = posts.group_by("user", maintain_order=True).len()["len"].to_numpy()
cleaning = sys.argv[3] == "clean"
language = Language(Lexicon.read(sys.argv[2]), CleanUp.default() if cleaning else CleanUp([], {}))
text = Text.read(posts, sizes)
categories, _ = text.vocabulary.categories(language, clean_up=cleaning)
assert (text.counts @ categories).nnz
"""
LIWC = """
import collections, json, re, sys, time
import liwc

print(time.process_time())
parse, _ = liwc.load_token_parser(sys.argv[2])
counts = collections.defaultdict(collections.Counter)
for post in map(json.loads, open(sys.argv[1])):
    tokens = re.findall(r"[\\w']+", post["text"].lower())
    counts[post["user"]].update(category for token in tokens for category in parse(token))
assert any(counts.values())
"""
SYMSPELL = """
import functools, importlib.resources, json, re, sys, time
from symspellpy import SymSpell, Verbosity

print(time.process_time())
speller = SymSpell()
words = importlib.resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
assert speller.load_dictionary(words, 0, 1)

def correct(word):
    return speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term

if sys.argv[2] == "cached":
    correct = functools.cache(correct)
for post in map(json.loads, open(sys.argv[1])):
    prose = re.sub(r"https?://\\S+|[@#]\\w+", " ", post["text"].lower())
    [correct(word) for word in re.findall(r"[a-z']{4,}", prose)]
"""


def peers_python() -> Path:
    python = PEERS / "bin" / "python"
    if not python.exists():
        venv.create(PEERS, with_pip=True)
    install = [python, "-m", "pip", "install", "-q", "liwc", "symspellpy", "editdistpy"]
    subprocess.run(install, check=True)
    return python


def save_dic(path: Path) -> Path:
    """The open lexicon as a LIWC dictionary, less the symbols that liwc would take for syntax."""
    lexicon = Lexicon.default()
    header = [f"{number}\t{name}" for number, name in enumerate(lexicon.categories)]
    entries = [
        "\t".join([entry, *map(str, numbers)])
        for entry, numbers in lexicon.entries.items()
        if entry[0].isalnum()
    ]
    path.write_text("\n".join(["%", *header, "%", *entries]), encoding="utf-8")
    return path


def save_posts(posts: pl.DataFrame, path: Path) -> Path:
    rows = posts.select("user", "text").iter_rows(named=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def compare(title: str, posts: int, commands: dict[str, tuple[object, ...]]) -> None:
    costs = {name: measure(*command) for name, command in commands.items()}
    jobs = {name: cost.cpu_seconds - float(cost.output) for name, cost in costs.items()}
    ours = next(iter(jobs.values()))
    report(
        f"{title}, {posts:,} posts",
        ["Tool", "CPU seconds with imports", "Without", "Posts a second", "Time beside the first"],
        [
            (
                name,
                f"{costs[name].cpu_seconds:.1f}",
                f"{job:.1f}",
                f"{posts / job:,.0f}",
                f"{job / ours:.1f}x",
            )
            for name, job in jobs.items()
        ],
    )


def main() -> None:
    peer, dic = peers_python(), save_dic(WORK / "language.dic")
    posts = read_corpus(DATA / "pan18" / "train.zip").posts.collect().sort("user")
    file = save_posts(posts, WORK / "language.jsonl")
    compare(
        "Lexicon counts",
        len(posts),
        {
            "Entourage": (sys.executable, "-c", OURS, file, dic, "raw"),
            "liwc": (peer, "-c", LIWC, file, dic),
        },
    )
    compare(
        "Spelling",
        len(posts),
        {
            "Entourage, with all clean-up and lexicon counts": (
                sys.executable,
                "-c",
                OURS,
                file,
                dic,
                "clean",
            ),
            "symspellpy, each token": (peer, "-c", SYMSPELL, file, "plain"),
            "symspellpy, each distinct word": (peer, "-c", SYMSPELL, file, "cached"),
        },
    )


if __name__ == "__main__":
    main()
