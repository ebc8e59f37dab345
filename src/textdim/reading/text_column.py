"""Find the column of texts, where it is obvious."""

from itertools import islice

from textdim.errors import TextdimError
from textdim.reading.cells import as_string
from textdim.reading.table import Row, Table

TEXT_NAMES = ("text", "texts", "body", "content", "document", "essay", "full text")
_PROSE_CHARACTERS = 80
_SAMPLED_ROWS = 1000
_CONVERSION_ADVICE = "Save the text to measure as a column with one string per row."


def text_position(table: Table, name: str | None, option: str) -> int:
    """`option` shows how to name the column, with {} in its place."""
    position = table.find("text") if name is None else table.require(name)
    sample = list(islice(table.rows(), _SAMPLED_ROWS))
    if position is None:
        position = _infer_text_column(table, sample, option)
    for value in (row[position] for row in sample):
        if value and (content := _describe_unreadable(value)):
            raise TextdimError(
                f"{table.origin}: the column {table.columns[position]} holds {content}, "
                f"not texts, such as {str(as_string(value))[:60]!r}. {_CONVERSION_ADVICE}"
            )
    return position


def _infer_text_column(table: Table, sample: list[Row], option: str) -> int:
    columns = [[row[index] for row in sample] for index in range(len(table.columns))]
    lengths = [_compute_mean_length(values, str) for values in columns]
    prose = [index for index, length in enumerate(lengths) if length >= _PROSE_CHARACTERS]
    named = [index for index in map(table.find, TEXT_NAMES) if index is not None]
    if len(likely := prose or named) == 1:
        return likely[0]
    if not likely:
        _reject_non_string_texts(table, columns, max(lengths, default=0), option)
    candidates = likely or [index for index, length in enumerate(lengths) if length]
    candidates.sort(key=lambda index: -lengths[index])
    if not candidates:
        raise TextdimError(f"{table.origin} has no texts.")
    listed = ", ".join(f"{table.columns[index]} ({lengths[index]:,.0f})" for index in candidates)
    raise TextdimError(
        f"{table.origin} has no obvious text column. The candidates, with their mean length in "
        f"characters: {listed}. Choose one with {option.format(table.columns[candidates[0]])}."
    )


def _reject_non_string_texts(
    table: Table, columns: list[list[object]], max_string_length: float, option: str
) -> None:
    """Raise if a binary or nested column has longer values than every string column."""
    lengths = [_compute_mean_length(values, bytes, list, dict) for values in columns]
    if max(lengths, default=0) <= max_string_length:
        return
    index = lengths.index(max(lengths))
    name = table.columns[index]
    if any(isinstance(value, bytes) for value in columns[index]):
        cause = f"is binary. To decode it as UTF-8, set {option.format(name)}."
    else:
        cause = f"holds lists or objects. {_CONVERSION_ADVICE}"
    raise TextdimError(
        f"{table.origin} has no obvious text column. The column with the longest values, {name}, "
        + cause
    )


def _compute_mean_length(values: list[object], *types: type) -> float:
    lengths = [len(as_string(value) or "") for value in values if isinstance(value, types)]
    return sum(lengths) / max(len(lengths), 1)


def _describe_unreadable(value: object) -> str | None:
    if isinstance(value, bytes):
        try:
            value.decode()
        except UnicodeDecodeError:
            return "binary data that is not UTF-8"
    return "lists or objects" if isinstance(value, list | dict) else None
