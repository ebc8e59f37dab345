"""Excel workbooks."""

import logging
import zipfile
from itertools import pairwise
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from textdim.errors import TextdimError
from textdim.reading.grid import build_grid_table
from textdim.reading.header import HEAD_ROWS, find_header_index, has_known_name
from textdim.reading.table import Hints, Row, Table, key

MAX_UNPACKED_BYTES = 2**30


def open_sheet(path: Path, hints: Hints) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise TextdimError(f"{path} unpacks to over 1 GiB. Save it as CSV or Parquet.")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name = _chosen_sheet(book, path, hints)
            rows = _cells(book, name)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise TextdimError(
            f"{path} cannot be read as xlsx ({error}). Check that it is whole and has no password, "
            "or save it as CSV."
        ) from error
    return build_grid_table(str(path), lambda: enumerate(rows, 1), hints)


def _chosen_sheet(book: CalamineWorkbook, path: Path, hints: Hints) -> str:
    if hints.sheet is not None:
        names = [name for name in book.sheet_names if key(name) == key(hints.sheet)]
        if not names:
            listed = ", ".join(book.sheet_names)
            raise TextdimError(f"{path} has no sheet {hints.sheet}. It has: {listed}.")
        return names[0]
    heads = {
        sheet.name: _cells(book, sheet.name, HEAD_ROWS)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    }
    headers = {
        name: head[start]
        for name, head in heads.items()
        if (start := find_header_index(head, hints)) is not None
    }
    names = [name for name, row in headers.items() if has_known_name(row, hints)] or list(headers)
    if not names:
        raise TextdimError(f"{path} is empty.")
    if len(names) > 1:
        raise TextdimError(f"{path} has several tables: {', '.join(names)}. Name the `sheet`.")
    # Hidden sheets are not in `heads`, and count as skipped.
    if skipped := [name for name in book.sheet_names if name != names[0] and heads.get(name, True)]:
        logging.getLogger("textdim").warning(
            f"{path}: read the sheet {names[0]}, and skipped {', '.join(skipped)}."
        )
    return names[0]


def _cells(book: CalamineWorkbook, name: str, count: int | None = None) -> list[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    if sheet.end is None:
        return []
    cells = sheet.to_python(nrows=count, preserve_errors=True, empty_as_none=True)
    # One stray cell far below the table makes a million empty rows.
    rows = [[] if row.count(None) == len(row) else list(map(_as_shown, row)) for row in cells]
    top, left = sheet.start or (0, 0)
    # A label merged over several rows is stored in the first alone.
    for (first, column), (last, end_column) in sheet.merged_cell_ranges or []:
        if column == end_column and first >= top and 0 <= column - left < sheet.width:
            for above, row in pairwise(rows[first - top : last - top + 1]):
                if above and row:
                    row[column - left] = above[column - left]
    return list(rows)


def _as_shown(cell: Any) -> Any:
    # Excel keeps every number as a float, so the id 7 would become 7.0.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell
