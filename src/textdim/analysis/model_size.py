"""PHD of the same human texts under models of growing size (Figure 11, Table 3)."""

from itertools import pairwise

import polars as pl

from textdim.analysis.conditions import compared
from textdim.analysis.study import Findings, Run, SkippedError
from textdim.analysis.tables import quoted, table


def analyse(run: Run) -> Findings:
    models = [model for model in run.settings["models"] if model not in run.excluded_models]
    if len(models) < 2:
        raise SkippedError("it needs two or more models in `studies.model_size.models`")
    scores = run.with_labels(run.text_set("model_size"))
    pairs = [*pairwise(models), *((models[0], larger) for larger in models[2:])]
    found = {name: table(rows) for name, rows in compared(scores, "model", models, pairs).items()}
    sizes = scores.group_by("model").agg(pl.max("width"), layers=pl.max("n_layers"))
    medians = found["medians"].join(sizes, "model", maintain_order="left")
    named = ", ".join(f"{run.labels[model]} {quoted(medians, model=model)}" for model in models)
    return Findings(
        f"The same {medians['n'][0]:,} kept human texts under each model. Median PHD: {named}.",
        {"medians": medians, "means": found["means"], "changes": found["changes"]},
    )
