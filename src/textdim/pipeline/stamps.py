"""Each Parquet file records what it was made from, and its readers check that."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from textdim.errors import TextdimError
from textdim.pipeline.environment import environment

Stamp = dict[str, Any]
FORMAT_VERSION = 1


def read_json(path: str | Path) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise damaged(path) from error


def write_json(path: str | Path, content: Any) -> None:
    Path(path).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def as_metadata(stamp: Stamp) -> dict[str, str]:
    return {
        "textdim": json.dumps({"format": FORMAT_VERSION, "environment": environment(), **stamp})
    }


def read_stamp(path: str | Path) -> Stamp:
    with Path(path).open("rb") as file:  # Polars would read brackets in a path as a pattern.
        try:
            stamp: Stamp = json.loads(pl.read_parquet_metadata(file).get("textdim", "{}"))
        except (pl.exceptions.PolarsError, OSError) as error:
            raise damaged(path) from error
    if stamp.get("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise TextdimError(f"{path} was made by a newer textdim. Upgrade to read it.")
    return stamp


def damaged(path: str | Path) -> TextdimError:
    return TextdimError(f"{path} is damaged or cut short. Delete it and run again.")


def write_table(path: str | Path, table: pl.DataFrame, **stamp: Any) -> None:
    """With the format's version but not the machine's, so equal tables make equal files."""
    table.write_parquet(path, metadata={"textdim": json.dumps({"format": FORMAT_VERSION, **stamp})})


def write_texts(path: str | Path, table: pl.DataFrame, **stamp: Any) -> None:
    """A text set, with a digest of its ids and texts for the shards to refer to."""
    digest = hashlib.sha256()
    for row in table.select(pl.selectors.by_name("id", "text", require_all=False)).iter_rows():
        digest.update(json.dumps(row).encode())
    table.write_parquet(path, metadata=as_metadata({"texts": digest.hexdigest(), **stamp}))


def corpus_size(texts: pl.DataFrame) -> dict[str, Any]:
    return texts.select(
        texts=pl.len(), human=pl.sum("human"), mean_characters=pl.col("text").str.len_chars().mean()
    ).row(0, named=True)


def made_from(recipe: Mapping[str, Any], texts: str, **json_files: str) -> Stamp:
    """What a shard must record: its recipe, its texts, and files such as the pinned model."""
    stamp = {"recipe": dict(recipe), "texts": read_stamp(texts)["texts"]}
    return stamp | {name: read_json(path) for name, path in json_files.items()}


def shard_stamp(job: Any, recipe: Mapping[str, Any]) -> Stamp:
    files = {name: job.input[name] for name in ("model", "precision") if job.input.get(name)}
    return made_from(recipe, job.input.texts, **files) | {"shard": int(job.wildcards.shard)}


def check_stamp(path: str, expected: Stamp) -> None:
    if differences := list(_differences(read_stamp(path), expected)):
        raise TextdimError(
            f"{path} does not belong to this run: it differs in {', '.join(differences)}. "
            "Delete it and run again."
        )


def _differences(found: Any, expected: Any, key: str = "") -> Iterator[str]:
    if isinstance(found, dict) and isinstance(expected, dict):
        for name, value in expected.items():
            yield from _differences(found.get(name), value, f"{key}.{name}".lstrip("."))
    elif found != expected:
        yield key
