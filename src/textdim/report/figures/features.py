import numpy as np
import polars as pl
from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results

_TITLES = {"mean": "Mean over tokens", "sum": "Sum over tokens"}
_SCOPES = style.looks_of(["pooled", "within domain"])
_PAPER = {"color": style.RED, "marker": "x", "linestyle": "none"}


def draw(results: Results) -> dict[str, Figure]:
    rows = results["correlations"].filter(texts="held out")
    figures = {
        kind: _correlations(rows.filter(kind), kind)
        for kind in ("selected", "named")
        if rows[kind].any()
    }
    figures["domains"] = _domains(results["domains"].filter(aggregate="mean"))
    if "selection" in results["every_feature"].columns:
        figures["every_feature"] = _every_feature(results)
    return figures


def _correlations(rows: pl.DataFrame, kind: str) -> Figure:
    by = "paper_r" if kind == "named" else "selection_r"
    order = rows.unique("feature").sort(by, "feature", descending=True)
    size = (3.3, marks.list_height(len(order)) + 0.1 * len(order) + 0.4)
    figure, (row,) = marks.panels(2, size=size, sharex=True, sharey=True)
    for axes, (aggregate, title) in zip(row, _TITLES.items(), strict=True):
        own = rows.filter(aggregate=aggregate)
        marks.dodged_dots(axes, own, "feature", order["feature"].to_list(), "scope", _SCOPES)
        marks.zero_line(axes)
        axes.set(title=title, xlabel="Pearson's r with PHD")
    looks = {scope.capitalize(): look for scope, look in _SCOPES.items()}
    if kind == "named":
        row[1].plot(order["paper_r"], range(len(order)), **_PAPER)
        looks["Published r"] = _PAPER
    marks.legend(figure, looks)
    marks.footnote(
        figure,
        f"{kind.capitalize()} features on {rows.select(pl.max('n')).item():,} held-out human "
        f"texts. {marks.INTERVAL_KEY}",
    )
    return figure


def _domains(rows: pl.DataFrame) -> Figure:
    shown, note = marks.largest(rows.unique("domain", maintain_order=True))
    rows = rows.join(shown.select("domain"), "domain").with_columns(
        share=(pl.col("value") / pl.max("value").over("feature")).fill_nan(0)
    )
    leaning = rows.group_by("domain").agg(by=(pl.col("share") * pl.col("sign")).mean())
    domains = leaning.sort("by", "domain")["domain"].to_list()
    grid = rows.pivot("domain", index=["feature", "sign"], values="share", separator="")
    grid = grid.sort("sign", "feature")
    size = (2.6 + 0.22 * len(domains), marks.list_height(len(grid)) + 0.8)
    figure, ((axes,),) = marks.panels(size=size)
    image = axes.imshow(grid.select(domains).to_numpy(), "Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(range(len(domains)), domains, rotation=50, ha="right", rotation_mode="anchor")
    signs = np.where(grid["sign"] > 0, "+", "−")
    labels = [f"{feature} ({sign})" for feature, sign in zip(grid["feature"], signs, strict=True)]
    axes.set_yticks(range(len(grid)), labels)
    axes.axhline((signs == "−").sum() - 0.5, color=style.INK, linewidth=0.8)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="Relative to the highest domain")
    axes.set_title("Mean activation by domain")
    marks.footnote(
        figure,
        f"Kept human texts. {note}The sign is that of the feature's correlation with PHD. "
        "Domains run from negative to positive features.",
    )
    return figure


def _every_feature(results: Results) -> Figure:
    figure, ((axes,),) = marks.panels(size=(4.6, 4.2))
    every, selected = results["every_feature"], results["chosen"].filter("selected")
    marks.scatter(axes, every["selection"], every["held out"], style.GREY)
    look = {"color": style.RED, "marker": "o", "linestyle": "none"}
    axes.plot(selected["selection"], selected["held out"], **look)
    axes.axline((0, 0), slope=1, color=style.INK, linewidth=0.6)
    axes.set(xlabel="r on the texts that select", ylabel="r on held-out texts")
    axes.grid(True)
    marks.legend(figure, {"Selected": look, "Any feature": look | {"color": style.GREY}})
    marks.footnote(
        figure, "Correlation of each feature's mean activation with PHD. At most 5,000 are drawn."
    )
    return figure
