"""Tables in forms for people and for other programs."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from textdim.spreadsheets import inert

_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "\\": r"\textbackslash{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a row's \\, a bare bracket or star would be read as its argument.
    "*": "{*}",
    "−": "$-$",
    "λ": r"$\lambda$",
}
_ROWS_PER_PAGE = 40


def write_csv(table: pl.DataFrame, path: Path) -> None:
    inert(table).write_csv(path, include_bom=True)


def number(value: Any, beside: float | None = None) -> str:
    """`beside` is a large value whose lack of decimals this one shares."""
    if not isinstance(value, float):
        return "" if value is None else f"{value:,}"
    digits = 0 if max(abs(value), abs(beside or 0)) >= 100 else 3 if 0 < abs(value) < 0.1 else 2
    return f"{value:,.{digits}f}".replace("-", "−")


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    exact = low is None or low == high == value
    return number(value) + ("" if exact else f" [{number(low, value)}, {number(high, value)}]")


def as_strings(table: pl.DataFrame) -> tuple[list[str], list[list[str]], list[bool]]:
    """Header, rounded cells, and which columns are numbers. A value's interval joins it."""
    merged = {"value", "low", "high"} <= set(table.columns)
    names = [name for name in table.columns if not (merged and name in ("low", "high"))]
    numeric = [table.schema[name].is_numeric() for name in names]

    def cell(row: dict[str, Any], name: str, is_number: bool) -> str:
        if merged and name == "value":
            return with_interval(row["value"], row["low"], row["high"])
        return number(row[name]) if is_number or row[name] is None else str(row[name])

    header = [
        "value [95% interval]" if merged and n == "value" else n.replace("_", " ") for n in names
    ]
    rows = [
        [cell(row, *column) for column in zip(names, numeric, strict=True)]
        for row in table.iter_rows(named=True)
    ]
    return header, rows, numeric


def write_latex(table: pl.DataFrame, path: Path, notice: str | None) -> None:
    """Needs the packages booktabs and, past 40 rows, longtable."""
    header, rows, numeric = as_strings(table)
    environment = "longtable" if len(rows) > _ROWS_PER_PAGE else "tabular"
    wide = [any(len(row[index]) > 60 for row in rows) for index in range(len(header))]
    columns = "".join(
        r"p{0.4\linewidth}" if is_wide else "r" if is_number else "l"
        for is_wide, is_number in zip(wide, numeric, strict=True)
    )
    head, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in [header, *rows])
    note = [rf"\multicolumn{{{len(header)}}}{{l}}{{{_escaped(notice)}}} \\"] if notice else []
    lines = [
        rf"\begin{{{environment}}}{{{columns}}}",
        *[r"\toprule", head, r"\midrule", *body, r"\bottomrule", *note],
        rf"\end{{{environment}}}",
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _escaped(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", text).translate(str.maketrans(_LATEX))
