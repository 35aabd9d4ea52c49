"""Where the store is, before anything is opened."""

import os
import re

DEFAULT_URL = "sqlite:///entourage.db"
VARIABLE = "ENTOURAGE_DB"


def store_url(given: str | os.PathLike[str] | None) -> str:
    """The URL given, else the environment's, else the default. A bare path means SQLite."""
    url = os.fspath(given or os.environ.get(VARIABLE) or DEFAULT_URL)
    # A mistyped URL must not become a file name, which would be logged with its password.
    is_url = re.search(r"://|password=|^(postgres(ql)?[:+]|sqlite:)", url)
    return url if is_url else f"sqlite:///{url}"
