"""TAACO's indices against each estimator and encoder (Figures 4 and 20, Table 7)."""

from itertools import product

import polars as pl

from textdim.analysis.study import Findings, Run, require_rows
from textdim.analysis.tables import correlations, populations, quoted, table
from textdim.language.columns import TAACO_COLUMNS
from textdim.scoring.columns import ESTIMATORS

_TABLED, _PLOTTED = 50, 10


def analyse(run: Run) -> Findings:
    run.require("lemma_ttr", "scores.linguistics")
    groups = populations(run.kept)
    everything = table(
        {"index": index, "model": model, "estimator": estimator} | row
        for index, model, estimator in product(TAACO_COLUMNS, run.encoders, ESTIMATORS)
        for row in correlations(groups, index, f"{model}.{estimator}")
    )
    pooled = everything.filter(texts="all", scope="pooled").drop("texts", "scope")
    # An index that few texts have, such as paragraph overlap, would win by chance.
    ranked = pooled.filter(pl.col("n") >= len(run.kept) / 2).drop_nulls("value")
    require_rows(ranked, "no index is defined for half of the kept texts, which must be English")
    strongest = _strongest(ranked.filter(estimator="phd"), _TABLED).join(
        pooled.filter(estimator="phd").drop("estimator"), "index", maintain_order="left_right"
    )
    leaders = pl.concat(
        _strongest(ranked.filter(estimator=estimator, model=run.primary), _PLOTTED).join(
            pooled.filter(estimator=estimator), "index", maintain_order="left_right"
        )
        for estimator in ESTIMATORS
    )
    own = leaders.filter(model=run.primary, estimator="phd")
    named = ", ".join(f"{index} {quoted(own, index=index)}" for index in own["index"].head(3))
    return Findings(
        f"Pearson correlations over the {len(run.kept):,} kept texts. The strongest with PHD "
        f"under {run.labels[run.primary]}: {named}. {run.format_truncation()}",
        {"strongest": strongest, "correlations": everything},
        {"leaders": leaders},
    )


def _strongest(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    strength = rows.group_by("index").agg(pl.col("value").abs().mean())
    return strength.sort("value", "index", descending=[True, False]).head(count).select("index")
