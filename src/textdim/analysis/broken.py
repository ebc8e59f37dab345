"""Broken generations: PHD by generator family before the range filter (the paper's 5.2)."""

import polars as pl

from textdim.analysis import stats
from textdim.analysis.agreement import BAND
from textdim.analysis.extremes import extreme_texts
from textdim.analysis.study import Findings, Run, require_rows
from textdim.analysis.tables import distributions, quoted, split, table, units_of
from textdim.scoring.flags import in_range


def analyse(run: Run) -> Findings:
    unnamed = pl.when("human").then(pl.lit("Human")).otherwise(pl.lit("Machine"))
    texts = run.texts.filter("long_enough").with_columns(pl.col("family").fill_null(unnamed))
    machine = require_rows(texts.filter(~pl.col("human")), "the corpus has no machine texts")
    families = table(
        {"model": model} | row
        for model in run.encoders
        for row in distributions(texts, f"{model}.phd", "family")
    )
    shares, excess = [], []
    for model in run.encoders:
        for low, high in (BAND, run.filter["phd_range"]):
            flagged = texts.with_columns(outside=~in_range(f"{model}.phd", (low, high)))
            keys = {"model": model, "outside": f"{low:g} to {high:g}"}
            shares += [
                keys | {"family": family} | stats.share(rows["outside"], units_of(rows)).row
                for family, rows in split(flagged, "family")
            ]
            gap = stats.mean_difference(flagged["outside"], ~flagged["human"], units_of(flagged))
            excess.append(keys | gap.row)
    tables = {
        "extremes": extreme_texts(run, texts),
        "families": families,
        "outside": table(shares),
        "excess": table(excess),
    }
    return Findings(
        f"All {len(texts):,} texts that are long enough, {len(machine):,} of them not human, "
        f"before the range filter. Under {run.labels[run.primary]}, the share with no PHD between "
        f"{BAND[0]} and {BAND[1]} is {quoted(tables['excess'], 3, model=run.primary)} higher "
        "among machine texts than among human ones.",
        tables,
    )
