"""Build a table from a grid of cells: below any title, and without empty rows and margins."""

import logging
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

from textdim.errors import TextdimError
from textdim.reading.cells import as_string, is_filled
from textdim.reading.header import HEAD_ROWS, find_header_index, is_header
from textdim.reading.table import Hints, Row, Table, format_option

NumberedRows = Iterator[tuple[int, Row]]


def build_grid_table(origin: str, read_grid: Callable[[], NumberedRows], hints: Hints) -> Table:
    """`read_grid` starts a pass over the rows and their line numbers."""
    numbered_head = list(islice(read_grid(), HEAD_ROWS))
    head = [row for _, row in numbered_head]
    if (header_index := find_header_index(head, hints)) is None:
        raise TextdimError(f"{origin} is empty.")
    _validate_header(origin, numbered_head[header_index][0], head, header_index, hints)
    names = [as_string(cell) or "" for cell in head[header_index]]
    warn_once = cache(logging.getLogger("textdim").warning)
    if titles := [row for row in head[:header_index] if any(map(is_filled, row))]:
        warn_once(
            f"{origin}: skipped {len(titles)} row(s) above the header on line "
            f"{numbered_head[header_index][0]}, starting with {_format_row(titles[0])}."
        )

    def read_body() -> Iterator[Row]:
        empty_count = trailing_count = repeated_count = 0
        for line, row in islice(read_grid(), header_index + 1, None):
            # A table of one column writes a missing text as a row with one empty cell.
            if not any(map(is_filled, row)) and not (len(names) == 1 and row == [""]):
                trailing_count += 1
            elif row == head[header_index] and sum(map(is_filled, row)) > 1:
                repeated_count += 1
            else:
                empty_count, trailing_count = empty_count + trailing_count, 0
                yield row if len(row) == len(names) else _pad_row(row, names, origin, line)
        if empty_count:
            warn_once(f"{origin}: skipped {empty_count:,} empty row(s) inside the table.")
        if repeated_count:
            warn_once(f"{origin}: skipped {repeated_count:,} row(s) that repeat the header.")

    unnamed = {index for index, name in enumerate(names) if not name.strip()}
    if unnamed:
        unnamed -= {index for row in read_body() for index in unnamed if is_filled(row[index])}
    indices = [index for index in range(len(names)) if index not in unnamed]
    return Table(
        origin,
        [names[index] for index in indices],
        lambda: (
            [None if row[index] == "" else row[index] for index in indices] for row in read_body()
        ),
    )


def _validate_header(
    origin: str, line: int, head: Sequence[Row], header_index: int, hints: Hints
) -> None:
    if any(str(row[0]).startswith("```") for row in head[: header_index + 1] if row):
        raise TextdimError(f"{origin} is wrapped in a code fence. Delete the lines with ```.")
    if not is_header(head[header_index:], hints):
        raise TextdimError(
            f"{origin} has no header that textdim recognises: line {line}, "
            f"{_format_row(head[header_index])}, may be data. If it is, add a first row that names "
            f"the columns. If the file has a header, set {format_option('text_column', 'NAME')}."
        )


def _format_row(row: Row) -> str:
    cells = (as_string(cell) or "" for cell in row if is_filled(cell))
    return repr(textwrap.shorten(", ".join(cell[:40] for cell in cells), 100, placeholder=" ..."))


def _pad_row(row: Row, names: list[str], origin: str, line: int) -> Row:
    """Fit `row` to the width of `names`, provided that the two differ in empty margins only."""
    if any(map(is_filled, [*row[len(names) :], *names[len(row) :]])):
        raise TextdimError(
            f"{origin}: line {line} has {len(row)} cell(s), but the header has {len(names)}. Put "
            "quotes around values that hold a separator or a line break, and check that the file "
            "is not truncated."
        )
    return [*row, *[None] * len(names)][: len(names)]
