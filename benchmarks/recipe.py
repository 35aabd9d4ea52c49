"""The peer: the scikit-learn recipe that won PAN's author profiling, from files to files.

python -m benchmarks.recipe train CORPUS.zip MODEL
python -m benchmarks.recipe predict POSTS.csv MODEL OUTPUT.csv
"""

import csv
import sys
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import joblib
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC

WORDS: dict[str, Any] = {"ngram_range": (1, 2)}
CHARACTERS: dict[str, Any] = {"analyzer": "char_wb", "ngram_range": (3, 5)}


def recipe() -> Pipeline:
    parts = (TfidfVectorizer(min_df=2, sublinear_tf=True, **each) for each in (WORDS, CHARACTERS))
    return make_pipeline(make_union(*parts), LinearSVC())


def read_pan(path: str | Path) -> tuple[dict[str, str], dict[str, str]]:
    """Each author's posts as one text, and their gender."""
    with zipfile.ZipFile(path) as archive:
        truth = (line.split(":::") for line in archive.read("truth.txt").decode().split())
        genders = {row[0]: "female" if row[1][0] in "fF" else "male" for row in truth}
        authors = {a: ElementTree.fromstring(archive.read(f"{a}.xml")) for a in genders}
    texts = {a: "\n".join(d.text or "" for d in xml.iter("document")) for a, xml in authors.items()}
    return texts, genders


def train(corpus: str, model: str) -> None:
    texts, genders = read_pan(corpus)
    joblib.dump(recipe().fit(list(texts.values()), list(genders.values())), model)


def predict(posts: str, model: str, output: str) -> None:
    texts = defaultdict(list)
    with Path(posts).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            texts[row["user"]].append(row["text"])
    genders = joblib.load(model).predict(["\n".join(each) for each in texts.values()])
    with Path(output).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("user", "gender"), *zip(texts, genders, strict=True)])


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
