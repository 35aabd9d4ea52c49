"""Keeping strangers' text in a CSV file from running as a formula, in Python and in polars."""

import re

# Spreadsheets for East Asia also start a formula at the full-width signs.
FORMULA = r"(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])"
GUARDED = rf"^'('*{FORMULA})"
"""Replacing this with its group undoes `guarded`."""

_NEEDS_A_GUARD = re.compile(f"'*{FORMULA}")


def guarded(text: str) -> str:
    """With a leading apostrophe where needed. Text that looks guarded already gets another."""
    return f"'{text}" if _NEEDS_A_GUARD.match(text) else text
