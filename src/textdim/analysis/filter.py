"""Texts left after each step of the filter (the paper's section 4)."""

import polars as pl

from textdim.analysis.study import Findings, Run
from textdim.scoring.flags import in_range


def analyse(run: Run) -> Findings:
    low, high = run.filter["phd_range"]
    steps = {
        "All texts": pl.lit(True),
        f"At least {run.filter['min_tokens']} tokens": pl.col("long_enough"),
    }
    for model in run.filter["encoders"] if run.filter["range_excludes"] else []:
        steps[f"PHD in [{low:g}, {high:g}] under {run.labels[model]}"] = in_range(
            f"{model}.phd", (low, high)
        )
    rows, left = [], run.texts
    for step, condition in steps.items():
        left = left.filter(condition)
        rows.append({"step": step, "texts": len(left), "human": left["human"].sum()})
    return Findings(
        f"The filter keeps {len(left):,} of {len(run.texts):,} texts, "
        f"{left['human'].sum():,} of them human. Tokens are {run.labels[run.primary]}'s.",
        {"counts": pl.DataFrame(rows)},
    )
