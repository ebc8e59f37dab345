"""One pass over the input, before any model loads: is it whole, and does the output hold it?"""

from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import pyarrow as pa

from textdim.errors import TextdimError
from textdim.reading.cells import as_string
from textdim.reading.files import extension
from textdim.reading.table import Row, Table

_LARGEST_EXACT = 10**15 - 1  # A spreadsheet keeps 15 digits.
_XLSX_ROWS = 1_048_575
_XLSX_COLUMNS = 16_000  # Of 16,384, which leaves room for ours.
_XLSX_CHARACTERS = 32_767
_LONG_INTEGER = object()
_ARROW_TYPES: list[tuple[set[object], Any]] = [
    ({bool}, pa.bool_()),
    ({int, _LONG_INTEGER}, pa.int64()),
    ({int, float}, pa.float64()),
    ({date}, pa.date32()),
    ({datetime}, pa.timestamp("us")),
    ({time}, pa.time64("us")),
]


def survey(table: Table, out: Path) -> tuple[int, list[Any]]:
    """The number of rows, and one Arrow type for each column. A mixed column is text."""
    repeated = [name for name in table.columns if table.columns.count(name) > 1]
    if repeated and extension(out).startswith((".json", ".parquet")):
        raise TextdimError(
            f"{table.origin} has several columns named {repeated[0]!r}, which {out.name} cannot "
            "hold. Rename one, or write .csv."
        )
    kinds: list[set[object]] = [set() for _ in table.columns]
    count, is_sheet = 0, extension(out) == ".xlsx"
    for count, row in enumerate(table.rows(), 1):
        for seen, value in zip(kinds, row, strict=True):
            if value is not None:
                seen.add(_kind(value))
        if is_sheet and (excess := _too_much_for_a_sheet(row, count)):
            raise TextdimError(f"{table.origin}: {excess}, too many for xlsx. Write .csv instead.")
    if not count:
        raise TextdimError(f"{table.origin} has no texts.")
    return count, table.schema.types if table.schema else list(map(_arrow_type, kinds))


def is_long_integer(value: object) -> bool:
    """Such as a post's id, whose last digits a float would lose."""
    return isinstance(value, int) and abs(value) > _LARGEST_EXACT


def _kind(value: object) -> object:
    if isinstance(value, int) and is_long_integer(value):
        return _LONG_INTEGER if abs(value) < 2**63 else str
    return type(value)


def _arrow_type(kinds: set[object]) -> Any:
    return next((arrow for held, arrow in _ARROW_TYPES if kinds and kinds <= held), pa.string())


def _too_much_for_a_sheet(row: Row, number: int) -> str | None:
    if number > _XLSX_ROWS:
        return f"it has over {_XLSX_ROWS:,} rows"
    if len(row) > _XLSX_COLUMNS:
        return f"it has over {_XLSX_COLUMNS:,} columns"
    if any(len(as_string(value) or "") > _XLSX_CHARACTERS for value in row):
        return f"data row {number} has a cell of over {_XLSX_CHARACTERS:,} characters"
    return None
