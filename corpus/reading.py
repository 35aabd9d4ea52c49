"""Users' files in, a corpus out."""

import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

import polars as pl

from .errors import InputError
from .options import CorpusSource, ReadOptions
from .platforms import DEFAULT_PLATFORM, platform_named
from .tables import ACCOUNTS, FOLLOWS, POSTS, USERS, Corpus

_SCHEMAS = {"users": USERS, "posts": POSTS, "follows": FOLLOWS, "accounts": ACCOUNTS}


def read_corpus(
    source: CorpusSource,
    options: ReadOptions | None = None,
    *,
    lone_table: Literal["users", "accounts"] = "users",
) -> Corpus:
    """Read files or frames. ``lone_table`` is what a table that could be either is taken for."""
    if isinstance(source, Corpus):
        return source
    platform = platform_named((options and options.platform) or DEFAULT_PLATFORM).name
    found: dict[str, list[pl.DataFrame]] = {n: [s.to_frame()] for n, s in _SCHEMAS.items()}
    for name, frame in _frames(source):
        if name not in _SCHEMAS:
            name = "posts" if "text" in frame else lone_table
            if "user" in frame and name != "posts":
                name = "follows" if "handle" in frame or "id" in frame else "users"
        found[name].append(_typed(frame, name))
    users, posts, follows, accounts = (pl.concat(f, how="diagonal") for f in found.values())
    follows = follows.with_columns(pl.col("platform").fill_null(platform))
    users = pl.concat([users, posts.select("user"), follows.select("user")], how="diagonal")
    gender = pl.col("gender").str.to_lowercase().replace({"f": "female", "m": "male"})
    return Corpus(
        users.unique("user", keep="first", maintain_order=True).with_columns(
            gender, pl.col("platform").fill_null(platform)
        ),
        posts.with_columns(
            pl.col("is_repost").fill_null(pl.col("text").str.starts_with("RT @"))
        ).lazy(),
        follows,
        accounts.with_columns(pl.col("platform").fill_null(platform)),
    )


def _typed(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    schema = _SCHEMAS[name]
    if name == "users" and "user" not in frame:
        frame = frame.with_columns(user=pl.col("^(handle|screen_name)$"))
    for column in frame.columns:
        text, dtype = pl.col(column).cast(pl.String), schema.get(column, pl.String)
        if dtype == pl.Boolean:
            text = text.str.to_lowercase().is_in(["true", "1"])
        elif dtype == pl.Datetime:
            text = text.str.to_datetime(time_zone="UTC")
        frame = frame.with_columns(text.cast(dtype))
    return frame if name == "users" else frame.select(c for c in schema if c in frame)


def _frames(source: Any, name: str = "") -> list[tuple[str, pl.DataFrame]]:
    if isinstance(source, pl.DataFrame):
        return [(name, source)]
    if isinstance(source, Mapping):
        return [(key, frame) for key, each in source.items() for _, frame in _frames(each)]
    if not isinstance(source, str | os.PathLike):
        return [pair for each in source for pair in _frames(each)]
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            files = {Path(n): archive.read(n) for n in archive.namelist()}
    else:
        files = {p: p.read_bytes() for p in sorted(path.rglob("*")) or [path] if p.is_file()}
    frames, authors, texts = [], [], []
    for file, data in files.items():
        if file.suffix == ".csv":
            frames.append((file.stem, pl.read_csv(io.BytesIO(data), infer_schema=False)))
        elif file.name == "truth.txt":
            rows = [line.split(":::")[:3] for line in data.decode().split()]
            columns = ["user", "gender", "age_group"][: len(rows[0])]
            frames.append(("users", pl.DataFrame(rows, columns, orient="row")))
        elif file.suffix == ".xml":
            for document in ElementTree.fromstring(data).iter("document"):
                authors.append(file.stem)
                texts.append((document.text or "").strip().replace("&amp;", "&"))
    if texts:
        frames.append(("posts", pl.DataFrame({"user": authors, "text": texts})))
    return frames
