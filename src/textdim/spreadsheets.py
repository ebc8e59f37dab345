"""Keep a spreadsheet from running a text as a formula. A leading apostrophe marks it as text."""

import re

import polars as pl

_FORMULA_START = r"(\s*[=+\-@]|[\t\r])"
# Every cell of a CSV is a string, so signed numbers need an exception. A formula that has its own
# apostrophes gets one more, so that taking one off always restores the cell.
_FORMULA = re.compile(rf"(?![+-][\d.,]*([eE][+-]?\d+)?\Z)'*{_FORMULA_START}")


def inert(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.String).str.replace(f"^{_FORMULA_START}", "'${1}"))


def needs_guard(cell: object) -> bool:
    return isinstance(cell, str) and bool(_FORMULA.match(cell))


def unguarded(cell: object) -> object:
    is_guarded = isinstance(cell, str) and cell.startswith("'") and needs_guard(cell[1:])
    return str(cell)[1:] if is_guarded else cell
