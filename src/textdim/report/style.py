"""The one look of all figures. Colours are Okabe and Ito's, which colour-blind readers can tell."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GREY, INK = "#9A9A9A", "#222222"
COLOURS = (BLUE, GREEN, ORANGE, PURPLE, SKY, RED, INK)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DIVERGING = "RdBu_r"

RC: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": "#555555",
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.markersize": 4,
    "lines.linewidth": 1.3,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "savefig.bbox": "tight",
    "pdf.fonttype": 42,
    "text.parse_math": False,  # Labels come from users' data, where $ is a dollar.
}


def colours_of(names: Sequence[Any]) -> dict[Any, str]:
    return dict(zip(names, cycle(COLOURS)))


def looks_of(names: Sequence[Any]) -> dict[Any, dict[str, Any]]:
    """A colour and a marker for each name, so that figures also read in greyscale."""
    return {
        name: {"color": colour, "marker": marker}
        for name, colour, marker in zip(names, cycle(COLOURS), cycle(MARKERS))
    }
