"""How the store is doing."""

from ..db.status import StoreStatus, store_status
from .stores import Database, opened


def status(*, db: Database = None, runs: int = 5) -> StoreStatus:
    """Counts by status, the coverage of each attribute, and the last runs."""
    with opened(db) as store:
        return store_status(store, runs)
