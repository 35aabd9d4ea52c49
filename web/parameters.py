"""What a request can ask for, and the store that answers it."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Annotated, Any, cast

from fastapi import Depends, Request
from pydantic import BaseModel, Field, model_validator

from .. import api


def _store(request: Request) -> Iterator[api.Store]:
    """Opened anew each time: a connection that was kept would go on reading a deleted store."""
    with api.Store(request.app.state.db) as store:
        yield store


OpenStore = Annotated[api.Store, Depends(_store, scope="function")]


def strangers(request: Request, known: Iterable[str]) -> dict[str, str | None]:
    """The unknown parameters, each with the known one that it looks like.

    The campaign tags that mail and chat programs add to a link are not counted.
    """
    names = list(known)
    return {
        name: next(iter(get_close_matches(name.lower(), names, cutoff=0.7)), None)
        for name in request.query_params
        if name not in names and not name.startswith("utm_")
    }


def unknown_parameter(name: str, meant: str | None) -> str:
    return f"There is no parameter {name!r}." + (f" Did you mean {meant}?" if meant else "")


def _several(values: str) -> Any:
    return Field(default=[], description=f"{values}. Repeat it to accept any of several.")


def _facet(name: str) -> Any:
    return _several(f"One of {', '.join(api.FACETS[name])}, unknown")


class Filtered(BaseModel):
    name: str | None = Field(None, description="Parts of a name or a handle, an id, or a URL.")
    platform: list[str] = _several(f"One of {', '.join(api.PLATFORMS)}")
    kind: list[str] = _facet("kind")
    gender: list[str] = _facet("gender")
    age_bucket: list[str] = _facet("age_bucket")
    famous_for: list[str] = _facet("famous_for")
    occupation: list[str] = _several("Whole words of an occupation's label, or its Wikidata id")
    country: list[str] = _several("A country's name, its Wikidata id, or unknown")
    party: list[str] = _several("A party's name, its Wikidata id, or unknown")
    office: list[str] = _several("Whole words of an office's name, its Wikidata id, or unknown")
    born_from: int | None = Field(None, description="The first birth year.")
    born_to: int | None = Field(None, description="The last birth year.")
    min_followers: int | None = Field(None, description="At least this many followers.")
    max_followers: int | None = Field(None, description="At most this many followers.")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """An empty value sets no filter."""
        return {name: value for name, value in given.items() if value not in ("", [""])}

    def filters(self) -> api.Filters:
        given = self.model_dump(include=set(api.Filters.__annotations__), exclude_defaults=True)
        return cast(api.Filters, given)


class Sorted(Filtered):
    sort: str = Field(
        "followers", description=f"One of {', '.join(api.SORTS)}, optionally with :asc or :desc."
    )


class Listed(Sorted):
    needs_review: bool = Field(
        False, description="Only ambiguous accounts, and pronouns that disagree with the gender."
    )


class Paged(Sorted):
    page: int = Field(1, ge=1, le=10_000_000)


class Sliced(Listed):
    limit: int = Field(50, ge=0, le=1000, description="How many rows, up to 1,000.")
    offset: int = Field(0, ge=0, description="How many rows to skip.")


class Counted(Filtered):
    by: list[str] = Field(description=f"One or more of {', '.join(api.DIMENSIONS)}.")
