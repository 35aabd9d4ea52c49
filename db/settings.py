"""What the store remembers of how it was filled."""

from enum import StrEnum

from sqlalchemy import select

from .schema import setting
from .statements import upsert
from .store import Store


class Setting(StrEnum):
    CATEGORIES = "categories"
    """The text of the user's own category mapping; empty for the shipped one."""
    RULES = "rules"
    """A digest of the rules and mapping by which every celebrity was derived."""


def read_setting(store: Store, name: Setting) -> str:
    with store.connect() as connection:
        return connection.scalar(select(setting.c.value).where(setting.c.name == name)) or ""


def write_setting(store: Store, name: Setting, value: str) -> None:
    with store.write() as connection:
        upsert(connection, setting, [{"name": name, "value": value}])
