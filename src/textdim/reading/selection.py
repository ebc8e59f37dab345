"""Select the files of a directory that hold its data: text files, or the shards of one table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textdim.errors import TextdimError
from textdim.file_state import scan_directory
from textdim.reading.folders import TEXT_SUFFIXES, format_relative_path
from textdim.reading.shards import build_shard_pattern, sort_shards, validate_shard_count
from textdim.reading.table import format_option

_DOCUMENTATION = re.compile(
    r"(readme|licen[cs]e|changelog|citation|contributing|datasheet|notice|requirements)([._-].*)?",
    re.IGNORECASE,
)
# The files that `datasets` writes beside a table.
DATASET_METADATA = re.compile(r"(dataset_(infos?|dict)|state)\.json|cache-\w+\.arrow")
_MAX_LISTED = 5


@dataclass(frozen=True)
class Selection:
    files: list[Path]
    is_table: bool
    notes: tuple[str, ...]
    """Sentences that count what was skipped."""


def select_files(
    directory: Path, table_suffixes: tuple[str, ...], file_pattern: str | None
) -> Selection:
    """Select among the files that match `file_pattern`, or among all files if it is None."""
    all_files, excluded = scan_directory(directory)
    files = [
        file
        for file in all_files
        if file_pattern is None or file.relative_to(directory).full_match(file_pattern)
    ]
    texts = [file for file in files if file.name.lower().endswith(TEXT_SUFFIXES)]
    tables = [
        file
        for file in files
        if file.name.lower().endswith(table_suffixes) and not DATASET_METADATA.fullmatch(file.name)
    ]
    documents = [file for file in texts if not _DOCUMENTATION.fullmatch(file.name)]
    is_table = bool(tables) and not documents
    selected = sort_shards(tables) if is_table else texts
    skipped = sorted(set(all_files) - set(selected))
    notes = _describe_skipped(directory, skipped, excluded)
    # Beside files of an unsupported format, a README is not the data.
    if not selected or (file_pattern is None and skipped and not (tables or documents)):
        matching = f" that match {file_pattern!r}" if file_pattern is not None else ""
        message = f"{directory} has no texts (.txt or .md) and no tables{matching}."
        raise TextdimError(" ".join([message, *notes]))
    if file_pattern is None and tables:
        patterns = sorted({build_shard_pattern(file.relative_to(directory)) for file in tables})
        if is_table:
            _require_one_choice(directory, patterns)
            validate_shard_count(directory, tables)
        elif directory / "README.md" in texts:
            # In a data set's repository, the text files may be documentation.
            text_patterns = sorted({f"**/*{file.suffix}" for file in documents})
            _require_one_choice(directory, [*patterns, *text_patterns])
    return Selection(selected, is_table, notes)


def _require_one_choice(directory: Path, patterns: Sequence[str]) -> None:
    if len(patterns) > 1:
        option = format_option("file_pattern", f"'{patterns[0]}'")
        raise TextdimError(
            f"{directory} holds several data sets or splits: {_format_list(patterns, 20)}. Give "
            f"the path of one, or select its files, as with {option}."
        )


def _describe_skipped(
    directory: Path, skipped: Sequence[Path], excluded: Sequence[Path]
) -> tuple[str, ...]:
    notes = []
    if skipped:
        counts = Counter(file.suffix.lower() or "without extension" for file in skipped)
        by_suffix = _format_list([f"{count:,} {name}" for name, count in counts.most_common()])
        names = _format_list([format_relative_path(file, directory) for file in skipped])
        notes.append(f"Skipped {len(skipped):,} file(s) ({by_suffix}): {names}.")
    if excluded:
        names = _format_list([format_relative_path(path, directory) for path in excluded])
        notes.append(f"Skipped {len(excluded):,} hidden or generated path(s): {names}.")
    return tuple(notes)


def _format_list(items: Sequence[str], max_count: int = _MAX_LISTED) -> str:
    remainder = f" and {len(items) - max_count:,} more" if len(items) > max_count else ""
    return ", ".join(items[:max_count]) + remainder
