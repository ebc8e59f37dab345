"""The finished parts of `textdim measure`, kept beside its output until that is whole."""

import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from textdim.errors import TextdimError

_LOCK = "lock"
_RECIPE = "recipe.json"


class Checkpoint:
    def __init__(self, output_path: Path) -> None:
        self.output_path = output_path
        self.folder = output_path.with_name(f"{output_path.name}.partial")
        self.count = 0

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("rows-*.parquet"))

    def _file_at(self, row: int) -> Path:
        return self.folder / f"rows-{row:012}.parquet"

    def resume(self, recipe: Mapping[str, Any]) -> int:
        """The number of rows that are done. Rows made in any other way are refused."""
        stored, text = self.folder / _RECIPE, json.dumps(recipe)
        if not self._files():
            with self.explain_write_errors(stored):
                stored.write_text(text)
            return 0
        try:
            before = json.loads(stored.read_text())
            for file in self._files():
                if file != self._file_at(self.count):
                    raise FileNotFoundError(self._file_at(self.count))
                self.count += len(pl.read_parquet(file, glob=False))
        except (OSError, ValueError, pl.exceptions.PolarsError) as error:
            raise TextdimError(f"{self.folder} is damaged. Run again with --restart.") from error
        if changed := [name for name, now in json.loads(text).items() if before.get(name) != now]:
            raise TextdimError(
                f"{self.folder} holds {self.count:,} rows of a run that differs in: "
                f"{', '.join(changed)}. Run it as before to continue, or add --restart."
            )
        return self.count

    def append(self, values: pl.DataFrame) -> None:
        unfinished = self.folder / "rows.unfinished"
        # Polars would replace an OSError with an exception that has no errno.
        values.write_parquet(content := io.BytesIO())
        with self.explain_write_errors(unfinished), unfinished.open("wb") as file:
            file.write(content.getvalue())
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self._file_at(self.count))
        self.count += len(values)

    @contextmanager
    def explain_write_errors(self, path: Path) -> Iterator[None]:
        """On an `OSError`, delete the incomplete `path` and say that the finished rows are kept."""
        try:
            yield
        except OSError as error:
            with suppress(OSError):
                path.unlink()
            cause = os.strerror(error.errno) if error.errno else error
            kept = f"The {self.count:,} finished rows are kept in {self.folder}. "
            raise TextdimError(
                f"Cannot write {self.output_path}: {cause}. {kept if self.count else ''}Free disk "
                "space or correct the cause, then run the same command to continue."
            ) from error

    def parts(self) -> Iterator[pl.DataFrame]:
        return (pl.read_parquet(file, glob=False) for file in self._files())

    def schema(self) -> pl.Schema:
        return next(self.parts()).schema

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return (row for part in self.parts() for row in part.iter_rows())

    def clear(self) -> None:
        """Only our own files, in case the folder was there before."""
        for pattern in ("rows-*.parquet", "rows.unfinished", "whole-*", _RECIPE):
            for file in self.folder.glob(pattern):
                file.unlink()


@contextmanager
def open_checkpoint(out: Path, *, restart: bool) -> Iterator[Checkpoint]:
    checkpoint = Checkpoint(out)
    checkpoint.folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(checkpoint.folder / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise TextdimError(f"Another textdim is writing {out}.") from error
    with lock:
        try:
            if restart:
                checkpoint.clear()
            yield checkpoint
        finally:
            if not any(checkpoint.folder.glob("rows-*.parquet")):
                checkpoint.clear()
                with suppress(OSError):
                    (checkpoint.folder / _LOCK).unlink()
                    checkpoint.folder.rmdir()
