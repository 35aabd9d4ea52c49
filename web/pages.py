"""The explorer's pages. They are rendered here and run no script."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from .. import api
from ..core.attributes import AFFILIATIONS
from ..export.charts import Bar, bars, largest_first, part_bar
from ..export.reports import environment, style_sheet
from .parameters import OpenStore
from .search import ROWS_A_PAGE, Search, read_search

router = APIRouter(include_in_schema=False)

_TABLE_FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines", "parquet": "Parquet"}
_MOST_BARS = 10
_BRANDS = {"tiktok": "TikTok", "youtube": "YouTube", "lastfm": "Last.fm"}

_EVERYONE = Search("/celebrities", {})
_PEOPLE = _EVERYONE.narrowed("kind", "person")
_THOSE_WITH = {
    "birth_year": _PEOPLE.narrowed("age_bucket", *api.FACETS["age_bucket"]).url(),
    "gender": _PEOPLE.narrowed("gender", *api.FACETS["gender"]).url(),
    "famous_for": _EVERYONE.narrowed("famous_for", *api.FACETS["famous_for"]).url(),
    "followers": _EVERYONE.narrowed("min_followers", "0").url(),
}
_PAGE_OF_STATUS = {"matched": "/celebrities", "ambiguous": "/review"}


def _with_code(text: str) -> Markup:
    """A message, with what it has between backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _brand(platform: str) -> str:
    return _BRANDS.get(platform, platform.capitalize())


_TEMPLATES = environment("entourage.web")
_TEMPLATES.filters |= {"with_code": _with_code, "brand": _brand}


def render(request: Request, template: str, status_code: int = 200, **values: Any) -> HTMLResponse:
    text = _TEMPLATES.get_template(template).render(here=request.scope["path"], **values)
    return HTMLResponse(text, status_code)


@router.get("/")
def overview(request: Request, store: OpenStore) -> Response:
    status = api.status(db=store)
    everyone = api.browse(limit=0, db=store)
    people = api.browse(limit=0, kind="person", db=store)
    statuses = dict(sorted(status.accounts.items(), key=lambda pair: -pair[1]))
    return render(
        request,
        "overview.html",
        status=status,
        people=people.total,
        age=_bars_of(_PEOPLE, "age_bucket", people.facets["age_bucket"]),
        gender=_bars_of(_PEOPLE, "gender", people.facets["gender"]),
        famous_for=_bars_of(_EVERYONE, "famous_for", largest_first(everyone.facets["famous_for"])),
        affiliations={
            name: _commonest(name, everyone.total, store) for name in ("country", "party")
        },
        coverage=[
            replace(part_bar(name, each.known, each.of), url=_THOSE_WITH.get(name))
            for name, each in status.coverage.items()
        ],
        statuses=[replace(bar, url=_PAGE_OF_STATUS.get(bar.label)) for bar in bars(statuses)],
    )


def _bars_of(search: Search, facet: str, counts: Mapping[str, int]) -> list[Bar]:
    return bars(counts, lambda value: search.narrowed(facet, value).url())


def _commonest(attribute: str, of: int, store: api.Store) -> list[Bar]:
    counts = api.count_rows(attribute, db=store).values[:_MOST_BARS]
    shown = _bars_of(_EVERYONE, attribute, {name: count for name, count in counts if name})
    return [replace(bar, share=count / of) for bar, (_, count) in zip(shown, counts, strict=False)]


@router.get("/celebrities")
def celebrities(request: Request, store: OpenStore) -> Response:
    search, filters = read_search(request)
    name = filters.get("name")
    return render(
        request,
        "celebrities.html",
        422 if search.faults else 200,
        search=search,
        page=_page(search, filters, store),
        formats=_TABLE_FORMATS | {"ttl": "RDF"},
        platforms=api.PLATFORMS,
        unmatched=_unmatched(name, store) if name else [],
    )


@router.get("/review")
def review(request: Request, store: OpenStore) -> Response:
    search, filters = read_search(request)
    if search.faults:
        raise api.InputError(" ".join(search.faults.values()))
    page = _page(search, filters | api.Filters(needs_review=True), store)
    return render(
        request,
        "review.html",
        search=search.narrowed("needs_review", "true"),
        total=page.total,
        cases=zip(page.rows.dicts(), api.review_choices(page.rows, db=store), strict=True),
        formats=_TABLE_FORMATS,
    )


def _page(search: Search, filters: api.Filters, store: api.Store) -> api.Page:
    offset = (search.page - 1) * ROWS_A_PAGE
    return api.browse(sort=search.sort, limit=ROWS_A_PAGE, offset=offset, db=store, **filters)


def _unmatched(handle: str, store: api.Store) -> list[api.Account]:
    """What became of a handle that is stored, but is no celebrity's."""
    try:
        return [each.accounts[0] for each in api.show(handle, db=store) if not each.wikidata]
    except api.InputError:
        return []


@router.get("/celebrities/{wikidata}")
def celebrity(request: Request, wikidata: str, store: OpenStore) -> Response:
    profile = stored_profile(wikidata, store)
    return render(request, "celebrity.html", profile=profile, affiliations=AFFILIATIONS)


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
