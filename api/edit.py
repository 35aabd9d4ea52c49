"""Overriding the sources, and erasing from the store."""

from collections.abc import Mapping
from enum import StrEnum
from typing import TypedDict, Unpack

from ..core.attributes import FamousFor, Gender, Kind
from ..core.errors import InputError
from ..db.read.lookup import Target, item_id, resolve
from ..db.store import Connection, Database, Store, begin_writing, opened
from ..db.write import corrections, erasure
from ..db.write.facts import PERSONS_ONLY, settle
from ..db.write.forgotten import account_digests, item_digest
from ..enrich.clock import now
from ..enrich.derivation import Derivation
from .profiles import profile

NOBODY = "none"
_UNKNOWN = "unknown"
_CHOICES: dict[str, type[StrEnum]] = {"kind": Kind, "gender": Gender, "famous_for": FamousFor}
_EARLIEST_YEAR = -9999


class Values(TypedDict, total=False):
    """None, or "unknown", makes a value unknown."""

    name: str
    kind: str
    gender: str | None
    birth_year: int | str | None
    death_year: int | str | None
    famous_for: str | None


def correct(
    target: str,
    *,
    wikidata: str | None = None,
    note: str | None = None,
    undo: bool = False,
    platform: str | None = None,
    db: Database = None,
    **values: Unpack[Values],
) -> str:
    """Pin an account to an item ("none": to nobody), or override a celebrity's values.

    A correction survives every refresh. `undo` removes those of `target`, which is as for `show`.
    Returns a sentence that says what was done.
    """
    parsed = {name: _value(name, value) for name, value in values.items()}
    if sum(map(bool, (wikidata, parsed, undo))) != 1:
        raise InputError("Give one of --wikidata, --undo, or values to set such as --gender.")
    if note and not parsed:
        raise InputError("--note explains a value, so give it with one, such as --gender.")
    with opened(db) as store:
        found = resolve(store, target, platform).single()
        if wikidata:
            return _pin(store, found, None if wikidata.lower() == NOBODY else _item(wikidata))
        return _undo(store, found) if undo else _override(store, found, parsed, note)


def forget(
    target: str, *, platform: str | None = None, undo: bool = False, db: Database = None
) -> str:
    """Erase an account, or by Wikidata id a person with all their accounts, and keep them out.

    `undo` lets a later run store them again. Returns a sentence that says what was done.
    """
    with opened(db) as store:
        found = resolve(store, target, platform, by_name=False)
        item, accounts = item_id(target), found.keys()
        if undo:
            digests = [item_digest(item)] if item else []
            for each in accounts:
                digests += account_digests(each.platform, each.handle_key, each.platform_id)
            if not erasure.readmit(store, digests):
                raise InputError(f"{target!r} has not been forgotten.")
            return f"The next `entourage enrich` may store {target} again."
        if item:
            erased = erasure.forget_item(store, item)
            return f"Erased {item} and {erased} of its accounts, now and in later runs."
        erased = erasure.forget_accounts(store, found.single(stored=False).keys())
        message = f"Erased {target}" if erased else f"{target} is not stored"
        message += f". Later runs keep it out, on {accounts[0].platform}."
        for other in (each for each in found.items if profile(each, db=store)):
            message += f" Its owner has other accounts: `entourage forget {other}` erases them all."
        return message


def _pin(store: Store, target: Target, item: str | None) -> str:
    if not target.accounts:
        raise InputError("--wikidata pins an account, so name one by its handle.")
    with store.connect() as connection:
        at_once = corrections.pin(connection, [each.id for each in target.accounts], item, now())
        _rederive(store, connection, {*target.items, *filter(None, [item])})
    message = f"{target.text} is now {item or 'matched to nobody'}."
    return message if at_once else f"{message} The next `entourage enrich` fetches its facts."


def _override(
    store: Store, target: Target, values: Mapping[str, str | None], note: str | None
) -> str:
    current = profile(target.items[0], db=store) if target.items else None
    if not (current and current.wikidata):
        raise InputError(f"{target.text} is matched to no celebrity. Pin it with --wikidata first.")
    kind = values.get(
        "kind", next(fact.value for fact in current.facts if fact.attribute == "kind")
    )
    if kind != Kind.PERSON and any(values.get(name) is not None for name in PERSONS_ONLY):
        raise InputError(
            f"Only persons have a gender or years. If {current.name} is one, add --kind person."
        )
    with store.write() as connection:
        corrections.override(connection, current.wikidata, values, note, now())
        _rederive(store, connection, {current.wikidata})
    changes = ", ".join(
        f"{name} is {_UNKNOWN if value is None else value}" for name, value in values.items()
    )
    return f"{current.name} ({current.wikidata}): {changes}."


def _undo(store: Store, target: Target) -> str:
    with store.connect() as connection:
        unpinned = corrections.unpin(connection, [each.id for each in target.accounts])
        begin_writing(connection)
        if not (corrections.remove_overrides(connection, target.items) or unpinned):
            raise InputError(f"{target.text} has no correction.")
        _rederive(store, connection, set(target.items))
    again = " The next `entourage enrich` matches it afresh." if unpinned else ""
    return f"Removed the corrections of {target.text}.{again}"


def _rederive(store: Store, connection: Connection, items: set[str]) -> None:
    begin_writing(connection)
    Derivation(store).refresh(connection, items)
    settle(connection, items)
    connection.commit()


def _item(text: str) -> str:
    if not (item := item_id(text)):
        raise InputError(f"--wikidata {text!r} is not an item's id, such as Q42, or {NOBODY!r}.")
    return item


def _value(attribute: str, given: object) -> str | None:
    if attribute not in Values.__annotations__:
        raise TypeError(f"correct() got an unexpected keyword argument {attribute!r}")
    option, text = f"--{attribute.replace('_', '-')}", str(given).strip()
    if attribute not in ("name", "kind") and (given is None or text.lower() == _UNKNOWN):
        return None
    if choices := _CHOICES.get(attribute):
        for choice in choices:
            if choice.casefold() == text.casefold():
                return choice.value
        raise InputError(f"{option} {text!r} is not one of: {', '.join(choices)}.")
    if attribute == "name":
        if not (given and text and text.isprintable()):
            raise InputError(f"{option} must be one line of text.")
        return text
    if not (text.removeprefix("-").isdecimal() and _EARLIEST_YEAR <= int(text) <= now().year):
        raise InputError(f"{option} {text!r} is not a year up to this one, or {_UNKNOWN!r}.")
    return text
