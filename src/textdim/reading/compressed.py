"""Compressed files, recognised by their last suffix."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textdim.errors import TextdimError

COMPRESSED_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
# Large corpora are compressed with `zstd --long=31`, which exceeds the default window limit.
_ZSTD_READ_OPTIONS = {zstd.DecompressionParameter.window_log_max: 31}


def add_compressed_suffixes[T](by_suffix: dict[str, T]) -> dict[str, T]:
    """Return `by_suffix` with an entry such as `.csv.gz` for each suffix and compression."""
    return {
        suffix + compression: value
        for compression in ("", *COMPRESSED_OPENERS)
        for suffix, value in by_suffix.items()
    }


def get_opener(path: Path) -> Callable[..., Any]:
    """Return the function, with the signature of `open`, for the compression of `path`."""
    return COMPRESSED_OPENERS.get(path.suffix.lower()) or open


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open the decompressed content of `path`, and raise read errors as `TextdimError`."""
    opener = get_opener(path)
    options = {"options": _ZSTD_READ_OPTIONS} if opener is zstd.open else {}
    try:
        with opener(path, "rb", **options) as file:
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise TextdimError(f"{path} cannot be read: {error}") from error
