"""Tables that are stored as several files."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from textdim.errors import TextdimError
from textdim.reading.table import Row, Table

_PARTITION = re.compile(r"([^=]+)=(.*)")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# A shard's number, or the UUID that Spark and pyarrow put in its name.
_SHARD_ID = re.compile(r"(?<![a-z])[0-9a-f]{8}[0-9a-f-]*|\d+(?:-of-\d+)?(?!$)")
_SHARD_COUNT = re.compile(r"\d-of-(\d+)")


def build_shard_pattern(relative_path: Path) -> str:
    """Return the glob that `relative_path` shares with the other shards of its table."""
    directories = [
        f"{glob.escape(match[1])}=*" if (match := _PARTITION.fullmatch(name)) else glob.escape(name)
        for name in relative_path.parts[:-1]
    ]
    name = re.sub(r"\*[-*]*", "*", _SHARD_ID.sub("*", glob.escape(relative_path.name)))
    return "/".join([*directories, name])


def sort_shards(paths: Sequence[Path]) -> list[Path]:
    """Sort numbers by value, so that `part.10` follows `part.9`."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda m: m[0].zfill(40), str(path)))


def validate_shard_count(directory: Path, paths: Sequence[Path]) -> None:
    """Raise if names such as `train-00000-of-00003` announce another number of files."""
    for path in paths:
        if (match := _SHARD_COUNT.search(path.name)) and int(match[1]) != len(paths):
            raise TextdimError(
                f"{directory} has {len(paths)} shard(s), but the name {path.name} announces "
                f"{int(match[1])}. Restore the missing shards, or delete the outdated ones."
            )


def add_partition_columns(table: Table, relative_path: Path) -> Table:
    """Add a string column for each directory named `column=value`, unless `table` has it."""
    values = {
        unquote(match[1]): None if match[2] == _NULL_PARTITION else unquote(match[2])
        for match in map(_PARTITION.fullmatch, relative_path.parts[:-1])
        if match and unquote(match[1]) not in table.columns
    }
    if not values:
        return table
    return replace(
        table,
        columns=[*table.columns, *values],
        rows=lambda: ([*row, *values.values()] for row in table.rows()),
        schema=table.schema and pa.schema([*table.schema, *((n, pa.string()) for n in values)]),
    )


def concatenate_tables(origin: str, shards: Sequence[Table]) -> Table:
    """Join shards that have the same columns, in any order."""
    if len(shards) == 1:
        return replace(shards[0], origin=origin)
    first = shards[0]
    for shard in shards:
        if sorted(shard.columns) != sorted(first.columns):
            raise TextdimError(
                f"{origin}: {Path(shard.origin).name} has the columns {shard.columns}, but "
                f"{Path(first.origin).name} has {first.columns}."
            )

    def read_rows() -> Iterator[Row]:
        for shard in shards:
            if shard.columns == first.columns:
                yield from shard.rows()
            else:
                indices = [shard.require(name) for name in first.columns]
                yield from ([row[index] for index in indices] for row in shard.rows())

    has_one_schema = all(shard.schema == first.schema for shard in shards)
    return Table(origin, first.columns, read_rows, first.schema if has_one_schema else None)
