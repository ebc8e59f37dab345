"""Correlate every feature with PHD from running sums, whose size does not grow with the texts."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
AGGREGATES = ("sum", "mean")
_PARTS = {"selection": [False], "held out": [True], "all": [False, True]}


class _Key(NamedTuple):
    sae: str
    aggregate: str
    held_out: bool
    moment: str
    domain: str | None = None


class Moments:
    """Sums over texts of v, v² and v·PHD, where v is the features followed by PHD and 1.

    Only the first is needed per domain, to take the domains' means out.
    """

    def __init__(self) -> None:
        self.sums: dict[_Key, Floats] = {}

    def add_text(
        self, sae: str, totals: Floats, tokens: int, phd: float, domain: str, held_out: bool
    ) -> None:
        for aggregate, features in zip(AGGREGATES, (totals, totals / tokens), strict=True):
            values = np.append(features, [phd, 1])
            self._add(_Key(sae, aggregate, held_out, "sum", domain), values)
            self._add(_Key(sae, aggregate, held_out, "squares"), values**2)
            self._add(_Key(sae, aggregate, held_out, "products"), values * phd)

    def add_table(self, table: pl.DataFrame) -> None:
        for key, values in zip(table.drop("values").iter_rows(), table["values"], strict=True):
            self._add(_Key(*key), values.to_numpy())

    def table(self) -> pl.DataFrame:
        schema = dict.fromkeys(_Key._fields, pl.String) | {"held_out": pl.Boolean}
        values = pl.Series(list(map(pl.Series, self.sums.values())), dtype=pl.List(pl.Float64))
        return pl.DataFrame(list(self.sums), schema, orient="row").with_columns(values=values)

    def correlations(self) -> pl.DataFrame:
        """Pearson's r of each feature, null where it or PHD does not vary."""
        names = dict.fromkeys(["sae", "aggregate", "part", "scope"], pl.String)
        empty = pl.DataFrame(schema=names | {"index": pl.Int64, "r": pl.Float64, "n": pl.Int64})
        saes = sorted({key.sae for key in self.sums})
        parts = [rows for keys in product(saes, AGGREGATES, _PARTS) for rows in self._rows(*keys)]
        return pl.concat([empty, *parts], how="diagonal_relaxed").fill_nan(None)

    def _add(self, key: _Key, values: Floats) -> None:
        self.sums[key] = self.sums.get(key, 0) + values

    def _rows(self, sae: str, aggregate: str, part: str) -> Iterator[pl.DataFrame]:
        sums: dict[str, dict[str | None, Floats]] = defaultdict(dict)
        for key, values in self.sums.items():
            if (key.sae, key.aggregate) == (sae, aggregate) and key.held_out in _PARTS[part]:
                sums[key.moment][key.domain] = sums[key.moment].get(key.domain, 0) + values
        if not sums:
            return
        domains = np.array(list(sums["sum"].values()))
        pooled = domains.sum(axis=0, keepdims=True)
        for scope, groups in (("pooled", pooled), ("within domain", domains)):
            r = _pearson(groups, sums["squares"][None], sums["products"][None])
            keys = {"sae": sae, "aggregate": aggregate, "part": part, "scope": scope}
            yield pl.DataFrame(keys | {"index": np.arange(len(r)), "r": r, "n": int(pooled[0, -1])})


def _pearson(groups: Floats, squares: Floats, products: Floats) -> Floats:
    """About the mean of each row of `groups`."""
    means = groups / groups[:, -1:]
    spread = squares - (groups * means).sum(axis=0)
    spread[spread <= 1e-12 * squares] = np.nan
    shared = products - groups[:, -2] @ means
    r: Floats = shared[:-2] / np.sqrt(spread[:-2] * spread[-2])
    return r.clip(-1, 1)
