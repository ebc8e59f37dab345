"""From a data set's settings to its table of texts."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from textdim.corpora import coling, raid
from textdim.corpora.download import verified_checksum
from textdim.corpora.onestopenglish import read_onestopenglish
from textdim.corpora.own_columns import (
    CONTRACT,
    NUMERIC,
    as_numbers,
    further_positions,
    main_positions,
    warn_of_lookalikes,
)
from textdim.corpora.sampling import stratified_sample, with_human
from textdim.corpora.tables import collect, with_ids
from textdim.errors import TextdimError
from textdim.reading.files import READERS, extension, open_shards
from textdim.reading.hub import fetch_data_set
from textdim.reading.table import Hints, Table

Settings = Mapping[str, Any]

_PUBLISHED_TABLES = {
    "coling": (coling.read_coling, coling.COLUMNS),
    "raid": (raid.read_raid, raid.COLUMNS),
}


def read_data_set(
    role: str,
    source: Settings,
    human: Settings | None = None,
    seed: int = 0,
    downloaded: Path | None = None,
) -> tuple[pl.DataFrame, dict[str, object]]:
    """The texts, and a record of their origin. `human` is needed for the corpus alone."""
    paths, record = ([downloaded], {}) if downloaded else _located(source)
    origin = source["path"] or str(downloaded)
    if source["format"] == "onestopenglish":
        if extension(paths[0]) in READERS:
            raise _not_published(origin, role, source)
        return _finished(read_onestopenglish(paths[0]), origin), record
    table = open_shards(origin, paths, _build_hints(source))
    if source["format"] != "table":
        read, columns = _PUBLISHED_TABLES[source["format"]]
        if None in map(table.find, columns):
            raise _not_published(origin, role, source, columns)
        texts = pl.concat(map(read, paths))
        if human and (further := further_positions(table, source, human["column"])):
            texts = texts.hstack(collect(table, further))
    elif human:
        further = further_positions(table, source, human["column"])
        texts = collect(table, main_positions(table, source) | further)
    else:
        positions = _level_positions(table) if role == "levels" else _prompt_positions(table)
        texts = collect(table, {"id": table.find("id"), **positions})
    if human:
        return _corpus(texts, origin, source, human, seed), record
    return _finished(texts, origin), record


def _build_hints(source: Settings) -> Hints:
    names = [source.get(setting) for setting in ("id_column", "group_column", "unit_column")]
    other_columns = (*filter(None, names), *source.get("numeric_columns", ()))
    return Hints.from_settings({**source, "other_columns": other_columns})


def _level_positions(table: Table) -> dict[str, int | None]:
    return {name: table.require(name) for name in ("text", "article", "level")}


def _prompt_positions(table: Table) -> dict[str, int | None]:
    kinds = {kind: table.find(kind, "prompt") for kind in ("chat", "continuation")}
    if None in kinds.values():
        table.require("prompt", "It needs that, or both `chat` and `continuation`.")
    return kinds | {"domain": table.find("domain")}


def _located(source: Settings) -> tuple[list[Path], dict[str, object]]:
    if source["path"].startswith("hf://"):
        return fetch_data_set(source["path"])
    path = Path(source["path"]).expanduser()
    checksum = verified_checksum(path, source["sha256"], path)
    return [path], {"path": source["path"], "sha256": checksum}


def _not_published(
    origin: str, role: str, source: Settings, columns: Sequence[str] = ()
) -> TextdimError:
    needs = f", which has the columns {', '.join(columns)}" if columns else ""
    return TextdimError(
        f"{origin} is not in the format {source['format']}{needs}. If it is your own, add the "
        f"line `format: table` beside its `path`, under `data.{role}`."
    )


def _corpus(
    texts: pl.DataFrame, origin: str, corpus: Settings, human: Settings, seed: int
) -> pl.DataFrame:
    advice = "Set `data.corpus.id_column` to another column, or to `false` to number the rows."
    texts = _finished(texts, origin, advice)
    empty = texts["id"].filter(~texts["text"].str.contains(r"\S").fill_null(False))
    if len(empty) == len(texts):
        raise TextdimError(f"{origin} has no texts: its text column is empty.")
    if len(empty):
        logging.getLogger("textdim").warning(
            f"{origin}: {len(empty):,} row(s) have no text, such as id {empty[0]!r}. They keep "
            "their rows, without values."
        )
    numeric = [name for name in texts.columns if name.startswith(NUMERIC)]
    texts = texts.with_columns(as_numbers(texts[name], origin) for name in numeric)
    texts = with_human(texts, **human)
    texts = stratified_sample(texts, corpus["sample"], corpus["strata"], seed)
    # The file's other columns could collide with those that later stages add.
    return texts[[*(name for name in CONTRACT if name in texts), *numeric]]


def _finished(texts: pl.DataFrame, origin: str, advice: str = "") -> pl.DataFrame:
    if texts.is_empty():
        raise TextdimError(f"{origin} has no texts.")
    for name in ("domain", "generator", "unit", "article", "level"):
        if name in texts:
            warn_of_lookalikes(texts[name], origin)
    if "domain" in texts:
        unnamed = "all" if texts["domain"].is_null().all() else "(none)"
        texts = texts.with_columns(pl.col("domain").fill_null(unnamed))
    return with_ids(texts, origin, advice).select("id", pl.exclude("id"))
