"""Identify the header in the first rows of a CSV file or a sheet."""

import re
from collections.abc import Sequence
from statistics import median_high

from textdim.reading.cells import as_string, is_filled
from textdim.reading.table import Hints, Row, key
from textdim.reading.text_column import TEXT_NAMES

HEAD_ROWS = 100
_MAX_NAME_CHARACTERS = 300
_MAX_NAME_WORDS = 12
# Unlike `essay` or `prompt`, these are rare as values.
_STANDARD_NAMES = {"id", "text"}
_COMMON_NAMES = {*_STANDARD_NAMES, *TEXT_NAMES, "prompt", "continuation"}
_SINGLE_WORD = re.compile(r"\w++(?:[.-]\w++)*")
_NUMBER_OR_DATE = re.compile(r"[+-]?\d[\d\s.,:/+TZ-]*")


def has_known_name(row: Row, hints: Hints) -> bool:
    return bool(_normalize_names(row) & (_COMMON_NAMES | _get_configured_names(hints)))


def find_header_index(head: Sequence[Row], hints: Hints) -> int | None:
    """Return the index of the row that starts the table, or None if `head` has no table.

    `is_header` decides whether that row consists of column names.
    """
    widths = list(map(_compute_width, head))
    for index, row in enumerate(head):
        if not _is_comment(row):
            break
        widths[index] = 0
    if not (nonzero_widths := list(filter(None, widths))):
        return None
    # From the lower half, since notes can outnumber the rows of a short table.
    table_width = median_high(nonzero_widths[len(nonzero_widths) // 2 :])
    first_index = next(index for index, width in enumerate(widths) if width >= table_width)
    names = _STANDARD_NAMES | _get_configured_names(hints)
    for index, (row, width) in enumerate(zip(head, widths, strict=True)):
        if width <= table_width / 2 or not _normalize_names(row) & names:
            continue
        is_widest = width > max(widths[:index], default=0)
        if is_widest and index <= first_index:
            return index
        starts_block = not widths[index - 1] and any(widths[index + 1 : index + 2])
        if (is_widest or starts_block) and is_header(head[index:], hints, strict=True):
            return index
    # Stray quotes and unquoted separators make rows wider than their header. Choosing that header
    # gives an error about the row.
    previous_index = first_index - 1
    if (
        first_index
        and widths[previous_index] > 1
        and has_known_name(head[previous_index], hints)
        and not has_known_name(head[first_index], hints)
    ):
        return previous_index
    return first_index


def is_header(rows: Sequence[Row], hints: Hints, *, strict: bool = False) -> bool:
    """Whether there is evidence that `rows[0]` names the columns of the other rows.

    With `strict`, a known name does not outweigh a cell that resembles data.
    """
    header, *body = [[(as_string(cell) or "").strip() for cell in row] for row in rows]
    columns = [
        (name, [row[index] for row in body if row != header and any(row[index : index + 1])])
        for index, name in enumerate(header)
    ]
    names, has_data_cell = _normalize_names(header), any(map(_resembles_data, header))
    if strict and has_data_cell:
        return False
    if names & _get_configured_names(hints):
        return True
    if any(len(name) > _MAX_NAME_CHARACTERS for name in header):
        return False
    if "id" in names or len(names & _COMMON_NAMES) > 1:
        return True
    is_repeated = [name in values for name, values in columns]
    text_name = max(columns, key=lambda column: sum(map(len, column[1])))[0]
    if key(text_name) == "text" or ("text" in names and not any(is_repeated)):
        return True
    if has_data_cell or any(is_repeated):
        return False
    return bool(
        names & _COMMON_NAMES
        or _SINGLE_WORD.fullmatch(text_name)
        or any(
            name and values and all(map(_NUMBER_OR_DATE.fullmatch, values))
            for name, values in columns
        )
    )


def _get_configured_names(hints: Hints) -> set[str]:
    return {key(name) for name in (hints.text_column, *hints.other_columns) if name}


def _normalize_names(row: Row) -> set[str]:
    cells = filter(None, map(as_string, row))
    return {key(cell) for cell in cells if len(cell) <= _MAX_NAME_CHARACTERS}


def _compute_width(row: Row) -> int:
    """Return the number of cells up to the last one that is not empty."""
    return max((index + 1 for index, cell in enumerate(row) if is_filled(cell)), default=0)


def _is_comment(row: Row) -> bool:
    first, *others = [*filter(is_filled, row)] or ["#"]
    return not others and str(first).startswith(("#", "sep="))


def _resembles_data(cell: str) -> bool:
    """Whether `cell` is a number, a date or a statement. A survey's column names are questions."""
    word_count = len(cell.split())
    is_statement = word_count > _MAX_NAME_WORDS or (word_count > 1 and cell.endswith((".", "!")))
    return bool(_NUMBER_OR_DATE.fullmatch(cell)) or (is_statement and not cell.endswith("?"))
