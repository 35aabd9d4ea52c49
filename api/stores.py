"""The `db=` argument: where a store is, or one that is already open."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import TypeAlias

from ..db.store import Store

Database: TypeAlias = str | os.PathLike[str] | Store | None


def opened(db: Database) -> AbstractContextManager[Store]:
    """A store that the caller opened stays open, so that many calls share its connections."""
    return nullcontext(db) if isinstance(db, Store) else Store(db)
