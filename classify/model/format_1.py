"""Reads a model of format 1 as a document of format 2.

Format 1 wrote each object as {"ClassName": fields}, under the names that the code had then. It
kept every training user's scores, which are dropped: such a user is now scored as a stranger is.
"""

from collections.abc import Callable
from typing import Any

import polars as pl

from .folds import NO_TRAINING_FOLDS

Json = dict[str, Any]

_GROUP_NAMES = {
    "LexiconShares": "lexicon",
    "Behaviour": "behaviour",
    "CelebrityAge": "age",
    "CelebrityGender": "celebrity-gender",
    "CelebrityField": "famous-for",
    "ScreenName": "screen-name",
    "Ngrams": "ngrams",
    "Style": "style",
    "Followed": "followed",
    "Knowledge": "knowledge",
    "CelebrityLanguage": "celebrity-language",
}


def upgraded(manifest: Json, member: Callable[[str], Any]) -> Json:
    model = _decoded(manifest["model"], member)
    classifier = model["classifier"]
    return {
        "classes": classifier["classes_"],
        "training": model["provenance"],
        "last_posts": model["settings"]["last_posts"],
        "min_followers": model["settings"]["min_followers"],
        "learned_exclusions": model["learned_exclusions"],
        "lexicon": model["language"]["lexicon"],
        "clean_up": model["language"]["clean_up"],
        "svms": [
            {
                "groups": [_group(each) for each in svm["group"].get("groups_", [svm["group"]])],
                "scaling": svm["scaling"],
                "weights": svm["weights"][None],
                "centres": svm["centre"][None],
            }
            for svm in classifier["svms_"]
        ],
        "stacker": classifier["stacker_"],
        "held_out": classifier["reference_"],
        "training_folds": NO_TRAINING_FOLDS,
    }


def _decoded(value: Any, member: Callable[[str], Any]) -> Any:
    if isinstance(value, list):
        return [_decoded(each, member) for each in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    match kind:
        case "labels" | "Lexicon" | "CleanUp":
            return content
        case "array" | "frame":
            return member(content)
        case "series":
            return member(content).to_series()
        case "tuple":
            return _decoded(content, member)
        case "dict":
            return {key: _decoded(each, member) for key, each in content.items()}
        case "TermWeights":
            fields = _decoded(content, member)
            return pl.DataFrame({"term": fields["terms"], "idf": fields["idf"]})
        case _:
            return _decoded(content, member) | {"class": kind}


def _group(fields: Json) -> Json:
    name = _GROUP_NAMES[fields.pop("class")]
    tables = {key.removesuffix("_"): value for key, value in fields.items() if key.endswith("_")}
    if "categories" in tables:
        tables["categories"] = pl.DataFrame({"term": tables["categories"]})
    match name:
        case "screen-name":
            tables = {"characters": tables["terms"]}
        case "followed":
            tables["accounts"] = _with_keys(tables["accounts"], "term")
        case "knowledge":
            tables = {"concepts": tables["concepts"].with_columns(label=tables["labels"])}
        case "celebrity-language":
            tables["profiles"] = _with_keys(tables["profiles"], "key")
    options = {key: value for key, value in fields.items() if not key.endswith("_")}
    return {"name": name, "options": options, "tables": tables}


def _with_keys(table: pl.DataFrame, column: str) -> pl.DataFrame:
    """An account was "platform/handle" or, with no handle, "platform/#id"."""
    pattern = r"(?s)^(?<platform>[^/]+)/(?:#(?<id>[0-9]+|did:.+)|(?<handle_key>.*))$"
    keys = table[column].str.extract_groups(pattern).struct.unnest()
    return keys.select("platform", "handle_key", "id").hstack(table.drop(column))
