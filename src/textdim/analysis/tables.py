"""The kinds of table row that studies share.

A table has a row per statistic: the keys that say what it is, then `value`, `low`, `high` and `n`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import polars as pl

from textdim.analysis import stats

Row = dict[str, Any]
QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}
_STATISTIC = {"value": pl.Float64, "low": pl.Float64, "high": pl.Float64, "n": pl.Int64}
_PLOTTED_POINTS = 5000


def table(rows: Iterable[Row]) -> pl.DataFrame:
    frame = pl.DataFrame(list(rows), infer_schema_length=None)
    if frame.is_empty():
        return pl.DataFrame(schema=_STATISTIC)
    floats = [name for name in [*_STATISTIC, *QUANTILES] if name in frame and name != "n"]
    return frame.with_columns(pl.col(floats).cast(pl.Float64))


def distribution(values: pl.Series, units: pl.Series | None = None) -> Row:
    """The mean with its interval, and the quantiles of a box plot."""
    quantiles = {name: values.quantile(share, "linear") for name, share in QUANTILES.items()}
    return stats.mean(values, units).row | quantiles


def units_of(texts: pl.DataFrame) -> pl.Series | None:
    """The corpus's resampling units, such as authors, if it has them."""
    return texts["unit_number"] if "unit_number" in texts.columns else None


def distributions(texts: pl.DataFrame, column: str, key: str) -> Iterator[Row]:
    for value, rows in split(texts, key):
        yield {key: value} | distribution(rows[column], units_of(rows))


def split(texts: pl.DataFrame, key: str) -> list[tuple[Any, pl.DataFrame]]:
    """The rows of each value of a column, in order, without the rows that have none."""
    parts = texts.drop_nulls(key).sort(key, maintain_order=True).partition_by(key)
    return [(part[key][0], part) for part in parts]


def populations(texts: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """All rows, and beside them the human ones if those are a proper part."""
    human = texts.filter("human")
    return {"all": texts} | ({"human": human} if 0 < len(human) < len(texts) else {})


def correlations(
    groups: dict[str, pl.DataFrame], first: str, second: str, given: str | None = None
) -> Iterator[Row]:
    """Pearson's r for each population: pooled, and within domains."""
    for name, texts in groups.items():
        control = texts[given] if given else None
        for scope, domains in (("pooled", None), ("within domain", texts["domain_number"])):
            r = stats.correlation(
                texts[first], texts[second], given=control, within=domains, units=units_of(texts)
            )
            yield {"texts": name, "scope": scope, **r.row}


def paired_difference(
    scores: pl.DataFrame, measure: str, key: str, pair: Sequence[Any], unit: str
) -> Row:
    """The mean change from `pair[0]` to `pair[1]` of column `key`, within each `unit`."""
    before, after = (
        scores.filter(pl.col(key) == side).group_by(unit).agg(pl.mean(measure)) for side in pair
    )
    both = before.join(after, on=unit).sort(unit)
    return stats.mean(both[f"{measure}_right"] - both[measure]).row


def steps(order: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Each neighbouring pair, then the first with the last."""
    return [*pairwise(order), *([(order[0], order[-1])] if len(order) > 2 else [])]


def plotted_points(texts: pl.DataFrame, columns: Sequence[str], seed: int) -> pl.DataFrame:
    """A random sample that keeps a scatter plot legible. Statistics use every row."""
    points = texts.select(*columns)
    return points.sample(min(len(points), _PLOTTED_POINTS), seed=seed, shuffle=True)


def quoted(rows: pl.DataFrame, digits: int = 2, /, **keys: Any) -> str:
    """The first matching statistic, for a caption: `0.49 [0.43, 0.55]`."""
    found = rows.filter(**keys) if keys and len(rows) else rows
    value, low, high = found["value", "low", "high"].row(0) if len(found) else (None,) * 3
    if value is None:
        return "undefined"
    interval = "" if low is None else f" [{low:.{digits}f}, {high:.{digits}f}]"
    return f"{value:.{digits}f}{interval}".replace("-", "−")
