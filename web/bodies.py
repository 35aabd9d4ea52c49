"""The shapes of the JSON API's requests and replies, which its OpenAPI document describes."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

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


class Celebrity(Attributes):
    handles: str | None = Field(description='As "x:ada; instagram:ada.l".')
    doubt: str | None = Field(None, description="Only with needs_review.")
    candidates: str | None = Field(None, description="Only with needs_review: Wikidata ids.")


class Celebrities(BaseModel):
    total: int
    celebrities: list[Celebrity]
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


class Problem(BaseModel):
    detail: str
