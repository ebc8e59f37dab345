"""The reader for a path, by its extension."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from textdim.errors import TextdimError
from textdim.reading.compressed import COMPRESSED_OPENERS, add_compressed_suffixes
from textdim.reading.delimited import open_delimited
from textdim.reading.folders import TEXT_SUFFIXES, open_text_file, open_text_files
from textdim.reading.parquet import open_arrow, open_parquet
from textdim.reading.records import open_records
from textdim.reading.selection import Selection, select_files
from textdim.reading.shards import add_partition_columns, concatenate_tables
from textdim.reading.sheets import open_sheet
from textdim.reading.table import Hints, Table

_TEXT_READERS: dict[str, Callable[[Path, Hints], Table]] = {
    ".csv": open_delimited,
    ".tsv": open_delimited,
    ".json": open_records,
    ".jsonl": open_records,
    ".ndjson": open_records,
    ".txt": open_text_file,
    ".md": open_text_file,
}
READERS = {
    **add_compressed_suffixes(_TEXT_READERS),
    ".parquet": open_parquet,
    ".arrow": open_arrow,
    ".xlsx": open_sheet,
}
_TABLE_SUFFIXES = tuple(READERS.keys() - TEXT_SUFFIXES)
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def extension(path: Path) -> str:
    count = 2 if path.suffix.lower() in COMPRESSED_OPENERS else 1
    return "".join(path.suffixes[-count:]).lower()


def select_input(path: Path, hints: Hints) -> Selection:
    """Return the files that `open_table` reads for `path`."""
    if not path.exists():
        raise TextdimError(f"{path} does not exist.")
    if path.is_dir():
        return select_files(path, _TABLE_SUFFIXES, hints.file_pattern)
    if hints.file_pattern is not None:
        raise TextdimError(f"file_pattern requires a local directory, but {path} is a file.")
    return Selection([path], is_table=True, notes=())


def open_table(path: Path, hints: Hints) -> Table:
    selection = select_input(path, hints)
    if not path.is_dir():
        return _open_file(path, hints)
    for note in selection.notes:
        logging.getLogger("textdim").warning(f"{path}: {note}")
    if not selection.is_table:
        return replace(open_text_files(path, selection.files, hints), notes=selection.notes)
    # Spark writes a file of zero bytes for a partition without rows.
    files = [file for file in selection.files if not file.exists() or file.stat().st_size]
    shards = [
        add_partition_columns(_open_file(file, hints), file.relative_to(path))
        for file in files or selection.files
    ]
    return replace(concatenate_tables(str(path), shards), notes=selection.notes)


def open_shards(origin: str, paths: Sequence[Path], hints: Hints) -> Table:
    """Several files with the same columns, as one table."""
    return concatenate_tables(origin, [open_table(path, hints) for path in paths])


def _open_file(path: Path, hints: Hints) -> Table:
    if (reader := READERS.get(extension(path))) is None:
        raise TextdimError(
            f"{path} has no known extension. Use a directory, .parquet, .arrow, .xlsx, or one of "
            f"{', '.join(_TEXT_READERS)}, optionally followed by {', '.join(COMPRESSED_OPENERS)}."
        )
    if _is_lfs_pointer(path):
        raise TextdimError(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull` first.")
    return reader(path, hints)


def _is_lfs_pointer(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_LFS_POINTER)) == _LFS_POINTER
    except OSError as error:
        raise TextdimError(f"{path} cannot be read: {error.strerror}") from error
