"""One person's data as a platform hands it out. Only the files that are needed are opened."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product
from pathlib import PurePath

from ...core.errors import InputError
from ..io.chunks import Chunk, Origin
from ..io.files import InputFile
from ..options import ReadOptions, Table
from ..report import Notes
from ..values.dates import parse_time
from .delimited import TAKEOUT_HEADER
from .json_values import document_values
from .shapes import ARCHIVES, MISSHAPEN, SHAPES, Row, RowBuffer
from .steps import Record, records


@dataclass
class Archive:
    layout: Record
    """Its entry in data/shapes.toml."""
    options: ReadOptions
    notes: Notes
    parts: dict[str, list[InputFile]] = field(default_factory=lambda: defaultdict(list))

    def claims(self, file: InputFile, root: PurePath) -> bool:
        """Whether a file under the archive's folder is the archive's own."""
        inside = file.path.relative_to(root).as_posix()
        for part in self.layout.keys() - {"format", "mark", "rest"}:
            if re.fullmatch(self.layout[part][0], inside, re.I):
                self.parts[part].append(file)
                return True
        return not file.named and re.fullmatch(self.layout["rest"], inside, re.I) is not None

    def read(self) -> Iterator[Chunk]:
        audience = next((part for part in ("followers", "follows") if part in self.parts), None)
        if audience and (self.options.table is Table.USERS or list(self.parts) == ["followers"]):
            yield from self._chunks(audience, lambda row: row._replace(table=Table.USERS))
            return
        owner = {k: v for values in self._values("owner") for k, v in values.items() if v}
        id_, handle, handles = owner.get("id"), owner.get("handle"), {}
        long_texts = {_moment(note): note["text"] for note in self._values("notes")}
        long_texts.pop(None, None)

        def post(row: Row) -> Row:
            values = row.values
            # X's list of follows has only ids, so the handles come from the posts' mentions.
            for mention in records(values.pop("mentions", None)):
                handles.setdefault(str(mention.get("id_str")), mention.get("screen_name"))
            if row.table is Table.POSTS and (id_ or handle):
                values |= {"author_id": id_, "handle": handle}
            if long_texts and "…" in str(values.get("text")):
                values["text"] = long_texts.get(_moment(values)) or values["text"]
            return row

        def follow(row: Row) -> Row:
            known = row.values["handle"] or handles.get(str(row.values.get("id")))
            return Row(
                row.shape, Table.FOLLOWS, row.values | {"handle": known, "owner": id_ or handle}
            )

        if owner:
            yield from self._chunks("owner", lambda row: Row(row.shape, Table.USERS, dict(owner)))
        yield from self._chunks("posts", post)
        yield from self._chunks("follows", follow)

    def _chunks(self, part: str, completed: Callable[[Row], Row]) -> Iterator[Chunk]:
        for file in sorted(self.parts[part], key=lambda file: (len(file.name), file.name)):
            buffer = RowBuffer(Origin(file.name, file.path, self.layout["format"]), self.notes)
            for line, row in self._rows(file, part):
                buffer.add(line, [completed(row)])
            yield from buffer.flush(self.layout["format"])

    def _values(self, part: str) -> Iterator[Record]:
        return (row.values for file in self.parts[part] for _, row in self._rows(file, part))

    def _rows(self, file: InputFile, part: str) -> Iterator[tuple[int, Row]]:
        for line, record in document_values(file, self.options.encoding):
            rows = None
            with suppress(*MISSHAPEN):
                rows = SHAPES[self.layout[part][1]].rows(record)
            if rows is None:
                raise InputError(f"{file.name}, line {line}: this is not a record of an archive.")
            yield from ((line, row) for row in rows)


def split_archives(
    files: Sequence[InputFile], options: ReadOptions, notes: Notes
) -> tuple[list[Archive], list[InputFile]]:
    """The archives among some files, and the files that belong to none."""
    archives: dict[tuple[PurePath, str], Archive] = {}
    for file, (kind, layout) in product(files, ARCHIVES.items()):
        if found := re.search(f"(?:{layout['mark']})$", file.path.as_posix(), re.I):
            root = PurePath(found.string[: found.start() + 1])
            archives[root, kind] = Archive(layout, options, notes)

    def is_claimed(file: InputFile) -> bool:
        keys = filter(archives.get, product(file.path.parents, ARCHIVES))
        return any(archives[key].claims(file, key[0]) for key in keys) and not _subscribes(file)

    others = [file for file in files if not (archives and is_claimed(file))]
    return [archive for archive in archives.values() if archive.parts], others


def _subscribes(file: InputFile) -> bool:
    """Google translates the names of its files, so subscriptions are known by their rows."""
    if "YouTube" not in file.path.parent.parent.name:
        return False
    start = file.start(1000).decode(errors="ignore") if file.suffix == ".csv" else ""
    return file.path.name == "subscriptions.json" or bool(TAKEOUT_HEADER.match(start))


def _moment(post: Record) -> datetime | None:
    """X files a long post's full text apart, and only the time links the two."""
    time = parse_time(str(post["created_at"]))
    return time and time.replace(microsecond=0)
