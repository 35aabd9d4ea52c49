"""The `celebrities` view with each one's accounts in a further column, for lists and exports."""

from sqlalchemy import func, select

from .schema import account, celebrity
from .views import celebrities

HANDLE_SEPARATOR = "; "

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
    select(func.aggregate_strings(_own.c.handle, HANDLE_SEPARATOR))
    .scalar_subquery()
    .label("handles")
)
