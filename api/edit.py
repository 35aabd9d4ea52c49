"""Overriding the sources, erasing from the store, and copying it."""

import os
import re
import stat
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import TypedDict, Unpack

from ..core.attributes import FACETS, UNKNOWN, Kind
from ..core.choices import choose
from ..core.errors import InputError, StoreError, option
from ..core.identity import item_id
from ..db.engines import file_of, store_url
from ..db.read.counts import store_status
from ..db.read.lookup import Target, resolve
from ..db.read.profile import describe_items
from ..db.sqlite_file import is_database, remove_orphaned_logs
from ..db.store import Database, Store, opened
from ..db.write import corrections, erasure
from ..db.write.copying import copy_store
from ..db.write.facts import PERSONS_ONLY
from ..enrich.derivation import Derivation
from ..export.atomic import atomic_path
from .profiles import NOBODY, profile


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
    force: bool = False,
    note: str | None = None,
    undo: bool = False,
    platform: str | None = None,
    db: Database = None,
    **values: Unpack[Values],
) -> str:
    """Pin an account to an item ("none": to nobody), or override a celebrity's values.

    A correction survives every refresh. `undo` removes those of `target`, which is as for `show`.
    An ambiguous account is pinned to an item that is not among its candidates only with `force`.
    Returns a sentence that says what was done.
    """
    parsed = {name: _value(name, value) for name, value in values.items()}
    if sum(map(bool, (wikidata, parsed, undo))) != 1:
        raise InputError(
            f"Give one of {option('wikidata')}, {option('undo', True)}, or values to set such as "
            f"{option('gender')}."
        )
    if note and not parsed:
        raise InputError(
            f"{option('note')} explains a value, so give it with one, such as {option('gender')}."
        )
    with opened(db) as store:
        found = resolve(store, target, platform).single()
        if wikidata:
            item = None if wikidata.lower() == NOBODY else _item(wikidata)
            if item and not force:
                _check_candidate(store, found, item)
            return _pin(store, found, item)
        return _undo(store, found) if undo else _override(store, found, parsed, note)


def forget(
    target: str | None = None,
    *,
    platform: str | None = None,
    undo: bool = False,
    finish: bool = False,
    db: Database = None,
) -> str:
    """Erase an account, or by Wikidata id a person with all their accounts, and keep them out.

    `undo` lets a later run store them again. Returns a sentence that says what was done, or
    raises StoreError if the rows are gone but their bytes are not. `finish` then removes those.
    """
    if bool(target) == finish or (undo and finish):
        raise InputError(f"Name whom to forget, or give {option('finish', True)} alone.")
    with opened(db) as store:
        if not target:
            return "Nothing that was erased can be read." + _scrubbed(store)
        found = resolve(store, target, platform, by_name=False)
        item, accounts = item_id(target), found.keys()
        if undo:
            if not erasure.readmit(store, accounts, item):
                raise InputError(f"{target!r} has not been forgotten.")
            return f"The next `entourage enrich` may store {target} again."
        if item:
            erased = erasure.forget_item(store, item)
            done = f"Erased {item} and all its accounts ({erased}). Later runs keep them out."
            return done + _scrubbed(store)
        erased = erasure.forget_accounts(store, found.single(stored=False).keys())
        message = f"Erased {target}" if erased else f"{target} is not stored"
        message += f". Later runs keep it out, on {accounts[0].platform}."
        for other in (each for each in found.items if profile(each, db=store)):
            message += f" Its owner has other accounts: `entourage forget {other}` erases them all."
        return message + _scrubbed(store)


def _scrubbed(store: Store) -> str:
    """Remove the erased rows' bytes, and return what remains to be said of them."""
    if not store.path:
        return " PostgreSQL keeps the old rows' bytes until it vacuums, and in its log and backups."
    try:
        erasure.scrub(store)
    except StoreError as error:
        raise StoreError(
            f"The rows are erased and stay out, but their bytes are still in {store.path}. "
            f"{str(error).rstrip('.')}. Once that is over, run `forget` with "
            f"{option('finish', True)}."
        ) from error
    return ""


def copy(destination: str | os.PathLike[str], *, db: Database = None) -> str:
    """Copy the whole store, as it is at one moment, to a new file or an empty PostgreSQL database.

    The store can be in use meanwhile. Returns a sentence that says what was done.
    """
    if not os.fspath(destination):
        raise InputError("Name a new file, or the URL of an empty PostgreSQL database.")
    url = store_url(destination, called="The destination")
    with opened(db) as source:
        if file := file_of(url):
            _copy_to_file(source, file)
        else:
            copy_store(source, os.fspath(destination))
    with Store(destination) as copied:
        status = store_status(copied)
    return (
        f"Copied {sum(status.accounts.values()):,} accounts and {status.celebrities:,} "
        f"celebrities, with all corrections and erasures, to {status.store}."
    )


def _copy_to_file(source: Store, file: Path) -> None:
    def check_free() -> None:
        if file.exists() or is_database(file):
            raise InputError(f"{file} exists, and a copy overwrites nothing. Name a new file.")

    check_free()
    with atomic_path(file) as temporary:
        copy_store(source, temporary)
        if source.path:  # Whoever may not read the store may not read its copy.
            temporary.chmod(source.path.stat().st_mode | stat.S_IWUSR)
        check_free()
        remove_orphaned_logs(file)


def _check_candidate(store: Store, target: Target, item: str) -> None:
    """One wrong digit gives a stranger's id, and the pin would outlast every refresh."""
    candidates = [id_ for each in target.accounts for id_ in each.candidates or ()]
    if candidates and item not in candidates:
        known = "; ".join(map(str, describe_items(store, candidates).values()))
        raise InputError(
            f"{item} is not among the items that list {target.text}: {known}. "
            f"If you do mean {item}, add {option('force', True)}."
        )


def _pin(store: Store, target: Target, item: str | None) -> str:
    if not target.accounts:
        raise InputError(f"{option('wikidata')} pins an account, so name one by its handle.")
    accounts = [each.id for each in target.accounts]
    at_once = corrections.pin(store, accounts, item, Derivation(store).refresh)
    owner = describe_items(store, [item])[item] if item else "matched to nobody"
    message = f"{target.text} is now {owner}."
    return message if at_once else f"{message} The next `entourage enrich` fetches its facts."


def _override(
    store: Store, target: Target, values: Mapping[str, str | None], note: str | None
) -> str:
    current = profile(target.items[0], db=store) if target.items else None
    if not (current and current.wikidata):
        raise InputError(
            f"{target.text} is matched to no celebrity. Pin it with {option('wikidata')} first."
        )
    after = {fact.attribute: fact.value for fact in current.facts} | dict(values)
    if after["kind"] != Kind.PERSON and any(values.get(name) is not None for name in PERSONS_ONLY):
        raise InputError(
            f"Only persons have a gender or years. If {current.name} is one, add "
            f"{option('kind', 'person')}."
        )
    born, died = after.get("birth_year"), after.get("death_year")
    sets_a_year = values.get("birth_year") or values.get("death_year")
    if sets_a_year and born is not None and died is not None and int(died) < int(born):
        raise InputError(
            f"{current.name} cannot have died in {died} and been born in {born}. If the other year "
            f"is wrong too, give both {option('birth_year')} and {option('death_year')}."
        )
    corrections.override(store, current.wikidata, values, note, Derivation(store).refresh)
    changes = ", ".join(
        f"{name} is {UNKNOWN if value is None else value}" for name, value in values.items()
    )
    return f"{current.name} ({current.wikidata}): {changes}."


def _undo(store: Store, target: Target) -> str:
    accounts = [each.id for each in target.accounts]
    pins, overrides = corrections.undo(store, accounts, target.items, Derivation(store).refresh)
    if not (pins or overrides):
        raise InputError(f"{target.text} has no correction.")
    again = " The next `entourage enrich` matches it afresh." if pins else ""
    return f"Removed the corrections of {target.text}.{again}"


def _item(text: str) -> str:
    if not (item := item_id(text)):
        raise InputError(
            f"{option('wikidata', text)} is not an item's id, such as Q42, or {NOBODY!r}."
        )
    return item


def _value(attribute: str, given: object) -> str | None:
    if attribute not in Values.__annotations__:
        raise TypeError(f"correct() got an unexpected keyword argument {attribute!r}")
    text = str(given).strip()
    if attribute not in ("name", "kind") and (given is None or text.lower() == UNKNOWN):
        return None
    if attribute in FACETS:
        return choose(text, FACETS[attribute], option(attribute))
    if attribute == "name":
        if not (given and text and text.isprintable()):
            raise InputError(f"{option('name')} must be one line of text.")
        return text
    if not (re.fullmatch("-?[0-9]{1,4}", text) and int(text) <= date.today().year):
        raise InputError(
            f"{option(attribute, given)} is not a year up to this one, or {UNKNOWN!r}."
        )
    return text
