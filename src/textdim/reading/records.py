"""JSON and JSON Lines: a list of objects, or one object after another."""

import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from textdim.errors import TextdimError
from textdim.reading.decoding import detect_encoding, open_text
from textdim.reading.table import Hints, Table, key
from textdim.reading.text_column import TEXT_NAMES

MAX_RECORD_CHARACTERS = 100_000_000
_BLOCK = 2**20
_BETWEEN = re.compile(r"[\s,]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_LINE_SUFFIXES = {".jsonl", ".ndjson"}


def open_records(path: Path, hints: Hints) -> Table:
    encoding = hints.encoding or detect_encoding(path)
    warn_once = cache(logging.getLogger("textdim").warning)

    def records() -> Iterator[dict[str, Any]]:
        with open_text(path, encoding) as file:
            parser = _Values(file, path)
            values = iter(parser)
            head = list(islice(values, 2))
            if len(head) == 1 and not parser.has_list:
                head = _extract_records(head[0], path, hints, warn_once)
            for value in chain(head, values):
                yield _as_record(value, path)

    columns = list(dict.fromkeys(name for record in records() for name in record))
    if not columns:
        raise TextdimError(f"{path} is empty.")
    return Table(str(path), columns, lambda: (list(map(row.get, columns)) for row in records()))


def _extract_records(
    document: Any, path: Path, hints: Hints, warn: Callable[[str], None]
) -> list[Any]:
    """Return the records of a file with a single top-level value, such as {"data": [...]}."""
    if not isinstance(document, dict) or isinstance(document.get(hints.text_column or "text"), str):
        return [document]
    if len(document) > 1 and _LINE_SUFFIXES & {suffix.lower() for suffix in path.suffixes}:
        return [document]
    nested = {
        name: value for name, value in document.items() if value and isinstance(value, list | dict)
    }
    lists = [name for name, value in nested.items() if isinstance(value, list)]
    candidates = [name for name in lists if isinstance(nested[name][0], dict)]
    if not candidates and len(nested) == 1:
        candidates = [
            name
            for name in lists
            if len(document) == 1 or key(name).removesuffix("s") in TEXT_NAMES
        ]
    if len(candidates) > 1:
        raise TextdimError(
            f"{path} has lists of records under several keys: {', '.join(candidates)}. Save each "
            "list as its own file."
        )
    if not candidates:
        if len(nested) == len(document) > 0:
            raise TextdimError(
                f"{path} is not one list with an object per text. From pandas, save it with "
                '`orient="records"`.'
            )
        return [document]
    records = document.pop(candidates[0])
    if skipped := [
        name for name, value in document.items() if isinstance(value, str | list | dict)
    ]:
        warn(f"{path}: read the list under {candidates[0]!r}, and skipped the keys {skipped}.")
    return list(records)


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Raise on a repeated key, of which `json` would keep the last value alone."""
    if len(result := dict(pairs)) < len(pairs):
        repeated = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"an object has the key {repeated!r} more than once")
    return result


def _as_record(value: Any, path: Path) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if value is None or isinstance(value, str):
        return {"text": value}
    raise TextdimError(f"{path} has an entry that is no object and no text: {str(value)[:60]}")


class _Values:
    """The items of a top-level list, or else the top-level values, one in memory at a time.

    Streaming parsers refuse the NaN that Python writes, so this feeds the standard one.
    """

    def __init__(self, file: TextIO, path: Path) -> None:
        self.file, self.path = file, path
        self.buffer, self.at, self.lines_dropped = "", 0, 0
        self.has_list = False
        self.decoder = json.JSONDecoder(strict=False, object_pairs_hook=_build_object)

    def __iter__(self) -> Iterator[Any]:
        in_list = False
        while mark := self._next_mark():
            if mark == ("]" if in_list else "["):
                in_list, self.at = not in_list, self.at + 1
                self.has_list = True
            else:
                yield self._value()
        if in_list:
            raise TextdimError(f"{self.path} ends inside a list. Check that the file is whole.")

    def _next_mark(self) -> str:
        while True:
            if between := _BETWEEN.match(self.buffer, self.at):
                self.at = between.end()
            if self.at < len(self.buffer) or not self._refill():
                return self.buffer[self.at : self.at + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, end = self.decoder.raw_decode(self.buffer, self.at)
                break
            except (json.JSONDecodeError, RecursionError) as error:
                self._read_on_or_refuse(error)
            except ValueError as error:  # A repeated key, or an integer of thousands of digits.
                line = self.lines_dropped + self.buffer.count("\n", 0, self.at) + 1
                raise TextdimError(
                    f"{self.path}: the entry at line {line} is invalid: {error}."
                ) from error
        if _SURROGATE_ESCAPE.search(self.buffer, self.at, end):
            # Half an emoji, as cutting a text in JavaScript leaves, cannot be stored.
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        self.at = end
        return value

    def _read_on_or_refuse(self, error: Exception) -> None:
        if not isinstance(error, json.JSONDecodeError):
            raise TextdimError(f"{self.path} is nested too deeply to be a table.") from error
        line = self.lines_dropped + error.lineno
        may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 16
        if may_go_on and len(self.buffer) - self.at > MAX_RECORD_CHARACTERS:
            raise TextdimError(
                f"{self.path}: the entry at line {line} has over {MAX_RECORD_CHARACTERS:,} "
                "characters. Save the file as a list with one object per text."
            ) from error
        if not (may_go_on and self._refill()):
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            excerpt = error.doc[error.pos : error.pos + 30].partition("\n")[0]
            raise TextdimError(
                f"{self.path} is not valid JSON at line {line}: {cause}, near {excerpt!r}."
            ) from error

    def _refill(self) -> bool:
        rest = self.buffer[self.at :]
        # Doubling keeps the time for one long value linear.
        more = self.file.read(max(_BLOCK, len(rest)))
        self.lines_dropped += self.buffer.count("\n", 0, self.at)
        self.buffer, self.at = rest + more, 0
        return bool(more)
