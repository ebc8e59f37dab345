"""PHD against the gzip ratio, and the wedge that bounds it (Figure 3)."""

import polars as pl

from textdim.analysis import stats
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import (
    correlations,
    plotted_points,
    populations,
    quoted,
    table,
    units_of,
)

WEDGE = (10, 25)


def analyse(run: Run) -> Findings:
    run.require("gzip_ratio", "scores.linguistics")
    groups = populations(run.kept)
    with_phd = table(
        {"model": model} | row
        for model in run.encoders
        for row in correlations(groups, "gzip_ratio", f"{model}.phd")
    )
    wedge = table(
        {"model": model, "texts": name}
        | stats.share(
            (texts[f"{model}.phd"] / texts["gzip_ratio"]).is_between(*WEDGE), units_of(texts)
        ).row
        for model in run.encoders
        for name, texts in groups.items()
    )
    shown = ["gzip_ratio", *(f"{model}.phd" for model in run.encoders)]
    return Findings(
        f"Over the {len(run.kept):,} kept texts under {run.labels[run.primary]}, PHD correlates "
        f"{quoted(with_phd, model=run.primary)} with compressed size over size. A share of "
        f"{quoted(wedge, model=run.primary)} lies between {WEDGE[0]} and {WEDGE[1]} times it. "
        + run.format_truncation(),
        {"correlations": with_phd, "wedge": wedge},
        {
            "points": plotted_points(run.kept, shown, run.seed),
            "bounds": pl.DataFrame({"slope": WEDGE}),
        },
    )
