"""The kinds of plot that figures are built from."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator
from numpy.typing import NDArray

from textdim.report import style

BOX_KEY = "Boxes: quartiles and median. Whiskers: 5th to 95th percentile. Dots: mean, 95% interval."
INTERVAL_KEY = "Bars: 95% intervals."
BAND_KEY = "Bands: 95% intervals."
SAMPLE_KEY = "At most 5,000 are drawn; statistics use all."
_MOST_LINES = 40


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (3.2, 2.7), **sharing: Any
) -> tuple[Figure, NDArray[Any]]:
    """A figure and its (rows, columns) axes, each about `size` inches."""
    figure = Figure(figsize=(max(size[0] * columns, 4.6), size[1] * rows))
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def list_height(items: int) -> float:
    """Inches for a panel with a line per item."""
    return 1.3 + 0.21 * items


def footnote(figure: Figure, text: str) -> None:
    lines = [figure.get_supxlabel(), *textwrap.wrap(text, int(figure.get_figwidth() * 18))]
    figure.supxlabel("\n".join(filter(None, lines)), fontsize=7, color="#555555")


def legend(figure: Figure, looks: Mapping[str, Any]) -> None:
    """Above the panels. A look is a fill colour, or the keywords of a line."""
    handles = [
        Patch(facecolor=look, alpha=0.6) if isinstance(look, str) else Line2D([], [], **look)
        for look in looks.values()
    ]
    if handles:
        longest = max(map(len, looks))
        columns = max(1, min(len(handles), int(figure.get_figwidth() * 15 // (longest + 7))))
        figure.legend(handles, list(looks), loc="outside upper center", ncols=columns)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Label positions 0, 1, ... from the top."""
    short = [label if len(label) <= 60 else f"{label[:59]}…" for label in labels]
    axes.set_yticks(range(len(labels)), short)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def largest(rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """As many rows as a figure can show, and a note if that leaves some out."""
    note = f"The {_MOST_LINES} largest of {len(rows):,}. " if len(rows) > _MOST_LINES else ""
    return rows.sort("n", descending=True, maintain_order=True).head(_MOST_LINES), note


def in_order(rows: pl.DataFrame, key: str, order: Sequence[str]) -> pl.DataFrame:
    """A row for each value of `key` in `order`, empty where there is none."""
    lines = pl.DataFrame({key: order}, schema={key: pl.String})
    return lines.join(rows, key, "left", maintain_order="left")


def counted(rows: pl.DataFrame, key: str) -> list[str]:
    return [f"{name} (n = {n:,})" for name, n in rows[key, "n"].iter_rows()]


def boxes(
    axes: Axes, rows: pl.DataFrame, labels: Sequence[str], colours: Sequence[str] | None = None
) -> None:
    """A horizontal box per row of distributions, with its mean."""
    for position, row in enumerate(rows.iter_rows(named=True)):
        if row["value"] is None:
            continue
        colour = colours[position] if colours else style.BLUE
        axes.plot([row["q05"], row["q95"]], [position] * 2, color=colour, linewidth=0.8)
        for fill, alpha in (("white", 1), (colour, 0.5)):
            width = row["q75"] - row["q25"]
            axes.barh(position, width, 0.64, row["q25"], color=fill, alpha=alpha, zorder=2.1)
        axes.plot([row["q50"]] * 2, [position - 0.3, position + 0.3], color=colour, zorder=2.2)
    axes.use_sticky_edges = False
    axes.autoscale_view()
    axes.set_autoscalex_on(False)  # The interval of two or three texts would set the scale.
    dots(axes, rows, color=style.INK, marker="o", markersize=2.6)
    name_rows(axes, labels)


def dots(axes: Axes, rows: pl.DataFrame, offset: float = 0, **look: Any) -> None:
    """A dot with its interval per row, at positions 0, 1, ..."""
    value, low, high = (rows[name].to_numpy() for name in ("value", "low", "high"))
    positions = np.arange(len(rows)) + offset
    axes.hlines(positions, low, high, color=look["color"], linewidth=1, zorder=3)
    axes.plot(value, positions, linestyle="none", zorder=3, **look)


def dodged_dots(
    axes: Axes,
    rows: pl.DataFrame,
    key: str,
    order: Sequence[str],
    series: str,
    looks: Mapping[Any, Any],
) -> None:
    """A line per value of `key`, holding a dot for each value of `series`."""
    for index, (name, look) in enumerate(looks.items()):
        own = in_order(rows.filter(pl.col(series) == name), key, order)
        dots(axes, own, (index - (len(looks) - 1) / 2) * 0.6 / len(looks), **look)
    name_rows(axes, order)


def curve(axes: Axes, rows: pl.DataFrame, x: str, **look: Any) -> None:
    """Values against a column, with their intervals as a band."""
    rows = rows.sort(x)
    axes.fill_between(rows[x], rows["low"], rows["high"], color=look["color"], alpha=0.15, lw=0)
    axes.plot(rows[x], rows["value"], **look)
    axes.grid(True)


def scatter(axes: Axes, x: pl.Series, y: pl.Series, colour: str = style.BLUE) -> None:
    alpha = min(0.7, max(0.15, 12 / max(len(x), 1) ** 0.5))
    axes.scatter(x, y, s=7 if len(x) < 1500 else 3, c=colour, alpha=alpha, lw=0, rasterized=True)


def note_correlation(axes: Axes, rows: pl.DataFrame) -> None:
    """The first row's r, in a corner."""
    value, low, high, n = rows["value", "low", "high", "n"].row(0)
    text = "r undefined" if value is None else f"r = {value:.2f}"
    text += "" if low is None else f" [{low:.2f}, {high:.2f}]"
    axes.text(
        0.03,
        0.97,
        f"{text}\nn = {n:,}".replace("-", "−"),
        transform=axes.transAxes,
        va="top",
        fontsize=7.5,
        bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1.5},
    )


def log_axis(axes: Axes, ticks: Sequence[int]) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(FixedLocator(ticks))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()


def zero_line(axes: Axes) -> None:
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    axes.locator_params(axis="x", nbins=5)  # Signed labels are wide.


def correlation_grid(
    axes: Axes, values: NDArray[Any], rows: Sequence[str], columns: Sequence[str]
) -> None:
    axes.imshow(values, cmap=style.DIVERGING, vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        if np.isfinite(value):
            colour = "white" if abs(value) > 0.6 else style.INK
            text = f"{value:.2f}".replace("-", "−")
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=7.5)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
