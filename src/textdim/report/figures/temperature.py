import math

import polars as pl
from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    short = results["too_short"].with_columns(measure=pl.lit("too_short"))
    rows = pl.concat([results["means"], short], how="diagonal")
    titles = {
        "phd_matched": f"PHD, first {results.about['matched_points']} tokens",
        "phd": "PHD, whole text",
        "too_short": "Share too short to measure",
        "lemma_mattr": "Lexical diversity (lemma_mattr)",
        "repeated_content_lemmas": "Repeated content lemmas",
        "repetition": "Share of repeated trigrams",
    }
    measures = [measure for measure in titles if measure in rows["measure"]]
    models = dict(rows["role", "model"].iter_rows())
    looks = style.looks_of(list(models))
    temperatures = rows["temperature"].unique().sort()
    lines = math.ceil(len(measures) / 3)
    figure, grid = marks.panels(3, lines, size=(2.6, 2.1 + 0.6 / lines))
    for axes, measure in zip(grid.flat, measures, strict=False):
        for role, look in looks.items():
            marks.curve(axes, rows.filter(measure=measure, role=role), "temperature", **look)
        axes.set(title=titles[measure], xlabel="Temperature")
        axes.set_xticks(temperatures.gather_every(math.ceil(len(temperatures) / 6)))
    for axes in grid.flat[len(measures) :]:
        axes.set_visible(False)
    marks.legend(figure, {f"{results.labels[models[r]]} ({r})": look for r, look in looks.items()})
    marks.footnote(
        figure,
        f"Means over up to {short['n'][0]:,} prompts. PHD under {results.labels[results.primary]}. "
        f"{marks.BAND_KEY}",
    )
    return {"means": figure}
