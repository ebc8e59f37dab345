"""PHD and repetition against the sampling temperature (Figures 23 and 24)."""

from collections.abc import Iterator

import polars as pl

from textdim.analysis import stats
from textdim.analysis.generated import (
    generated_texts,
    measured_on,
    phd_measures,
    require_writer,
    too_short,
)
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import Row, paired_difference, quoted, split, table

REPETITION = ("lemma_mattr", "repeated_content_lemmas", "repetition")
_GAP = "base less instruct"
_EXAMPLE_PROMPTS = 2


def analyse(run: Run) -> Findings:
    require_writer(run, "temperature")
    texts = generated_texts(run, "temperature").sort("role", "temperature", "prompt_id")
    measures = [*phd_measures(run), *(name for name in REPETITION if name in texts.columns)]
    keys = ["model", "role", "temperature"]
    cells = [
        (dict(zip(keys, key, strict=True)), rows)
        for key, rows in texts.group_by(keys, maintain_order=True)
    ]
    contrasts = table(
        row for measure in measures for row in _contrasts(texts, measure, run.settings["low"])
    )
    tables = {
        "means": table(
            cell | {"measure": measure} | stats.mean(rows[measure]).row
            for measure in measures
            for cell, rows in cells
        ),
        "contrasts": contrasts,
        "too_short": table(cell | too_short(rows) for cell, rows in cells),
    }
    shown = texts["prompt_id"].unique().sort().head(_EXAMPLE_PROMPTS).to_list()
    examples = texts.filter(
        pl.col("prompt_id").is_in(shown), pl.col("temperature") == pl.min("temperature")
    )
    return Findings(
        _caption(run, texts, contrasts.filter(measure=measures[0])),
        tables,
        {"examples": examples.sort("prompt_id", "role").select(*keys, "prompt", "text", "phd")},
    )


def _contrasts(texts: pl.DataFrame, measure: str, low: float) -> Iterator[Row]:
    """Each is one number per prompt and role, so the roles can be compared within prompts too."""
    grid = texts["temperature"].unique().sort().to_list()
    lowest, top_low = grid[0], max([grid[1], *(value for value in grid if value <= low)])
    value, temperature = pl.col(measure), pl.col("temperature")

    def at(level: float) -> pl.Expr:
        return value.filter(temperature == level).first()

    kinds = {
        "slope": (grid[-1], (pl.cov(temperature, value) / temperature.var()).fill_nan(None)),
        "rise": (grid[-1], at(grid[-1]) - at(lowest)),
        "low rise": (top_low, at(top_low) - at(lowest)),
        "lowest": (lowest, at(lowest)),
    }
    prompts = texts.drop_nulls(measure).group_by("role", "prompt_id", maintain_order=True)
    for contrast, (highest, per_prompt) in kinds.items():
        values = prompts.agg(value=per_prompt)
        keys = {"measure": measure, "contrast": contrast, "from": lowest, "to": highest}
        roles = split(texts, "role")
        for role, own in roles:
            mean = stats.mean(values.filter(role=role)["value"])
            yield {"model": own["model"][0], "role": role} | keys | mean.row
        if len(roles) == 2:
            gap = paired_difference(values, "value", "role", ("instruct", "base"), "prompt_id")
            yield {"model": None, "role": _GAP} | keys | gap


def _caption(run: Run, texts: pl.DataFrame, contrasts: pl.DataFrame) -> str:
    slopes = " and ".join(
        f"{quoted(contrasts, role=role, contrast='slope')} for {run.labels[rows['model'][0]]}"
        for role, rows in split(texts, "role")
    )
    caption = (
        f"{len(texts):,} texts for {texts['prompt_id'].n_unique():,} chat-style prompts; "
        f"{int(texts['too_short'].sum()):,} are too short to measure. Per unit of temperature, "
        f"{measured_on(run)} changes by {slopes}."
    )
    if len(gap := contrasts.filter(role=_GAP, contrast="low rise")):
        caption += (
            f" From {gap['from'][0]:g} to {gap['to'][0]:g}, the base model's rise less the "
            f"instruct model's is {quoted(gap)}."
        )
    return caption
