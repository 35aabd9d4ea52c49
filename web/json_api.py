"""The JSON API, with the shapes of its bodies. Docstrings and examples appear on the /docs page."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi import Path as InPath
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from .. import api
from .pages import stored_profile
from .parameters import Counted, Listed, OpenStore, Sliced, strangers, unknown_parameter

_MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "ttl": "text/turtle",
    "nt": "application/n-triples",
}

MOST_HANDLES = 10_000


class Attributes(BaseModel):
    """The columns of the `celebrities` view. Unknown is null."""

    wikidata: str | None
    name: str | None
    kind: str | None
    followers: int | None
    birth_year: int | None
    death_year: int | None
    age_bucket: str | None
    gender: str | None
    stated_gender: str | None
    pronoun_gender: str | None
    he_count: int | None
    she_count: int | None
    famous_for: str | None
    famous_for_reason: str | None
    wikipedia_title: str | None
    enriched_at: datetime | None
    description: str | None
    country: str | None
    party: str | None
    office: str | None


class ListedCelebrity(Attributes):
    handles: str | None = Field(description='As "x:ada; instagram:ada.l".')
    doubt: str | None = Field(None, description="Only with needs_review.")
    candidates: str | None = Field(None, description="Only with needs_review: Wikidata ids.")


class Celebrities(BaseModel):
    total: int
    celebrities: list[ListedCelebrity]
    facets: dict[str, dict[str, int]] = Field(
        description="For each facet, how many each value would give under the other filters."
    )


class Handles(BaseModel):
    model_config = ConfigDict(extra="forbid")

    handles: list[str] = Field(max_length=MOST_HANDLES)
    platform: str = "x"


class LookedUp(Attributes):
    handle: str = Field(description="As it was asked for.")
    status: str = Field(description="matched, not_found, ambiguous, pending, failed or not_stored.")


class PastRun(BaseModel):
    """Without its source and its error, which can name the server's files."""

    started_at: datetime
    finished_at: datetime | None
    outcome: str = Field(description="done, stopped, failed, interrupted or unfinished.")
    counts: dict[str, int]


class Health(BaseModel):
    """As `entourage status --json` gives it, without the store's location."""

    last_enriched: datetime | None = Field(description="When the last run that worked ended.")
    accounts: dict[str, int]
    queued: int
    with_errors: int
    oldest_check: datetime | None
    celebrities: int
    articles_owed: int
    coverage: dict[str, api.Coverage]
    runs: list[PastRun] = Field(description="The last five, newest first.")


class Problem(BaseModel):
    detail: str


def _check_parameters(request: Request) -> None:
    """FastAPI passes over a misspelt or repeated parameter, and so answers another question."""
    operation = request.app.openapi()["paths"][request.scope["route"].path][request.method.lower()]
    types = {
        each["name"]: each["schema"].get("type")
        for each in operation.get("parameters", ())
        if each["in"] == "query"
    }
    causes = [unknown_parameter(*pair) for pair in strangers(request, types).items()]
    causes += [
        f"Give {name} only once."
        for name, type_ in types.items()
        if type_ != "array" and len(request.query_params.getlist(name)) > 1
    ]
    if causes:
        takes = f"takes {', '.join(types)}" if types else "takes no parameter in its URL"
        raise api.InputError(f"{' '.join(causes[:5])} This request {takes}.")


router = APIRouter(
    prefix="/api", responses={"4XX": {"model": Problem}}, dependencies=[Depends(_check_parameters)]
)


def _example(path: str, options: str = "") -> dict[str, str]:
    return {"x-example": f"curl '$SERVER/api/{path}' {options}".strip()}


@router.get(
    "/celebrities",
    response_model=Celebrities,
    response_model_exclude_unset=True,
    openapi_extra=_example("celebrities?gender=female&famous_for=Music&limit=10"),
)
def list_celebrities(asked: Annotated[Sliced, Query()], store: OpenStore) -> dict[str, Any]:
    """A page of the celebrities that pass the filters, with their total and the facets' counts."""
    page = api.browse(
        sort=asked.sort, limit=asked.limit, offset=asked.offset, db=store, **asked.filters()
    )
    return {"total": page.total, "celebrities": page.rows.dicts(), "facets": page.facets}


@router.get("/celebrities/{wikidata}", openapi_extra=_example("celebrities/Q76"))
def explain_celebrity(
    wikidata: Annotated[str, InPath(description="A Wikidata id.")], store: OpenStore
) -> api.Profile:
    """One celebrity: each value with its evidence, the accounts, and the revisions read."""
    return stored_profile(wikidata, store)


@router.get("/counts", openapi_extra=_example("counts?by=famous_for&by=gender"))
def count_celebrities(
    asked: Annotated[Counted, Query()], store: OpenStore
) -> list[dict[str, str | int | None]]:
    """A count for each combination of values that occurs."""
    return api.count_rows(asked.by, db=store, **asked.filters()).dicts()


@router.get(
    "/lookup",
    response_model=list[LookedUp],
    openapi_extra=_example("lookup?handle=BarackObama&handle=nasa"),
)
def look_up_handles(
    handle: Annotated[list[str], Query(description="With or without its @. Repeat it for more.")],
    store: OpenStore,
    platform: Annotated[str, Query(description="The handles' platform. The default is x.")] = "x",
) -> list[dict[str, Any]]:
    """A row for each handle, in order, with the attributes or a status that explains the blanks."""
    return api.look_up(handle, platform=platform, db=store).dicts()


@router.post(
    "/lookup",
    response_model=list[LookedUp],
    openapi_extra=_example("lookup", """--json '{"handles": ["BarackObama"], "platform": "x"}'"""),
)
def look_up_batch(batch: Handles, store: OpenStore) -> list[dict[str, Any]]:
    """The same for up to 10,000 handles. It changes nothing."""
    return look_up_handles(batch.handles, store, batch.platform)


@router.get("/status", response_model=Health, openapi_extra=_example("status", "--fail"))
def report_status(store: OpenStore) -> api.StoreStatus:
    """For monitoring: the counts, the queue and the last runs. 503 if the store cannot be read."""
    return api.status(db=store)


@router.get(
    "/download/celebrities.{extension}",
    response_class=StreamingResponse,
    openapi_extra=_example("download/celebrities.csv?kind=person", "--remote-name"),
)
def download(
    extension: Annotated[str, InPath(description=f"One of {', '.join(_MEDIA_TYPES)}.")],
    asked: Annotated[Listed, Query()],
    store: OpenStore,
) -> Response:
    """All the celebrities that pass the filters, as a file."""
    if extension not in _MEDIA_TYPES:
        raise HTTPException(404, f"Unknown format. Use one of {', '.join(_MEDIA_TYPES)}.")
    # Written out first, so that a slow client holds no connection and a failure is no short file.
    with ExitStack() as cleanup:
        path = Path(cleanup.enter_context(TemporaryDirectory()), f"celebrities.{extension}")
        api.export_celebrities(path, sort=asked.sort, db=store, **asked.filters())
        headers = {
            "Content-Disposition": f'attachment; filename="{path.name}"',
            "Content-Length": str(path.stat().st_size),
        }
        pieces = _pieces(path, cleanup.pop_all())
    return StreamingResponse(pieces, headers=headers, media_type=_MEDIA_TYPES[extension])


def _pieces(path: Path, cleanup: ExitStack) -> Iterator[bytes]:
    """Cleans up when the client leaves early too, which a background task would not."""
    with cleanup, path.open("rb") as file:
        yield from iter(lambda: file.read(1 << 20), b"")
