"""Paths into JSON records, in the notation that data/shapes.toml explains."""

import re
from collections.abc import Callable
from operator import methodcaller
from typing import Any

from . import steps

Getter = Callable[[Any], Any]


def getter(path: str | None) -> Getter:
    if path is None or path.isidentifier():
        return methodcaller("get", path)
    first, _, others = path.partition(" | ")
    if not others:
        return _matching(*first.split("~", 1)) if "~" in first else _steps(first.split("."))
    get, otherwise = getter(first), getter(others)
    return lambda record: otherwise(record) if (value := get(record)) in (None, "") else value


def first_keys(path: str) -> set[str]:
    """The keys of a record that a path can start with."""
    return {re.split(r"[.~]", each)[0] for each in path.split(" | ")}


def _matching(path: str, pattern: str) -> Getter:
    get, search = getter(path), re.compile(pattern).search

    def matching(record: Any) -> str | None:
        value = get(record)
        for each in value if "*" in path and value else [value]:
            if isinstance(each, str | int) and (match := search(str(each))):
                return match[match.lastindex or 0]
        return None

    return matching


def _steps(names: list[str]) -> Getter:
    if not any(names):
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
