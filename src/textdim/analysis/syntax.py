"""Syntactic diversity and POS compression (Figures 15 to 19, Tables 4 and 6)."""

from itertools import product

from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import (
    correlations,
    distributions,
    plotted_points,
    populations,
    quoted,
    split,
    table,
)

MEASURES = ("syntactic_diversity", "pos_compression", "pos_compression_inverse")


def analyse(run: Run) -> Findings:
    run.require("syntactic_diversity", "scores.linguistics")
    phd, groups = f"{run.primary}.phd", populations(run.kept)
    tables = {
        "correlations": table(
            {"measure": measure, "model": model} | row
            for measure, model in product(MEASURES, run.encoders)
            for row in correlations(groups, measure, f"{model}.phd")
        )
    }
    for key in ("domain", "group", "family"):
        # A family is human or is not, and a domain has no domains within it.
        within = groups if key != "family" else {"all": run.kept}
        tables[f"correlations_by_{key}"] = table(
            {"measure": measure, key: name} | row
            for measure, (population, texts) in product(MEASURES, within.items())
            for name, part in split(texts, key)
            for row in correlations({population: part}, measure, phd)
            if key != "domain" or row["scope"] == "pooled"
        )
        tables[f"values_by_{key}"] = table(
            {"measure": measure, "texts": population} | row
            for measure, (population, texts) in product(MEASURES, within.items())
            for row in distributions(texts, measure, key)
        )
    own = tables["correlations"].filter(model=run.primary)
    return Findings(
        f"Over the {len(run.kept):,} kept texts under {run.labels[run.primary]}, PHD correlates "
        f"{quoted(own, measure=MEASURES[0])} with syntactic diversity and "
        f"{quoted(own, measure=MEASURES[1])} with POS compression (size over compressed size). "
        + run.format_truncation(),
        tables,
        {"points": plotted_points(run.kept.rename({phd: "phd"}), ["phd", *MEASURES], run.seed)},
    )
