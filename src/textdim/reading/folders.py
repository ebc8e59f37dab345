"""A directory with a file per text, and a subdirectory per group."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from textdim.reading.compressed import add_compressed_suffixes
from textdim.reading.decoding import detect_encoding, open_text
from textdim.reading.table import Hints, Row, Table

TEXT_SUFFIXES = tuple(add_compressed_suffixes(dict.fromkeys([".txt", ".md"])))
# Past every limit on a text, so the row gets its reason without the whole file in memory.
_MAX_CHARACTERS = 10_000_000


def open_text_file(path: Path, hints: Hints) -> Table:
    return open_text_files(path.parent, [path], hints)


def open_text_files(directory: Path, files: Sequence[Path], hints: Hints) -> Table:
    """Return a row per file, whose id is its path relative to `directory`."""
    encodings = {file: hints.encoding or detect_encoding(file) for file in files}

    def read_rows() -> Iterator[Row]:
        for file in files:
            name = format_relative_path(file, directory)
            with open_text(file, encodings[file]) as text:
                content = text.read(_MAX_CHARACTERS).rstrip()
            yield name, name.partition("/")[0] if "/" in name else None, content

    return Table(str(directory), ["id", "group", "text"], read_rows)


def format_relative_path(path: Path, directory: Path) -> str:
    return os.fsencode(path.relative_to(directory).as_posix()).decode(errors="replace")
