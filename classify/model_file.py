"""The model file: a zip of JSON, NumPy arrays and Parquet. Loading one never runs code from it."""

from __future__ import annotations

import io
import os
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import polars as pl
from sklearn.base import BaseEstimator

from ..core.errors import InputError
from .classifier import Classifier
from .features.joined import Joined
from .features.registry import GROUPS
from .features.terms import TermWeights
from .language.cleanup import CleanUp
from .language.lexicon import Lexicon
from .memory import Memory
from .model import Model
from .provenance import Provenance
from .reference import Reference
from .settings import Settings
from .stacking import Stacker
from .svm import GroupSVM, Scaling
from .text import Language

FORMAT_VERSION = 1
"""Raise it when a stored class changes, or a feature comes to mean something else."""

_MANIFEST = "entourage-model.json"
_CLASSES: dict[str, Any] = {
    each.__name__: each
    for each in (
        *(Model, Settings, Provenance, Language, Lexicon, CleanUp),
        *(Classifier, GroupSVM, Scaling, Stacker, Reference, Memory),
        *(*GROUPS.values(), Joined, TermWeights),
    )
}
"""The only classes that a file can ask for."""
_DAMAGE = (zipfile.BadZipFile, zlib.error, pl.exceptions.PolarsError, EOFError, RuntimeError)
_WRONG_SHAPE = (LookupError, TypeError, ValueError, AttributeError)


def write_model(model: Model, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        manifest = {"version": FORMAT_VERSION, "model": _encode(model, archive)}
        archive.writestr(zipfile.ZipInfo(_MANIFEST), orjson.dumps(manifest))


def read_model(path: str | os.PathLike[str]) -> Model:
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no model at {path}. Make one with `entourage train`.")
    try:
        with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as archive:
            manifest = orjson.loads(archive.read(_MANIFEST))
            version = manifest["version"]
            model = _decode(manifest["model"], archive) if version == FORMAT_VERSION else None
    except (*_DAMAGE, *_WRONG_SHAPE) as error:
        raise InputError(
            f"{path} is damaged, or is not a model ({error}). Copy it again, or train a new one."
        ) from error
    if not isinstance(model, Model):
        raise InputError(
            f"{path} is in model format {version}, and this Entourage reads format "
            f"{FORMAT_VERSION}. Upgrade Entourage if the file is newer, or train the model again."
        )
    return model


def _encode(value: Any, archive: zipfile.ZipFile) -> Any:
    """Anything but a JSON scalar or list becomes an object of one key, which names its type."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
        return {"labels": value.tolist()}
    if isinstance(value, np.ndarray | pl.Series | pl.DataFrame):
        return _store(value, archive)
    if isinstance(value, list):
        return [_encode(each, archive) for each in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), archive)}
    if isinstance(value, dict):
        return {"dict": {key: _encode(each, archive) for key, each in value.items()}}
    if value is None or isinstance(value, str | int | float):
        return value
    name = type(value).__name__
    if _CLASSES.get(name) is not type(value):
        raise InputError(f"A model that holds a {name} cannot be saved.")
    is_plain = isinstance(value, Lexicon | CleanUp)
    return {name: value.to_json() if is_plain else _encode(_state(value), archive)}


def _state(value: Any) -> dict[str, Any]:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return {name: each for name, each in vars(value).items() if not name.startswith("_")}


def _store(value: np.ndarray | pl.Series | pl.DataFrame, archive: zipfile.ZipFile) -> Any:
    buffer = io.BytesIO()
    if isinstance(value, np.ndarray):
        kind, extension = "array", "npy"
        np.save(buffer, value, allow_pickle=False)
    else:
        kind, extension = "series" if isinstance(value, pl.Series) else "frame", "parquet"
        pl.DataFrame(value).write_parquet(buffer)
    name = f"{len(archive.filelist)}.{extension}"
    archive.writestr(zipfile.ZipInfo(name), buffer.getvalue())
    return {kind: name}


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(each, archive) for each in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    match kind:
        case "labels":
            return np.array(content, dtype=object)
        case "array":
            return np.load(io.BytesIO(archive.read(content)), allow_pickle=False)
        case "series" | "frame":
            frame = pl.read_parquet(archive.read(content)).rechunk()
            return frame if kind == "frame" else frame.to_series()
        case "tuple":
            return tuple(_decode(content, archive))
        case "dict":
            return {key: _decode(each, archive) for key, each in content.items()}
        case "Lexicon" | "CleanUp":
            return _CLASSES[kind].from_json(content)
        case _:
            return _build(_CLASSES[kind], _decode(content, archive))


def _build(kind: Any, state: dict[str, Any]) -> Any:
    if not issubclass(kind, BaseEstimator):
        return kind(**state)
    estimator = kind()
    vars(estimator).update(state)
    return estimator
