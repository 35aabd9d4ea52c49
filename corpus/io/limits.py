"""How large and how deep input may be. docs/input-formats.md states these."""

from ...core.errors import InputError

RECORD_BYTES = 128 << 20
"""One line, table row, JSON value or XML file."""
NESTING = 100
"""Levels of JSON or XML."""
COLUMNS = 5_000
SHEET_CELLS = 50_000_000
SPARSE_SHEET_CELLS = 2_000_000
"""For a sheet in which fewer than one cell in `SPARSE` is filled."""
SPARSE = 100
ZIP_DEPTH = 2
"""A zip of donated zips."""
UNPACKED_BYTES = 256 << 20
PACKING_RATIO = 500
"""Real text shrinks 3 to 50 times. Only what also unpacks past `UNPACKED_BYTES` is refused."""


def check_unpacked_size(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(UNPACKED_BYTES, PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to more than {PACKING_RATIO} times its size, which is past the "
            "limit. If you trust it, unpack it yourself."
        )


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: the JSON is nested past the limit of {NESTING} levels.")


def check_columns(place: str, count: int) -> None:
    if count > COLUMNS:
        raise InputError(f"{place} has more columns or keys than the limit of {COLUMNS:,}.")


def check_record_size(place: str, size: int) -> None:
    if size > RECORD_BYTES:
        raise InputError(
            f"{place}: a line or record is longer than the limit of {RECORD_BYTES >> 20} MiB. "
            "Save the data with one record a line."
        )
