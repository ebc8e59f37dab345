"""Decode a file's bytes to text."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TextIO

import chardet
lazy from ftfy.fixes import decode_inconsistent_utf8

from textdim.errors import TextdimError
from textdim.reading.compressed import open_bytes
from textdim.reading.table import format_option

_BLOCK_BYTES = 2**20
# Other encodings do not decode as UTF-8 by chance to typographic punctuation, or to 16 non-ASCII
# characters with no error between them.
_UTF8_EVIDENCE = re.compile(r"[\u2010-\u2026]|(?:[^\x00-\x7f\ufffd][\x00-\x7f]*+){16}")
_ADVICE = f"Save it as UTF-8, or set {format_option('encoding', 'NAME')}."


def detect_encoding(path: Path) -> str:
    """Return chardet's result for `path`, sampled from its first block that is not ASCII."""
    with open_bytes(path) as file:
        first_block = file.read(_BLOCK_BYTES)
        file.seek(0)
        blocks = iter(partial(file.read, _BLOCK_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii()), first_block)
        sample += file.read(_BLOCK_BYTES)
    encoding = chardet.detect(sample, max_bytes=2 * _BLOCK_BYTES)["encoding"]
    if encoding is None:
        raise TextdimError(f"{path} is not a text file. Check that its extension fits its format.")
    if not encoding.lower().startswith(("utf", "ascii")):
        _reject_embedded_utf8(path, encoding)
        logging.getLogger("textdim").warning(
            f"{path} is read as {encoding}, the detected encoding. To override it, set "
            f"{format_option('encoding', 'NAME')}."
        )
    return encoding


def _reject_embedded_utf8(path: Path, encoding: str) -> None:
    """Raise if part of `path` is UTF-8, which `encoding` would decode to mojibake."""
    with open_bytes(path) as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            text = block.decode(encoding, errors="replace")
            # ftfy finds UTF-8 in the Windows code pages, but not in DOS, Mac or Asian encodings.
            has_utf8 = _UTF8_EVIDENCE.search(block.decode(errors="replace"))
            if has_utf8 or decode_inconsistent_utf8(text) != text:
                raise _build_decoding_error(path, "UTF-8")


def _build_decoding_error(path: Path, encoding: str) -> TextdimError:
    line_number = 1
    # UTF-16 without a byte-order mark raises whatever the error handler.
    with open_bytes(path) as file, suppress(UnicodeError):
        lines = enumerate(io.TextIOWrapper(file, encoding, errors="replace"), 1)
        line_number = next((number for number, line in lines if "\ufffd" in line), 1)
    return TextdimError(
        f"{path} has mixed encodings, or is not {encoding}: line {line_number} has bytes that are "
        f"not valid {encoding}. {_ADVICE}"
    )


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open `path` after any byte-order mark, with its line ends untranslated."""
    with open_bytes(path) as file:
        try:
            text = io.TextIOWrapper(file, encoding, newline="")
        except LookupError as error:
            raise TextdimError(f"There is no encoding {encoding}. Try one like cp1250.") from error
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError as error:
            raise _build_decoding_error(path, encoding) from error
