"""What a request can ask for, and the open store that answers it."""

from typing import Annotated, Any, cast

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from .. import api


def _store(request: Request) -> api.Store:
    return request.app.state.store


OpenStore = Annotated[api.Store, Depends(_store)]


def _several(values: str) -> Any:
    return Field(default=[], description=f"{values}. Repeat it to accept any of several.")


def _facet(name: str) -> Any:
    return _several(f"One of {', '.join(api.FACETS[name])}, unknown")


class Filtered(BaseModel):
    # A misspelt filter must not quietly answer for everybody.
    model_config = ConfigDict(extra="forbid")

    name: str | None = Field(None, description="Parts of a name, a handle or a Wikidata id.")
    platform: list[str] = _several(f"One of {', '.join(api.PLATFORMS)}")
    kind: list[str] = _facet("kind")
    gender: list[str] = _facet("gender")
    age_bucket: list[str] = _facet("age_bucket")
    famous_for: list[str] = _facet("famous_for")
    occupation: list[str] = _several("Whole words of an occupation's label, or its Wikidata id")
    born_from: int | None = Field(None, description="The first birth year.")
    born_to: int | None = Field(None, description="The last birth year.")
    min_followers: int | None = Field(None, description="At least this many followers.")
    max_followers: int | None = Field(None, description="At most this many followers.")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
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
