"""Compare the same texts under several conditions, such as models or transformations."""

from collections.abc import Sequence

import polars as pl

from textdim.analysis import stats
from textdim.analysis.tables import Row, distribution, units_of


def compared(
    scores: pl.DataFrame, key: str, order: Sequence[str], pairs: Sequence[tuple[str, str]]
) -> dict[str, list[Row]]:
    """Rows of means, medians and paired changes, for PHD at full and at matched length."""
    found: dict[str, list[Row]] = {"means": [], "medians": [], "changes": []}
    for measure in (name for name in ("phd", "phd_matched") if name in scores):
        # Only texts with a value under every condition, in the same order under each.
        known = scores.drop_nulls(measure).filter(pl.len().over("id") == len(order)).sort("id")
        values = {name: known.filter(pl.col(key) == name)[measure] for name in order}
        units = units_of(known.filter(pl.col(key) == order[0]))
        for name in order:
            keys = {"measure": measure, key: name}
            found["means"].append(keys | distribution(values[name], units))
            found["medians"].append(keys | stats.median(values[name], units).row)
        found["changes"] += [
            {"measure": measure, "from": a, "to": b} | stats.mean(values[b] - values[a], units).row
            for a, b in pairs
        ]
    return found
