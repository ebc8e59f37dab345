"""What a study is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl
import polars.selectors as cs

from textdim.scoring.columns import ESTIMATORS
from textdim.scoring.flags import with_flags


class SkippedError(Exception):
    """The run lacks what a study needs. The message says what."""


@dataclass(frozen=True)
class Findings:
    caption: str
    """States the rows used and the main numbers."""
    tables: dict[str, pl.DataFrame]
    """For readers, the main one first."""
    plot_data: dict[str, pl.DataFrame] = field(default_factory=dict)
    """For figures alone."""


@dataclass(frozen=True)
class Run:
    files: Mapping[str, str]
    settings: dict[str, Any]
    encoders: list[str]
    primary: str
    labels: dict[str, str]
    groups: list[str]
    filter: dict[str, Any]
    matched_points: int | None
    convention: str
    seed: int
    numeric: list[str] = field(default_factory=list)
    """The corpus's own numeric columns."""
    excluded_models: list[str] = field(default_factory=list)
    """The models in `settings` that did not fit in memory, and so have no rows."""
    literal: bool = False
    """Whether the paper's literal estimates stand in for ours."""

    @cached_property
    def texts(self) -> pl.DataFrame:
        """Every row of the corpus, without the texts themselves."""
        texts = self._estimates(pl.scan_parquet(self.files["texts"]).drop("text"))
        texts = texts.with_columns(domain_number=pl.col("domain").rank("dense"))
        if "unit" in texts:  # A row with no unit is a unit of its own.
            alone = pl.int_range(pl.len()) + pl.len() + 1
            texts = texts.with_columns(unit_number=pl.col("unit").rank("dense").fill_null(alone))
        return with_flags(texts, **self.filter) if self.literal else texts

    @cached_property
    def kept(self) -> pl.DataFrame:
        return self.texts.filter("kept")

    @cached_property
    def kept_human(self) -> pl.DataFrame:
        return require_rows(self.kept.filter("human"), "the filter keeps no human text")

    def text_set(self, name: str) -> pl.DataFrame:
        """A scored side set, with a row per text, model and layer."""
        return self._estimates(pl.scan_parquet(self.files[name]))

    def with_labels(self, scores: pl.DataFrame, source: str = "id") -> pl.DataFrame:
        """A side set's rows whose `source` text the filter keeps, with that text's labels."""
        names = ["domain", "domain_number", "group", "human", "unit_number"]
        labels = self.kept.select(pl.col("id").alias(source), cs.by_name(names, require_all=False))
        rows = scores.drop(names, strict=False).join(labels, source, maintain_order="left")
        return require_rows(rows, "the filter keeps none of its texts")

    def excerpts(self, ids: pl.Series, characters: int = 400) -> pl.DataFrame:
        texts = pl.scan_parquet(self.files["texts"]).filter(pl.col("id").is_in(ids.to_list()))
        return texts.select("id", excerpt=pl.col("text").str.head(characters)).collect()

    def format_truncation(self) -> str:
        """Return a caption's sentences on the texts that each encoder did not read to the end."""
        fractions = self.kept.select(
            pl.mean(f"{model}.truncated").alias(model) for model in self.encoders
        ).row(0, named=True)
        if not any(fractions.values()):
            return "No text was truncated."
        listed = " and ".join(
            f"{fraction:.1%} under {self.labels[model]}" for model, fraction in fractions.items()
        )
        return (
            f"The fraction of kept texts that were truncated is {listed}. Text metrics cover the "
            f"part that {self.labels[self.primary]} read."
        )

    def require(self, column: str, setting: str) -> None:
        if column not in self.texts:
            raise SkippedError(f"it needs `{setting}`, which is off")

    def _estimates(self, table: pl.LazyFrame) -> pl.DataFrame:
        if self.literal:
            table = table.with_columns(
                pl.col(name).alias(name.removesuffix("_literal"))
                for name in table.collect_schema()
                if name.endswith(tuple(f"{estimator}_literal" for estimator in ESTIMATORS))
            )
        return table.collect()


def require_rows(table: pl.DataFrame, reason: str) -> pl.DataFrame:
    if table.is_empty():
        raise SkippedError(reason)
    return table
