"""PHD by layer and genre, from one forward pass per text."""

import polars as pl

from textdim.analysis import stats
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import quoted, split, table, units_of

ALL = "All texts"


def analyse(run: Run) -> Findings:
    scores = run.with_labels(run.text_set("layers"))
    groups = [group for group in run.groups if group in scores["group"].to_list()]
    measures = [name for name in ("phd", "phd_matched") if name in scores]
    means, contrasts, outliers = [], [], []
    for model in run.encoders:
        for layer, texts in split(scores.filter(model=model), "layer"):
            keys = {"model": model, "layer": layer}
            parts = {group: texts.filter(group=group) for group in groups} | {ALL: texts}
            outliers.append(keys | stats.mean(texts["n_outliers"], units_of(texts)).row)
            for measure in measures:
                means += [
                    keys
                    | {"measure": measure, "group": group}
                    | stats.mean(rows[measure], units_of(rows)).row
                    for group, rows in parts.items()
                ]
                if len(groups) > 1:
                    ends = pl.concat([parts[groups[0]], parts[groups[-1]]])
                    gap = stats.mean_difference(
                        ends[measure], ends["group"] == groups[-1], units_of(ends)
                    )
                    contrasts.append(
                        keys | {"measure": measure, "from": groups[0], "to": groups[-1]} | gap.row
                    )
    tables = {"means": table(means), "contrasts": table(contrasts), "outliers": table(outliers)}
    own = tables["means"].filter(model=run.primary, measure="phd", group=ALL)
    peak = own.sort("value", descending=True, nulls_last=True)
    outlier_rule = (
        f"Before the last layer, tokens with over {ratio:g} times the median norm are left out."
        if (ratio := run.settings["outlier_norm_ratio"])
        else "Tokens with outlying norms are kept, and can dominate the PHD of an inner layer."
    )
    return Findings(
        f"{scores['id'].n_unique():,} kept human texts. Under {run.labels[run.primary]}, mean PHD "
        f"is highest at layer {peak['layer'][0]}: {quoted(peak)}. {outlier_rule}",
        tables,
    )
