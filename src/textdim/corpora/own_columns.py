"""The columns that the config names in a corpus: groups, units, numbers and labels."""

import logging
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import polars as pl

from textdim.errors import TextdimError
from textdim.reading.table import Table, key
from textdim.reading.text_column import text_position

NUMERIC = "numeric."
CONTRACT = ("id", "text", "domain", "generator", "human", "unit")

_MISSING = {"na", "n/a", "nan", "null", "none", "-", "–", "—", "."}
_WITH_POINT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?")
_WITH_COMMA = re.compile(r"[+-]?\d+(,\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?(\d+|[1-9]\d{0,2},\d{3})")


def main_positions(table: Table, corpus: Mapping[str, Any]) -> dict[str, int | None]:
    def named(setting: str, *usual: str) -> int | None:
        name = corpus[setting]
        return table.find(*usual) if name is None else _required(table, name, setting)

    option = "`text_column: {}` under `data.corpus`"
    return {
        "id": None if corpus["id_column"] is False else named("id_column", "id"),
        "text": text_position(table, corpus["text_column"], option),
        "domain": named("group_column", "domain", "group"),
        "generator": table.find("generator"),
    }


def further_positions(table: Table, corpus: Mapping[str, Any], human: str) -> dict[str, int | None]:
    """The unit, the numbers, and the file's columns that the human label and the strata use."""
    positions: dict[str, int | None] = {}
    if unit := corpus["unit_column"]:
        positions["unit"] = _required(table, unit, "unit_column")
    for name in corpus["numeric_columns"]:
        positions[NUMERIC + name] = _required(table, name, "numeric_columns")
    if human not in {"id", "text", "domain", "generator", *positions}:
        positions[human] = table.require(human, "Check `data.human.column`.")
    for name in corpus["strata"]:
        if name not in {"id", "text", "domain", "generator", "human", *positions}:
            positions[name] = _required(table, name, "strata")
    return positions


def _required(table: Table, name: str, setting: str) -> int:
    return table.require(name, f"Check `data.corpus.{setting}`.")


def as_numbers(column: pl.Series, origin: str) -> pl.Series:
    """A comma is a decimal mark only if the column cannot be read in any other way."""
    cells = [_number_text(cell) for cell in column]
    given = list(filter(None, cells))
    if all(map(_WITH_COMMA.fullmatch, given)) and not all(map(_MAYBE_THOUSANDS.fullmatch, given)):
        cells = [cell and cell.replace(",", ".") for cell in cells]
    for row, cell in enumerate(cells):
        if cell and not _WITH_POINT.fullmatch(cell):
            raise TextdimError(
                f"{origin}: data row {row + 1} has {column[row][:40]!r} in the numeric column "
                f"{column.name.removeprefix(NUMERIC)}. Write numbers like 1234.5, with no "
                "thousands mark or unit, or leave the cell empty."
            )
    return pl.Series(column.name, [float(cell) if cell else None for cell in cells], pl.Float64)


def _number_text(cell: str | None) -> str | None:
    text = unicodedata.normalize("NFKC", cell or "").lower().replace("−", "-")
    return None if text in _MISSING else text


def warn_of_lookalikes(labels: pl.Series, origin: str) -> None:
    spellings: dict[str, str] = {}
    for label in labels.drop_nulls().unique(maintain_order=True):
        if (first := spellings.setdefault(key(label).rstrip("."), label)) != label:
            logging.getLogger("textdim").warning(
                f"{origin}: {first!r} and {label!r} count as two labels. If they are one, "
                "spell them alike."
            )
            return
