"""A search lives wholly in its URL. These are the URLs one click away from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any
from urllib.parse import urlencode

from .. import api

ROWS_A_PAGE = 50


@dataclass(frozen=True)
class Search:
    path: str
    filters: Mapping[str, Any]
    sort: str = "followers"
    page: int = 1

    def chosen(self, name: str) -> list[Any]:
        value = self.filters.get(name, [])
        return value if isinstance(value, list) else [value]

    def pairs(self, without: Collection[str] = ()) -> list[tuple[str, Any]]:
        pairs = [(name, value) for name in self.filters for value in self.chosen(name)]
        if self.sort != Search.sort:
            pairs.append(("sort", self.sort))
        return [(name, value) for name, value in pairs if name not in without]

    def url(self, page: int = 1) -> str:
        # The path itself says whether it is the list for review.
        pairs = self.pairs(without=["needs_review"])
        return _url(self.path, pairs if page == 1 else [*pairs, ("page", page)])

    def toggle_url(self, name: str, value: Any) -> str:
        chosen = self.chosen(name)
        values = [each for each in chosen if each != value] if value in chosen else [*chosen, value]
        return replace(self, filters={**self.filters, name: values}).url()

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


def _url(path: str, pairs: list[tuple[str, Any]]) -> str:
    return f"{path}?{urlencode(pairs)}" if pairs else path
