"""Reads a model of format 1 as a document of format 2.

Format 1 wrote each object as {"ClassName": fields}, under the names that the code had then. It
kept every training user's scores, which are dropped: such a user is now scored as a stranger is.
"""

from collections.abc import Callable
from typing import Any

import polars as pl

from ..options import BINARY
from .folds import NO_TRAINING_FOLDS
from .known_words import EVERYDAY_WORDS, is_word

Json = dict[str, Any]

_LEAST_SHARE = 0.25
"""The file does not tell how many of its users' words were everyday ones, so this is cautious."""
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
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
    classifier, origin = model["classifier"], model["provenance"]["label_origin"]
    document = {
        "classes": classifier["classes_"],
        "training": model["provenance"] | {"held_out_accuracy": None},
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
                "centre": svm["centre"],
            }
            for svm in classifier["svms_"]
        ],
        "stacker": classifier["stacker_"],
        "training_folds": NO_TRAINING_FOLDS,
        "borrowed": [],
        "adds_names": origin.endswith("first names"),
    }
    if origin.startswith("declared pronouns") and document["classes"] == [*BINARY, "non-binary"]:
        _drop_third_class(document)
    return document | {"known_words": _known_words(document["svms"])}


def _drop_third_class(document: Json) -> None:
    """Declarations made a class of non-binary users, who are no longer guessed at."""
    document["classes"].pop()
    document["training"]["class_counts"].pop("non-binary")
    document["stacker"]["offsets"] = document["stacker"]["offsets"][..., :2]
    for svm in document["svms"]:
        svm["weights"] = svm["weights"][..., :2]


def _known_words(svms: list[Json]) -> Json | None:
    """From the vocabulary of `ngrams`, if it is of a language with spaces between its words."""
    tables = [each["tables"] for svm in svms for each in svm["groups"] if each["name"] == "ngrams"]
    if not tables:
        return None
    terms = tables[0]["words"].sort("idf", "term")["term"]
    words = terms.filter(is_word(terms))[:EVERYDAY_WORDS]
    is_spaced = not words.is_empty() and words.str.contains(_UNSPACED).sum() < len(words) / 10
    return {"words": words.to_list(), "least_share": _LEAST_SHARE} if is_spaced else None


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
