"""The texts at either end of the PHD scale, for a reader to judge."""

import polars as pl
import polars.selectors as cs

from textdim.analysis.study import Run

_SHOWN = 5


def extreme_texts(run: Run, texts: pl.DataFrame) -> pl.DataFrame:
    ranked = texts.drop_nulls(f"{run.primary}.phd").sort(f"{run.primary}.phd", "id")
    count = min(_SHOWN, len(ranked) // 2)
    ends = pl.concat(
        rows.head(count).with_columns(end=pl.lit(end))
        for end, rows in (("lowest", ranked), ("highest", ranked.reverse()))
    )
    return described(run, ends, "end")


def described(run: Run, texts: pl.DataFrame, verdict: str) -> pl.DataFrame:
    labels = cs.by_name("id", "domain", *(["generator"] if run.texts["generator"].count() else []))
    rows = texts.select(verdict, labels, phd=f"{run.primary}.phd")
    return rows.join(run.excerpts(rows["id"]), "id", maintain_order="left")
