"""The model file: a zip of JSON, NumPy arrays and Parquet, laid out as in docs/model-file.md.

Every key is spelt out here, so that renaming something in the code never changes the format.
Loading a file never runs code from it.
"""

import io
import os
import zipfile
import zlib
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import polars as pl

from ...core.errors import InputError
from ..data.text import Language
from ..features.base import FeatureGroup, Source
from ..features.lexicon import LexiconShares
from ..features.registry import GROUPS
from ..features.terms import Terms
from ..language.cleanup import CleanUp
from ..language.lexicon import Lexicon
from .format_1 import upgraded
from .known_words import KnownWords
from .model import Model, Provenance, Stack
from .stacker import Stacker
from .svm import LinearSVM, Scaling

FORMAT_VERSION = 2
"""Raise it, and migrate the old one, when a key changes or a feature comes to mean otherwise."""

BUNDLED_MODEL = Path(__file__).parents[1] / "bundled" / "data" / "gender.model"

Json = dict[str, Any]

_MANIFEST = "entourage-model.json"
_TRAINING = (
    *("corpus", "target", "label_origin", "class_counts"),
    *("preset", "groups", "method", "held_out_accuracy"),
)
_STACKER = ("sources", "knots", "weights", "offsets")
_DAMAGE = (zipfile.BadZipFile, zlib.error, pl.exceptions.PolarsError, EOFError, RuntimeError)
_WRONG_SHAPE = (LookupError, TypeError, ValueError, AttributeError)


def write_model(model: Model, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:

        def add(name: str, content: bytes) -> str:
            # With no date, so that the same training gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content)
            return name

        def member(value: object) -> Json:
            buffer, number = io.BytesIO(), len(archive.filelist)
            if isinstance(value, pl.DataFrame):
                value.write_parquet(buffer)
                return {"$table": add(f"{number}.parquet", buffer.getvalue())}
            np.save(buffer, np.asarray(value), allow_pickle=False)
            return {"$array": add(f"{number}.npy", buffer.getvalue())}

        add(_MANIFEST, orjson.dumps(_document(model), default=member))


def read_model(path: str | os.PathLike[str]) -> Model:
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no model at {path}. Make one with `entourage train`.")
    try:
        with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as archive:
            manifest = orjson.loads(archive.read(_MANIFEST))
            version = manifest["version"]
            if version == 1:
                return _model(upgraded(manifest, lambda name: _member(archive, name)))
            if version == FORMAT_VERSION:
                return _model(_with_members(manifest, archive))
    except (*_DAMAGE, *_WRONG_SHAPE) as error:
        raise InputError(
            f"{path} is damaged, or is not a model ({error}). Copy it again, or train a new one."
        ) from error
    raise InputError(
        f"{path} is in model format {version}, and this Entourage reads formats up to "
        f"{FORMAT_VERSION}. Upgrade Entourage."
    )


def bundled_model() -> Model:
    return _read_once(BUNDLED_MODEL)


_read_once = cache(read_model)


def _document(model: Model) -> Json:
    stack, language, known = model.stack, model.stack.language, model.stack.known_words
    cleans_up = any(isinstance(each, LexiconShares) and each.clean_up for each in stack.groups)
    return {
        "version": FORMAT_VERSION,
        "classes": stack.classes,
        "training": _values(model.provenance, _TRAINING),
        "last_posts": model.last_posts,
        "min_followers": model.min_followers,
        "learned_exclusions": model.learned_exclusions,
        "lexicon": language.lexicon.to_json(),
        "clean_up": language.clean_up.to_json() if cleans_up else None,
        "svms": [
            {
                "groups": [_group_document(group) for group in svm.groups],
                "scaling": svm.scaling and {"mean": svm.scaling.mean, "spread": svm.scaling.spread},
                "weights": svm.weights,
                "centre": svm.centre,
            }
            for svm in stack.svms
        ],
        "stacker": _values(stack.stacker, _STACKER),
        "training_folds": stack.training_folds,
        "known_words": known and {"words": known.words.to_list(), "least_share": known.least_share},
        "borrowed": list(stack.borrowed),
        "adds_names": stack.adds_names,
    }


def _group_document(group: FeatureGroup) -> Json:
    if not isinstance(group, GROUPS.get(group.name, ())):
        raise InputError(f"A model with an unregistered group, {group.name}, cannot be saved.")
    tables = {name: terms.table for name, terms in group.learned_.items()}
    return {"name": group.name, "options": asdict(group), "tables": tables}


def _model(document: Json) -> Model:
    svms = [
        LinearSVM(
            [_group(each) for each in svm["groups"]],
            svm["scaling"] and Scaling(svm["scaling"]["mean"], svm["scaling"]["spread"]),
            svm["weights"],
            svm.get("centre"),
        )
        for svm in document["svms"]
    ]
    known, borrowed = document["known_words"], [Source(each) for each in document["borrowed"]]
    clean_up = document["clean_up"] and CleanUp.from_json(document["clean_up"])
    stack = Stack(
        document["classes"],
        svms,
        Stacker(*(document["stacker"][key] for key in _STACKER)),
        document["training_folds"],
        known and KnownWords(pl.Series(known["words"], dtype=pl.String), known["least_share"]),
        Language(Lexicon.from_json(document["lexicon"]), clean_up),
        borrowed,
        bundled_model().stack if {*borrowed} - {Source.NAMES} else None,
        document["adds_names"],
    )
    training = document["training"] | {"groups": tuple(document["training"]["groups"])}
    return Model(
        stack,
        document["last_posts"],
        document["min_followers"],
        Provenance(*(training[key] for key in _TRAINING)),
        document["learned_exclusions"],
    )


def _group(document: Json) -> FeatureGroup:
    group = GROUPS[document["name"]](**document["options"])
    group.learned_ = {name: Terms(table) for name, table in document["tables"].items()}
    return group


def _values(record: object, keys: tuple[str, ...]) -> Json:
    """A dataclass's fields in order, under the format's own keys."""
    return dict(zip(keys, vars(record).values(), strict=True))


def _with_members(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_with_members(each, archive) for each in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and isinstance(name := value.get("$array") or value.get("$table"), str):
        return _member(archive, name)
    return {key: _with_members(each, archive) for key, each in value.items()}


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    if name.endswith(".npy"):
        return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
    return pl.read_parquet(archive.read(name)).rechunk()
