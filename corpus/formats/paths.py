"""Paths into JSON records, in the notation that data/shapes.toml explains."""

import re
from collections.abc import Callable
from operator import methodcaller
from typing import Any

from . import steps

Getter = Callable[[Any], Any]
"""Gives a record's value, or None."""


def getter(path: str | None) -> Getter:
    if path is None:
        return methodcaller("get", None)
    first, _, others = path.partition(" | ")
    if not others:
        return _matching(*first.split("~", 1)) if "~" in first else _walk(first)
    get, otherwise = getter(first), getter(others)
    return lambda record: otherwise(record) if (value := get(record)) in (None, "") else value


def first_keys(path: str) -> set[str]:
    """The keys of a record that a path can start with."""
    return {re.split(r"[.~]", each)[0] for each in path.split(" | ")}


def _matching(path: str, pattern: str) -> Getter:
    get, search = _walk(path), re.compile(pattern).search

    def matching(record: Any) -> str | None:
        value = get(record)
        for each in value if "*" in path and value else [value]:
            if isinstance(each, str | int) and (match := search(str(each))):
                return match[match.lastindex or 0]
        return None

    return matching


def _walk(path: str) -> Getter:
    if path == ".":
        return lambda record: record
    # The commonest case by far. A path always starts at an object.
    return methodcaller("get", path) if path.isidentifier() else _steps(path.split("."))


def _steps(names: list[str]) -> Getter:
    if not names:
        return lambda value: value
    name, rest = names[0], _steps(names[1:])
    if name == "*":
        return lambda value: [rest(each) for each in value] if type(value) is list else None
    if name.isdigit():
        at = int(name)
        return lambda value: rest(value[at]) if type(value) is list and len(value) > at else None
    if name.endswith("()"):
        step = getattr(steps, name[:-2])
        return lambda value: None if value is None else rest(step(value))
    if len(names) == 1:
        return lambda value: value.get(name) if type(value) is dict else None
    return lambda value: rest(value.get(name)) if type(value) is dict else None
