"""Seeded, stratified samples, and the label that they are stratified by."""

import hashlib
import logging
from collections.abc import Iterable, Sequence

import polars as pl

from textdim.errors import TextdimError


def with_human(table: pl.DataFrame, column: str, values: Sequence[str]) -> pl.DataFrame:
    _require(table, [column], "data.human.column")
    if table[column].is_null().all():
        return table.with_columns(human=True)
    labels = pl.col(column).cast(pl.String).str.strip_chars().str.to_lowercase()
    wanted = [value.strip().lower() for value in values]
    table = table.with_columns(human=labels.is_in(wanted).fill_null(False))
    if not table["human"].any():
        found = table[column].drop_nulls().cast(pl.String).unique(maintain_order=True).head(10)
        logging.getLogger("textdim").warning(
            f"No text counts as human: `data.human.values` is {list(values)}, and the column "
            f"{column} holds {found.to_list()}. Studies of human texts will be skipped."
        )
    return table


def lottery(keys: Iterable[str], seed: int | str) -> pl.Series:
    """A number per key that depends on nothing else, in any version of any library."""
    digests = (hashlib.blake2b(f"{seed} {key}".encode(), digest_size=8).digest() for key in keys)
    return pl.Series("ticket", map(int.from_bytes, digests), pl.UInt64)


def stratified_sample(
    table: pl.DataFrame, size: int | None, strata: Sequence[str], seed: int | str
) -> pl.DataFrame:
    """Strata take turns, so a small domain is not lost. A larger sample contains a smaller one."""
    _require(table, strata, "data.corpus.strata")
    if size is None:
        return table
    tickets = lottery(table["id"], seed)
    turn = pl.col("ticket").rank("ordinal")
    order = table.select(*strata, tickets) if strata else tickets.to_frame()
    rows = order.select(pl.arg_sort_by(turn.over(strata) if strata else turn, "ticket"))
    return table[rows.to_series().head(size).sort()]


def study_subset(
    corpus: pl.DataFrame, size: int | None, min_words: int, seed: int, *, human_only: bool
) -> pl.DataFrame:
    """Chosen without any model's values, so that new estimator settings keep the same texts."""
    long_enough = pl.col("text").str.count_matches(r"\S+") >= min_words
    eligible = corpus.filter(long_enough, pl.col("human") | (not human_only))
    return stratified_sample(eligible, size, ["domain", "human"], f"subset {seed}")


def _require(table: pl.DataFrame, columns: Sequence[str], key: str) -> None:
    if missing := [column for column in columns if column not in table]:
        raise TextdimError(
            f"{key}: the corpus has no column {missing[0]}. It has: {', '.join(table.columns)}."
        )
