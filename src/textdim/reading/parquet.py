"""Parquet, and the Arrow files that `datasets` saves."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from textdim.errors import TextdimError
from textdim.reading.table import Hints, Row, Table

_BATCH_ROWS = 256
_ARROW_FILE_MAGIC = b"ARROW1"

type _BatchReader = Callable[[BinaryIO], tuple[Any, Iterable[Any]]]
"""Returns a file's schema and a lazy sequence of its record batches."""


def open_parquet(path: Path, _: Hints) -> Table:
    return _open_batches(path, "Parquet", _read_parquet_batches)


def open_arrow(path: Path, _: Hints) -> Table:
    return _open_batches(path, "Arrow", _read_arrow_batches)


def _read_parquet_batches(file: BinaryIO) -> tuple[Any, Iterable[Any]]:
    # With a buffer, a row group is read in pieces.
    reader = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    return reader.schema_arrow, reader.iter_batches(_BATCH_ROWS, use_threads=False)


def _read_arrow_batches(file: BinaryIO) -> tuple[Any, Iterable[Any]]:
    is_stream = file.read(len(_ARROW_FILE_MAGIC)) != _ARROW_FILE_MAGIC
    file.seek(0)
    if is_stream:
        stream = pa.ipc.open_stream(file)
        return stream.schema, stream
    reader = pa.ipc.open_file(file)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def _open_batches(path: Path, format_name: str, read_batches: _BatchReader) -> Table:
    @contextmanager
    def open_file() -> Iterator[BinaryIO]:
        try:
            with path.open("rb") as file:
                yield file
        # Python raises the last two for a date outside the years 1 to 9999.
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise TextdimError(
                f"{path} cannot be read as {format_name}, and may be corrupt or truncated: {error}"
            ) from error

    def read_rows() -> Iterator[Row]:
        with open_file() as file:
            for batch in read_batches(file)[1]:
                for offset in range(0, len(batch), _BATCH_ROWS):
                    columns = batch.slice(offset, _BATCH_ROWS).columns
                    yield from zip(*(column.to_pylist() for column in columns), strict=True)

    with open_file() as file:
        schema = read_batches(file)[0]
    return Table(str(path), schema.names, read_rows, schema)
