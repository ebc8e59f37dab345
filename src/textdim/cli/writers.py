"""Write a stream of rows in the format that a file's extension names."""

import csv
import gc
import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from textdim.cli.survey import is_long_integer
from textdim.errors import TextdimError
from textdim.reading.cells import as_string
from textdim.reading.compressed import COMPRESSED_OPENERS, add_compressed_suffixes, get_opener
from textdim.reading.files import extension
from textdim.reading.table import Row
from textdim.spreadsheets import needs_guard

_ROWS_PER_GROUP = 2048
# Excel counts days from 1900, and spreadsheets disagree on those before its false leap day.
_MIN_XLSX_DATE = date(1900, 3, 1)
_TIME_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


@dataclass(frozen=True)
class Output:
    columns: list[str]
    types: list[Any]
    """An Arrow type per column."""
    rows: Iterator[Row]
    guard_formulas: bool = True


def check_target(out: Path, inputs: Sequence[Path]) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise TextdimError(f"{out} is the input. Give --out another name.")
    if out.is_dir() or extension(out) not in _WRITERS:
        raise TextdimError(
            "--out must be a file that ends in .parquet, .xlsx, or one of "
            f"{', '.join(_TEXT_WRITERS)}, optionally followed by {', '.join(COMPRESSED_OPENERS)}. "
            f"Got {out}."
        )


def write_table(path: Path, output: Output) -> list[str]:
    """Returns notes for the user."""
    return _WRITERS[extension(path)](path, output) or []


def _open_text(path: Path) -> TextIO:
    file: TextIO = get_opener(path)(path, "wt", encoding="utf-8", newline="")
    return file


def _write_delimited(path: Path, output: Output) -> list[str]:
    guarded = 0
    with _open_text(path) as file:
        writer = csv.writer(file, "excel-tab" if extension(path).startswith(".tsv") else "excel")
        for row in chain([output.columns], output.rows):
            cells = list(map(as_string, row))
            for at, value in enumerate(row):
                if output.guard_formulas and needs_guard(value):
                    cells[at], guarded = f"'{value}", guarded + 1
            writer.writerow(cells)
    note = (
        f"{guarded:,} cell(s) that start with = + - or @ got a leading ', so that spreadsheets "
        "show them as text. --raw-csv or another format leaves them as they are."
    )
    return [note] if guarded else []


def _write_json(path: Path, output: Output) -> None:
    is_list = not extension(path).startswith(".jsonl")
    start, between, end = ("[\n", ",\n", "\n]\n") if is_list else ("", "\n", "\n")
    with _open_text(path) as file:
        for number, row in enumerate(output.rows):
            values = (None if _is_nan(value) else value for value in row)
            record = dict(zip(output.columns, values, strict=True))
            file.write(between if number else start)
            file.write(json.dumps(record, ensure_ascii=False, default=as_string))
        file.write(end)


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _write_parquet(path: Path, output: Output) -> None:
    schema = pa.schema(zip(output.columns, output.types, strict=True))
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while rows := list(islice(output.rows, _ROWS_PER_GROUP)):
            arrays = [
                pa.array(list(map(as_string, values)) if kind == pa.string() else values, kind)
                for values, kind in zip(zip(*rows, strict=True), output.types, strict=True)
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def _write_sheet(path: Path, output: Output) -> None:
    # After a failed write XlsxWriter leaves files open, whose finalizers fail too and would each
    # print a traceback. They are collected here, with that output disabled.
    unraisable_hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    try:
        with TemporaryDirectory(dir=path.parent) as temporary_directory:
            try:
                return _write_workbook(path, output, temporary_directory)
            except (OSError, FileCreateError) as error:
                cause = error.args[0] if isinstance(error, FileCreateError) else error
                error_arguments = cause.args
                del cause
            gc.collect()
            raise OSError(*error_arguments)
    finally:
        sys.unraisablehook = unraisable_hook


def _write_workbook(path: Path, output: Output, temporary_directory: str) -> None:
    options = {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
    with xlsxwriter.Workbook(str(path), options) as book:
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": s}) for kind, s in _TIME_FORMATS.items()}
        for number, row in enumerate(chain([output.columns], output.rows)):
            for at, value in enumerate(row):
                if isinstance(value, bool):
                    sheet.write_boolean(number, at, value)
                elif _fits_a_number_cell(value):
                    sheet.write_number(number, at, value)
                elif _fits_date_cell(value):
                    sheet.write_datetime(number, at, value, formats[type(value)])
                elif text := as_string(value):
                    _write_text(sheet, number, at, text)


def _fits_a_number_cell(value: object) -> bool:
    return isinstance(value, int | float) and not is_long_integer(value) and math.isfinite(value)


def _fits_date_cell(value: Any) -> bool:
    """Whether a date cell stores `value` exactly: it has no time zone, and only milliseconds."""
    if type(value) not in _TIME_FORMATS or getattr(value, "tzinfo", None):
        return False
    is_in_range = isinstance(value, time) or value.toordinal() >= _MIN_XLSX_DATE.toordinal()
    return is_in_range and not getattr(value, "microsecond", 0) % 1000


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


_TEXT_WRITERS: dict[str, Callable[[Path, Output], list[str] | None]] = {
    ".csv": _write_delimited,
    ".tsv": _write_delimited,
    ".json": _write_json,
    ".jsonl": _write_json,
}
_WRITERS = {
    **add_compressed_suffixes(_TEXT_WRITERS),
    ".parquet": _write_parquet,
    ".xlsx": _write_sheet,
}
