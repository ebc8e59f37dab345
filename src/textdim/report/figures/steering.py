import math

import polars as pl
from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results

_LOOKS = {
    "feature": {"color": style.BLUE, "marker": "o"},
    "control": {"color": style.GREY, "marker": "s"},
}
_NAMES = {"feature": "Feature", "control": "Random direction"}
_CHOSEN = {"color": style.ORANGE, "linestyle": ":"}
_COLUMNS = 4


def draw(results: Results) -> dict[str, Figure]:
    changes = results["changes"]
    measure = changes["measure"][0]
    changes, pooled = (rows.filter(measure=measure) for rows in (changes, results["pooled"]))
    points = results.about["matched_points"]
    what = f"PHD of the first {points} tokens." if points else "PHD of the whole text."
    figures = {"pooled": _pooled(results, pooled, what)}
    for rows in changes.partition_by("role"):
        title = results.labels[rows["model"][0]]
        figures[f"changes_{rows['role'][0]}"] = _changes(rows, title, what)
    return figures


def _pooled(results: Results, pooled: pl.DataFrame, what: str) -> Figure:
    if pooled["role"].n_unique() == 2:  # "all" repeats the only model.
        pooled = pooled.filter(pl.col("role") != "all")
    roles = pooled.unique("role", maintain_order=True)
    looks = _LOOKS | {"feature less control": {"color": style.RED, "marker": "D"}}
    figure, ((axes,),) = marks.panels(size=(6, marks.list_height(3 * len(roles)) + 0.3))
    marks.dodged_dots(axes, pooled, "role", roles["role"].to_list(), "contrast", looks)
    marks.name_rows(axes, roles["model"].replace(results.labels | {"all": "Both"}).to_list())
    marks.zero_line(axes)
    axes.set_xlabel("Change in PHD × sign of the feature's correlation")
    marks.legend(figure, {_NAMES.get(name, "Difference"): look for name, look in looks.items()})
    if not pooled["n"].sum():
        note = "No measurable text at a coherent λ"
        axes.text(0.5, 0.5, note, ha="center", transform=axes.transAxes, backgroundcolor="white")
    marks.footnote(
        figure, f"{what} All features, each at its largest coherent λ. {marks.INTERVAL_KEY}"
    )
    return figure


def _changes(changes: pl.DataFrame, title: str, what: str) -> Figure:
    features = changes.sort("sign", "feature", "strength").partition_by("feature")
    columns = min(len(features), _COLUMNS)
    lines = math.ceil(len(features) / columns)
    size = (2.3, 1.9 + 1.1 / lines)
    figure, grid = marks.panels(columns, lines, size=size, sharey=True)
    for axes, rows in zip(grid.flat, features, strict=False):
        for shift, (contrast, look) in zip((-0.08, 0.08), _LOOKS.items(), strict=True):
            own = rows.filter(contrast=contrast).with_row_index()
            axes.vlines(own["index"] + shift, own["low"], own["high"], look["color"], linewidth=1)
            axes.plot(own["index"] + shift, own["value"], **look)
        for position in own.filter("chosen")["index"]:
            axes.axvline(position, zorder=1, **_CHOSEN)
        axes.axhline(0, color=style.INK, linewidth=0.6)
        axes.set_xticks(own["index"], [f"{strength:g}" for strength in own["strength"]])
        name = f"{rows['feature'][0]} (r {'>' if rows['sign'][0] > 0 else '<'} 0)"
        axes.set(title=name, xlabel="λ", xlim=(-0.5, len(own) - 0.5))
    for axes in grid.flat[len(features) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel("Change in PHD")
    looks = {_NAMES[name]: look for name, look in _LOOKS.items()}
    marks.legend(figure, looks | {"Chosen λ": _CHOSEN})
    marks.footnote(
        figure,
        f"Written by {title}. {what} Changes are from the unsteered text of the same prompt and "
        f"seed; a gap means no measurable pair. {marks.INTERVAL_KEY}",
    )
    return figure
