"""The explorer's pages. They are rendered here and run no script."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse

from .. import api
from ..export.charts import bars, largest_first, part_bar
from ..export.reports import environment, style_sheet
from .parameters import OpenStore, Paged

router = APIRouter(include_in_schema=False)

_TABLE_FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines", "parquet": "Parquet"}

_TEMPLATES = environment("entourage.web")

_ROWS_A_PAGE = 50


@dataclass(frozen=True)
class Search:
    """A search lives wholly in its URL. This gives the URLs that are one click away from it."""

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
        return max(1, ceil(total / _ROWS_A_PAGE))


def _url(path: str, pairs: list[tuple[str, Any]]) -> str:
    return f"{path}?{urlencode(pairs)}" if pairs else path


def render(request: Request, template: str, status_code: int = 200, **values: Any) -> HTMLResponse:
    text = _TEMPLATES.get_template(template).render(
        here=request.scope["path"], item_url=api.item_url, **values
    )
    return HTMLResponse(text, status_code)


@router.get("/")
def overview(request: Request, store: OpenStore) -> Response:
    status = api.status(db=store)
    everyone = api.browse(limit=0, db=store)
    people = api.browse(limit=0, kind="person", db=store)
    all_, persons = Search("/celebrities", {}), Search("/celebrities", {"kind": "person"})
    return render(
        request,
        "overview.html",
        status=status,
        people=people.total,
        age=bars(people.facets["age_bucket"], lambda age: persons.toggle_url("age_bucket", age)),
        gender=bars(people.facets["gender"], lambda gender: persons.toggle_url("gender", gender)),
        famous_for=bars(
            largest_first(everyone.facets["famous_for"]),
            lambda category: all_.toggle_url("famous_for", category),
        ),
        coverage=[part_bar(name, each.known, each.of) for name, each in status.coverage.items()],
        statuses=bars(dict(sorted(status.accounts.items(), key=lambda pair: -pair[1]))),
    )


@router.get("/celebrities")
def celebrities(request: Request, asked: Annotated[Paged, Query()], store: OpenStore) -> Response:
    formats = _TABLE_FORMATS | {"ttl": "RDF"}
    return _listing(request, "celebrities.html", asked, asked.filters(), formats, store)


@router.get("/review")
def review(request: Request, asked: Annotated[Paged, Query()], store: OpenStore) -> Response:
    filters = asked.filters() | api.Filters(needs_review=True)
    return _listing(request, "review.html", asked, filters, _TABLE_FORMATS, store)


def _listing(
    request: Request,
    template: str,
    asked: Paged,
    filters: api.Filters,
    formats: dict[str, str],
    store: api.Store,
) -> Response:
    offset = (asked.page - 1) * _ROWS_A_PAGE
    page = api.browse(sort=asked.sort, limit=_ROWS_A_PAGE, offset=offset, db=store, **filters)
    # A typed URL may spell a value loosely, but a facet's link has to recognise it as chosen.
    spelled = {facet: list(values) for facet, values in page.chosen.items()}
    search = Search(request.scope["path"], {**filters, **spelled}, asked.sort, asked.page)
    return render(
        request,
        template,
        page=page,
        search=search,
        formats=formats,
        platforms=api.PLATFORMS,
        unmatched=_unmatched(asked.name, store) if asked.name and not page.total else [],
    )


def _unmatched(handle: str, store: api.Store) -> list[api.Account]:
    """What became of a handle that finds nobody."""
    try:
        return [each.accounts[0] for each in api.show(handle, db=store) if not each.wikidata]
    except api.InputError:
        return []


@router.get("/celebrities/{wikidata}")
def celebrity(request: Request, wikidata: str, store: OpenStore) -> Response:
    return render(request, "celebrity.html", profile=stored_profile(wikidata, store))


def stored_profile(wikidata: str, store: api.Store) -> api.Profile:
    if profile := api.profile(wikidata.upper(), db=store):
        return profile
    raise HTTPException(404, f"The store has no celebrity with the Wikidata id {wikidata}.")


@router.get("/docs")
def docs(request: Request) -> Response:
    """In place of FastAPI's own page, which loads its script from another site."""
    return render(request, "docs.html", schema=request.app.openapi(), server=str(request.base_url))


@router.get("/base.css")
def shared_styles() -> Response:
    return Response(style_sheet("base"), media_type="text/css")
