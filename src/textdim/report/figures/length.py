from typing import Any

import polars as pl
from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results

_THRESHOLD: dict[str, Any] = {"color": style.RED, "linestyle": "--", "linewidth": 1}
_SHOWN_PHD, _SHOWN_SPREAD = 30, 8


def draw(results: Results) -> dict[str, Figure]:
    threshold, spread = results.about["filter"]["min_tokens"], results["spread"]
    figure, grid = marks.panels(len(results.encoders), 2, size=(3.4, 2.6), sharex="col")
    for (top, bottom), model in zip(grid.T, results.encoders, strict=True):
        points = results["points"].filter(model=model)
        usual = pl.col("phd").is_between(0, _SHOWN_PHD)
        marks.scatter(top, *points.filter(usual)["tokens", "phd"])
        if len(beyond := points.filter(~usual)):
            top.plot(beyond["tokens"], [_SHOWN_PHD] * len(beyond), "^", color=style.BLUE, ms=3)
        top.set(title=results.labels[model], ylabel="PHD")
        if len(spread) and len(bins := spread.filter(model=model)):
            marks.curve(bottom, bins, "tokens", color=style.BLUE, marker="o", ms=2.5)
            # A small bin's interval would flatten the curve.
            bottom.set_ylim(0, min(1.5 * max(bins["value"]), _SHOWN_SPREAD) or 1)
        bottom.set(xlabel="Tokens measured", ylabel="Standard deviation of PHD")
        for axes in (top, bottom):
            axes.axvline(threshold, **_THRESHOLD)
        marks.log_axis(bottom, [50, 100, 200, 500, 1000, 2000])
    marks.legend(figure, {f"The filter's {threshold} tokens": _THRESHOLD})
    marks.footnote(
        figure,
        f"All human texts. {marks.SAMPLE_KEY} Triangles: PHD above {_SHOWN_PHD}. Below: bins of 20 "
        f"tokens that hold 8 texts or more, cut off at {_SHOWN_SPREAD}. {marks.BAND_KEY}",
    )
    return {"length": figure}
