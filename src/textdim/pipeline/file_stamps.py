"""Stamps for shards that are made from several files: each records a checksum of every input."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from textdim.pipeline.reuse import make_unless_unchanged
from textdim.pipeline.stamps import Stamp, as_metadata


def inputs_named(job: Any, prefix: str) -> dict[str, str]:
    """The job's inputs whose names start with `prefix`, by the rest of their names."""
    return {
        name.removeprefix(prefix): path
        for name, path in job.input.items()
        if name.startswith(prefix) and name != "recipe"
    }


def stamp_of(job: Any, recipe: dict[str, Any], prefix: str = "") -> Stamp:
    checksums = {}
    for name, path in inputs_named(job, prefix).items():
        with Path(path).open("rb") as file:
            checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return {"recipe": recipe, "inputs": checksums}


def write_shard(job: Any, make: Callable[[], pl.DataFrame]) -> None:
    stamp = stamp_of(job, job.params.recipe) | {"shard": int(job.wildcards.shard)}
    path = job.output[0]
    make_unless_unchanged(
        path, stamp, lambda: make().write_parquet(path, metadata=as_metadata(stamp))
    )
