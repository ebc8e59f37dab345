"""From a file's rows to a frame of the columns that a run needs."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from textdim.errors import TextdimError
from textdim.reading.cells import as_string, canonical
from textdim.reading.files import open_table
from textdim.reading.table import Hints, Table

_VERBATIM = {"text", "chat", "continuation", "prompt", "title"}
_BATCH_ROWS = 2048


def read_columns(path: Path, names: Sequence[str]) -> pl.DataFrame:
    table = open_table(path, Hints())
    return collect(table, {name: table.require(name) for name in names})


def collect(table: Table, positions: Mapping[str, int | None]) -> pl.DataFrame:
    """These columns as strings, null where there is no position. Labels lose outer spaces."""
    schema = dict.fromkeys(positions, pl.String)
    rows = (
        [None if at is None else canonical(as_string(row[at])) for at in positions.values()]
        for row in table.rows()
    )
    batches = iter(lambda: list(islice(rows, _BATCH_ROWS)), [])
    frames = [pl.DataFrame(batch, schema, orient="row") for batch in batches]
    return pl.concat([pl.DataFrame(schema=schema), *frames]).with_columns(
        pl.nth(at).str.strip_chars().replace("", None)
        for at, name in enumerate(positions)
        if name not in _VERBATIM
    )


def with_ids(texts: pl.DataFrame, origin: str, advice: str = "") -> pl.DataFrame:
    """Number the rows from 1 if they have no ids, and refuse gaps and repeats if they do."""
    ids = texts["id"]
    if ids.is_null().all():
        return texts.with_columns(id=pl.int_range(1, pl.len() + 1).cast(pl.String))
    if ids.has_nulls():
        row = ids.is_null().arg_true()[0] + 1
        raise TextdimError(f"{origin}: data row {row} has no id. {advice}".strip())
    if len(repeated := ids.filter(ids.is_duplicated())):
        rows = ", ".join(str(at + 1) for at in (ids == repeated[0]).arg_true().head(5))
        raise TextdimError(
            f"{origin}: the id {repeated[0]!r} is on several data rows ({rows}). {advice}".strip()
        )
    return texts
