"""`textdim measure`: a file's rows with our columns added."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from tqdm import tqdm

from textdim.cli.checkpoint import Checkpoint, open_checkpoint
from textdim.cli.summary import summary
from textdim.cli.survey import survey
from textdim.cli.writers import Output, check_target, write_table
from textdim.conventions import resolve_unwrap_lines
from textdim.corpora.download import verified_checksum
from textdim.errors import TextdimError
from textdim.file_state import file_state
from textdim.pipeline.code import code_digest
from textdim.reading.cells import as_string, canonical
from textdim.reading.files import open_shards, select_input
from textdim.reading.hub import fetch_data_set
from textdim.reading.table import Hints, Table, key
from textdim.reading.text_column import text_position
lazy from textdim.language.metrics import MAX_CHARACTERS, linguistics, truncate_texts
lazy from textdim.models.hardware import default_device, native_dtype
lazy from textdim.models.hub import model_files, pin_model
lazy from textdim.models.loading import load_model
lazy from textdim.scoring.measure import SETTING_NAMES, loading_bars, measure_with, split_settings

# What an interruption can lose: a minute or so on either device.
_TEXTS_PER_PART = {"cpu": 64, "cuda": 1024}
_CHARACTERS_PER_PART = 2_000_000
_SECONDS_BETWEEN_LOGS = 20


def measure_file(options: Namespace) -> str:
    on_hub = options.file.startswith("hf://")
    paths = fetch_data_set(options.file)[0] if on_hub else [Path(options.file).expanduser()]
    out = options.out.expanduser()
    hints = Hints.from_settings(vars(options))
    files = _list_input_files(paths, hints, out)
    check_target(out, files)
    state = file_state(filter(Path.exists, files))
    table = open_shards(options.file, paths, hints)
    position = text_position(table, options.text_column, '--text-column "{}"')
    # A fault in the last row should show now, not after hours of measuring.
    total, types = survey(table, out)
    described = {
        "input": [verified_checksum(file, None, file) for file in files],
        "text column": position,
        **{name: value for name, value in asdict(hints).items() if name != "text_column"},
    }
    with open_checkpoint(out, restart=options.restart) as checkpoint:
        texts = (as_string(row[position]) for row in table.rows())
        model = _measure_rest(texts, total, checkpoint, described, options)
        added = checkpoint.schema()
        names = _free_names(added.names(), table, options.prefix)
        pairs = zip(table.rows(), checkpoint.rows(), strict=False)
        output = Output(
            [*table.columns, *names],
            [*types, *(field.type for field in added.to_frame().to_arrow().schema)],
            ([*row, *values] for row, values in pairs),
            guard_formulas=not options.raw_csv,
        )
        whole = checkpoint.folder / f"whole-{out.name}"
        with checkpoint.explain_write_errors(whole):
            notes = [*table.notes, *write_table(whole, output)]
        if file_state(_list_input_files(paths, hints, out)) != state:
            raise TextdimError(f"{options.file} changed during the run. Run again with --restart.")
        if renamed := [name for name in names if name.removeprefix(options.prefix) not in added]:
            notes.append(f"Named so as to keep the input's own columns: {', '.join(renamed)}.")
        text = summary(checkpoint.parts(), table.columns[position], model, out, notes)
        whole.replace(out)
        checkpoint.clear()
    return text


def _list_input_files(paths: Sequence[Path], hints: Hints, output_path: Path) -> list[Path]:
    files = []
    for path in paths:
        selection = select_input(path, hints)
        is_inside = path.is_dir() and output_path.resolve().is_relative_to(path.resolve())
        if is_inside and selection.is_table:
            raise TextdimError(
                f"{output_path} is inside {path}, where it would become part of the input table. "
                "Give --out a path outside that directory."
            )
        files += selection.files
    return files


def _measure_rest(
    texts: Iterable[str | None],
    total: int,
    checkpoint: Checkpoint,
    described: dict[str, Any],
    options: Namespace,
) -> str:
    """Returns the model, its dtype and the convention, for the summary."""
    given = {name: value for name, value in vars(options).items() if name in SETTING_NAMES}
    unwrap_lines = resolve_unwrap_lines(options.convention, getattr(options, "unwrap_lines", None))
    if given.get("dtype", "auto") == "auto":
        given["dtype"] = native_dtype()
    settings, scoring = split_settings(
        options.model, options.seed, options.spectrum, options.matched_points, given
    )
    with loading_bars(shown=not options.quiet):
        pinned = pin_model(settings.id, settings.revision)
        done = checkpoint.resume(
            described
            | asdict(settings)
            | asdict(scoring)
            | {"id": None, "revision": None}  # The version counts, however it is spelled.
            | {"model": pinned.version, "linguistics": options.linguistics}
            | {"unwrap_lines": unwrap_lines}
            | {"textdim version": [version("textdim"), code_digest(Path(__file__))]}
        )
        model = load_model(settings, model_files(pinned))
    pace = {"mininterval": 0.5 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOGS, "miniters": 1}
    with tqdm(total=total, initial=done, unit="text", disable=options.quiet, **pace) as bar:
        for part in _parts(islice(texts, done, None), _TEXTS_PER_PART[default_device().type]):
            values = measure_with(model, part, scoring, bar.update)
            if options.linguistics:
                values = values.hstack(_compute_metrics(part, values["n_characters"], unwrap_lines))
            checkpoint.append(values)
    return f"{settings.id} in {settings.dtype}, in the {options.convention} convention"


def _compute_metrics(
    texts: list[str | None], character_counts: Iterable[int | None], unwrap_lines: bool
) -> pl.DataFrame:
    spans = truncate_texts(map(canonical, texts), character_counts)
    # The warning of `linguistics` would give an index in this part, not in the file.
    return linguistics(
        (None if span and len(span) > MAX_CHARACTERS else span for span in spans),
        unwrap_lines=unwrap_lines,
    )


def _parts(texts: Iterable[str | None], size: int) -> Iterator[list[str | None]]:
    part: list[str | None] = []
    characters = 0
    for text in texts:
        part.append(text)
        characters += len(text or "")
        if len(part) == size or characters > _CHARACTERS_PER_PART:
            yield part
            part, characters = [], 0
    if part:
        yield part


def _free_names(ours: Iterable[str], table: Table, prefix: str) -> list[str]:
    taken = set(map(key, table.columns))
    names = []
    for name in (prefix + name for name in ours):
        while key(name) in taken:
            name = f"textdim_{name}"
        names.append(name)
    return names
