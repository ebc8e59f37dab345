"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from textdim.errors import TextdimError
from textdim.reading.decoding import detect_encoding, open_text
from textdim.reading.grid import NumberedRows, build_grid_table
from textdim.reading.header import HEAD_ROWS, find_header_index, has_known_name, is_header
from textdim.reading.table import Hints, Row, Table, format_option
from textdim.spreadsheets import unguarded

MAX_CELL_CHARACTERS = 100_000_000
_DELIMITERS = ",\t;|"
# It shows that `textdim measure` wrote the file, with apostrophes before would-be formulas.
_OUTPUT_MARKER_COLUMN = "phd_se"
_ESCAPE_OPTION = format_option("escape_character", "'\\'")
_NO_QUOTING_OPTION = "--no-quoting (in a config, `quoting: false`)"


class QuoteError(TextdimError):
    """A quote that never closes, or one in the middle of a quoted value."""


@dataclass(frozen=True)
class _Reader:
    """A file with one candidate dialect."""

    path: Path
    encoding: str
    escape_character: str | None
    quoting: bool
    delimiter: str = ","
    skip_spaces: bool = False
    has_row_names: bool = False

    def read_rows(self, *, strict: bool = True) -> NumberedRows:
        with open_text(self.path, self.encoding) as file:
            reader = csv.reader(
                self._protect_literal_escapes(file),
                delimiter=self.delimiter,
                escapechar=self.escape_character,
                quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
                skipinitialspace=self.skip_spaces,
                strict=strict,
            )
            line = 1
            try:
                for row in reader:
                    yield line, ["", *row] if self.has_row_names and line == 1 else row
                    line = reader.line_num + 1
            except csv.Error as error:
                raise self._build_parse_error(error, line) from error

    def read_head(self) -> list[Row]:
        return [row for _, row in islice(self.read_rows(strict=False), HEAD_ROWS)]

    def count_rows(self) -> int | None:
        """Return None if the quotes are invalid in this dialect."""
        try:
            return sum(1 for _ in self.read_rows())
        except QuoteError:
            return None

    def _protect_literal_escapes(self, lines: Iterable[str]) -> Iterable[str]:
        """Double an escape character that precedes an ordinary one, since `csv` would delete it."""
        if not (escape := self.escape_character):
            return lines
        escapable = re.escape(f'{escape}{self.delimiter}"\r\n')
        pattern = re.compile(f"{re.escape(escape)}([{escapable}])?")
        return (pattern.sub(lambda match: escape + (match[1] or escape), line) for line in lines)

    def _build_parse_error(self, error: csv.Error, line: int) -> TextdimError:
        location = f"{self.path}: the row that starts on line {line}"
        if "field limit" in str(error):
            return TextdimError(f"{location} has a cell over {MAX_CELL_CHARACTERS:,} characters.")
        if "expected after" in str(error):
            cause = 'has a stray quote. Inside a quoted value, write " as "".'
        else:
            cause = "has a quote that never closes. Check that the file is not truncated."
        return QuoteError(
            f'{location} {cause} If the file writes a quote as \\", set {_ESCAPE_OPTION}. If its '
            f"quotes are ordinary characters, set {_NO_QUOTING_OPTION}."
        )


def open_delimited(path: Path, hints: Hints) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    table = build_grid_table(str(path), _detect_dialect(path, hints).read_rows, hints)
    if any(name.endswith(_OUTPUT_MARKER_COLUMN) for name in table.columns):
        return replace(table, rows=lambda: (list(map(unguarded, row)) for row in table.rows()))
    return table


def _detect_dialect(path: Path, hints: Hints) -> _Reader:
    escape = hints.escape_character
    if escape is not None and (len(escape) != 1 or escape in f'{_DELIMITERS}" \r\n'):
        raise TextdimError(
            "escape_character must be one character, and not a quote, separator, space or line "
            f"break, got {escape!r}."
        )
    encoding = hints.encoding or detect_encoding(path)
    reader = _Reader(path, encoding, escape, quoting=hints.quoting is not False)
    # A tie, as in a table of one column, goes to the first.
    delimiters = ("\t" if ".tsv" in map(str.lower, path.suffixes) else "") + _DELIMITERS
    # csv.Sniffer counts characters, and so takes the commas of prose for delimiters.
    heads = {}
    for delimiter in dict.fromkeys(delimiters):
        candidate = replace(reader, delimiter=delimiter)
        candidate = replace(candidate, has_row_names=_has_row_names(candidate, hints))
        heads[candidate] = replace(candidate, skip_spaces=True).read_head()
    reader = max(heads, key=lambda candidate: _score_head(heads[candidate], hints))
    if (header_index := find_header_index(heads[reader], hints)) is None:
        return reader
    head = reader.read_head()
    later_names = [name for row in head[header_index : header_index + 1] for name in row[1:]]
    if later_names and all(name.startswith(" ") for name in later_names):
        reader = replace(reader, skip_spaces=True)
    if reader.delimiter == "\t" and hints.quoting is None:
        reader = replace(reader, quoting=_detect_tsv_quoting(reader, header_index))
    return reader


def _score_head(head: list[Row], hints: Hints) -> tuple[float, ...]:
    """Return a sort key for how much `head` resembles a table."""
    if (header_index := find_header_index(head, hints)) is None:
        return ()
    header, rows = head[header_index], list(filter(None, head[header_index:]))
    regular_fraction = sum(len(row) == len(header) for row in rows) / len(rows)
    is_known = has_known_name(header, hints)
    has_columns = len(header) > 1 and (is_known or (len(rows) > 1 and regular_fraction > 0.5))
    has_title = any(map(any, head[:header_index]))
    is_clean = not has_title and (is_known or (has_columns and regular_fraction == 1))
    return is_clean, is_known, has_columns, regular_fraction, -header_index, len(header)


def _has_row_names(reader: _Reader, hints: Hints) -> bool:
    """R's `write.table` starts each row with a quoted name that has no cell in the header."""
    head = reader.read_head()
    body = list(filter(None, head[1:]))
    if not body or any(len(row) != len(head[0]) + 1 for row in body):
        return False
    raw_head = filter(None, replace(reader, quoting=False).read_head())
    return (
        all(row[0].startswith('"') for row in islice(raw_head, 2))
        and len({row[0] for row in body}) == len(body)
        and any(row[-1] for row in body)
        and not is_header(body, hints, strict=True)
    )


def _detect_tsv_quoting(reader: _Reader, header_index: int) -> bool:
    """Many programs write TSV with no quoting, so that a quote is an ordinary character."""
    row_count = reader.count_rows()
    if row_count is None and replace(reader, escape_character="\\").count_rows() is not None:
        return True  # The resulting error names `escape_character`.
    widths, line_count, is_numbered = set(), header_index, True
    unquoted_rows = islice(replace(reader, quoting=False).read_rows(), header_index, None)
    for line_count, row in unquoted_rows:
        if row:
            widths.add(len(row))
            is_numbered &= line_count == header_index + 1 or row[0].isdigit()
    if len(widths) > 1 or row_count == line_count:
        return True
    if row_count is None or is_numbered:
        return False
    if widths == {1}:
        return True
    raise TextdimError(
        f"{reader.path} is ambiguous: it has {row_count - header_index - 1:,} row(s) if quotes "
        f"enclose values, and {line_count - header_index - 1:,} if they are ordinary characters. "
        f"Set --quoting (in a config, `quoting: true`) or {_NO_QUOTING_OPTION}."
    )
