"""A page's search, which lives wholly in its URL: reading it, and the URLs one click away."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, Self, get_origin
from urllib.parse import urlencode

from fastapi import Request
from pydantic import ValidationError

from .. import api
from .parameters import Filtered, Paged, strangers, unknown_parameter

ROWS_A_PAGE = 50

# The ends of a range are checked together, and a fault in either is filed under the first.
_UPPER_ENDS = {"born_from": "born_to", "min_followers": "max_followers"}
_LABELS = {"born_from": "born", "min_followers": "followers"}
_WITH_SEPARATORS = re.compile(r"\d{1,3}(,\d{3})+")


@dataclass(frozen=True)
class Search:
    path: str
    filters: Mapping[str, Sequence[str]]
    """As typed, so that the form can show a bad value again."""
    sort: str = "followers"
    page: int = 1
    faults: Mapping[str, str] = field(default_factory=dict)
    """What is wrong, by parameter."""
    ignored: Sequence[str] = ()

    def chosen(self, name: str) -> Sequence[str]:
        return self.filters.get(name, ())

    def text(self, name: str) -> str:
        return ", ".join(self.chosen(name))

    def label(self, name: str) -> str:
        return _LABELS.get(name, name)

    def narrowed(self, name: str, *values: str) -> Self:
        return replace(self, filters={**self.filters, name: values})

    def without(self, name: str, value: str) -> Self:
        return self.narrowed(name, *(each for each in self.chosen(name) if each != value))

    def without_faults(self) -> Self:
        bad = {name for first in self.faults for name in _group(first)}
        return replace(self, filters={n: each for n, each in self.filters.items() if n not in bad})

    def pairs(self) -> list[tuple[str, str]]:
        pairs = [(name, value) for name, values in self.filters.items() for value in values]
        return pairs if self.sort == Search.sort else [*pairs, ("sort", self.sort)]

    def url(self, page: int = 1) -> str:
        """It leads past the filters, which fill a phone's screen."""
        # The path itself says whether it is the list for review.
        pairs = self.narrowed("needs_review").pairs() + ([("page", str(page))] if page > 1 else [])
        return f"{_url(self.path, pairs)}#results"

    def direction(self, column: str) -> str | None:
        """As `aria-sort` spells it."""
        order = api.order_of(self.sort)
        if order.column != column:
            return None
        return "descending" if order.descending else "ascending"

    def sort_url(self, column: str) -> str:
        turn = {"ascending": ":desc", "descending": ":asc", None: ""}[self.direction(column)]
        return replace(self, sort=column + turn).url()

    def download_url(self, extension: str) -> str:
        return _url(f"/api/download/celebrities.{extension}", self.pairs())

    def pages(self, total: int) -> int:
        return max(1, ceil(total / ROWS_A_PAGE))


def read_search(request: Request) -> tuple[Search, api.Filters]:
    """The search as it was typed, with its faults, and those of its filters that have none."""
    typed = {
        name: values
        for name in Paged.model_fields
        if (values := [text for text in request.query_params.getlist(name) if text.strip()])
    }
    # Other sites add parameters of their own to a link, so only a near miss is taken for a slip.
    unknown = strangers(request, Paged.model_fields)
    faults = {name: unknown_parameter(name, meant) for name, meant in unknown.items() if meant}
    sound: dict[str, Any] = {}
    for first in (name for name in Paged.model_fields if name not in _UPPER_ENDS.values()):
        given = {name: _value(name, typed[name]) for name in _group(first) if name in typed}
        if given and (fault := _fault(given)):
            faults[first] = fault
        else:
            sound |= given
    asked = Paged.model_validate(sound)
    # A typed URL may spell a value loosely, but its box has to be ticked all the same.
    checked = api.check_filters(asked.filters())
    spelled = {**checked.facets, "platform": checked.platforms}
    filters = {n: spelled.get(n) or each for n, each in typed.items() if n in Filtered.model_fields}
    ignored = [name for name in unknown if name not in faults]
    search = Search(request.scope["path"], filters, asked.sort, asked.page, faults, ignored)
    return search, asked.filters()


def _group(first: str) -> list[str]:
    return [first, _UPPER_ENDS[first]] if first in _UPPER_ENDS else [first]


def _value(name: str, texts: list[str]) -> str | list[str]:
    if get_origin(Paged.model_fields[name].annotation) is list:
        return texts
    text = ", ".join(texts).strip()
    # The pages themselves write a count as 10,000.
    is_count = name.endswith("followers") and _WITH_SEPARATORS.fullmatch(text)
    return text.replace(",", "") if is_count else text


def _fault(given: Mapping[str, Any]) -> str | None:
    try:
        asked = Paged.model_validate(given)
        api.check_filters(asked.filters())
        api.order_of(asked.sort)
    except ValidationError as error:
        first = error.errors()[0]
        is_text = first["type"] == "int_parsing"
        return f"{first['input']!r} is not a whole number." if is_text else f"{first['msg']}."
    except api.InputError as error:
        # The message stands beside its fields, so it need not name them.
        return re.sub(r" of `\w+` and `\w+`", "", str(error))
    return None


def _url(path: str, pairs: list[tuple[str, str]]) -> str:
    return f"{path}?{urlencode(pairs)}" if pairs else path
