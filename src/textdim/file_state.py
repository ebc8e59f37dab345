"""List users' files, and notice that they were rewritten without reading them."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from textdim.errors import TextdimError
from textdim.generated_paths import is_generated_directory, is_log_file


def file_state(files: Iterable[Path]) -> str:
    """A digest of paths, sizes and times. Unlike Snakemake, it also sees an older file put back."""
    stats = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(stats).encode()).hexdigest()


def files_under(path: Path) -> list[Path]:
    """Return `path` if it is a file, else the files that `scan_directory` lists."""
    return scan_directory(path)[0] if path.is_dir() else [path]


def scan_directory(root: Path) -> tuple[list[Path], list[Path]]:
    """Return the files under `root`, through links, and the paths that were excluded.

    Hidden paths, logs and generated directories are excluded.
    """
    files: list[Path] = []
    excluded: list[Path] = []
    for parent, directory_names, file_names in os.walk(root, onerror=_refuse, followlinks=True):
        directory = Path(parent)
        ancestors = {ancestor.resolve() for ancestor in (directory, *directory.parents)}
        for name in directory_names.copy():
            if (directory / name).resolve() in ancestors:
                directory_names.remove(name)
            elif _is_hidden(name) or is_generated_directory(directory / name):
                directory_names.remove(name)
                excluded.append(directory / name)
        for name in file_names:
            (excluded if _is_hidden(name) or is_log_file(name) else files).append(directory / name)
    return sorted(files), sorted(excluded)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _refuse(error: OSError) -> None:
    raise TextdimError(f"{error.filename} cannot be read: {error.strerror}") from error
