"""The three public views, as queries that serve SQLite and PostgreSQL alike."""

from sqlalchemy import ColumnElement, Integer, case, cast, extract, func, select

from ..core.attributes import AFFILIATIONS, AGE_BUCKETS, SEPARATOR
from .schema import account, article, celebrity, concept, fact, item

this_year = cast(extract("year", func.current_date()), Integer)


def age_bucket(birth_year: ColumnElement[int]) -> ColumnElement[str]:
    """Derived on every read, so that it never goes stale."""
    *bounded, oldest = AGE_BUCKETS
    return case(
        *((this_year - birth_year < bucket.below, bucket.name) for bucket in bounded),
        (birth_year.is_not(None), oldest.name),
    )


accounts = select(
    account.c.platform,
    account.c.handle,
    account.c.platform_id,
    account.c.followers,
    account.c.verified,
    account.c.status,
    account.c.item.label("wikidata"),
    account.c.checked_at,
)

celebrities = select(
    celebrity.c.item.label("wikidata"),
    celebrity.c.name,
    celebrity.c.kind,
    celebrity.c.followers,
    celebrity.c.birth_year,
    celebrity.c.death_year,
    age_bucket(celebrity.c.birth_year).label("age_bucket"),
    celebrity.c.gender,
    celebrity.c.stated_gender,
    celebrity.c.pronoun_gender,
    article.c.he_count,
    article.c.she_count,
    celebrity.c.famous_for,
    celebrity.c.famous_for_reason,
    item.c.wikipedia_title,
    item.c.fetched_at.label("enriched_at"),
    item.c.description,
    *(celebrity.c[name] for name in AFFILIATIONS),
).select_from(
    celebrity.outerjoin(item, item.c.id == celebrity.c.item).outerjoin(
        article, article.c.item == celebrity.c.item
    )
)

facts = select(
    fact.c.item.label("wikidata"), fact.c.property, fact.c.value, concept.c.label, fact.c.ended
).select_from(
    fact.join(celebrity, celebrity.c.item == fact.c.item).outerjoin(
        concept, concept.c.id == fact.c.value
    )
)

VIEWS = {"accounts": accounts, "celebrities": celebrities, "facts": facts}


qualified_handle = account.c.platform + ":" + func.coalesce(account.c.handle, account.c.platform_id)
"""As "x:BarackObama", which `show` accepts."""

# Ordered in a subquery, because SQLite before 3.44 cannot order inside an aggregate.
_own = (
    select(qualified_handle.label("handle"))
    .where(account.c.item == celebrity.c.item)
    .order_by(account.c.platform, account.c.id)
    .correlate(celebrity)
    .subquery()
)
celebrities_with_handles = celebrities.add_columns(
    select(func.aggregate_strings(_own.c.handle, SEPARATOR)).scalar_subquery().label("handles")
)
