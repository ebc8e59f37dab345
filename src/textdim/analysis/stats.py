"""Statistics with 95% intervals. Missing values are dropped, and `n` counts what is left.

Means and correlations use the jackknife. It assumes no distribution, needs no seed, takes linear
time, and leaves out whole `units` (articles, prompts) where rows share one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
_UPPER = 0.975


@dataclass(frozen=True)
class Stat:
    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None
    se: float = math.nan
    freedom: float = math.nan

    @property
    def row(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high, "n": self.n}


def mean(values: ArrayLike, units: ArrayLike | None = None) -> Stat:
    (x,), codes = _complete([values], units)
    return _jackknife([x], lambda m: m[0], codes)


def standard_deviation(values: ArrayLike, units: ArrayLike | None = None) -> Stat:
    (x,), codes = _complete([values], units)
    if len(x) < 2:
        return Stat(len(x))
    x = (x - x.mean()) * math.sqrt(len(x) / (len(x) - 1))
    return _jackknife([x, x * x], lambda m: np.log(m[1] - m[0] ** 2) / 2, codes, np.exp)


def share(flags: ArrayLike, units: ArrayLike | None = None) -> Stat:
    """With Wilson's interval, which holds near 0 and 1. Rows that share units count for less."""
    (x,), _ = _complete([flags])
    if not (n := len(x)):
        return Stat(0)
    p, z = float(x.mean()), float(special.ndtri(_UPPER))
    rows = n
    if units is not None and (se := mean(flags, units).se) > 0:
        n = min(n, max(round(p * (1 - p) / se**2), 1))
    centre = (p + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / (1 + z * z / n)
    return Stat(rows, p, max(min(centre - half, p), 0), min(max(centre + half, p), 1), half / z, n)


def median(values: ArrayLike, units: ArrayLike | None = None) -> Stat:
    """With the interval between order statistics, which exists only for independent rows."""
    (x,), _ = _complete([values])
    if not (n := len(x)):
        return Stat(0)
    x = np.sort(x)
    outside = int((special.bdtr(np.arange(n), n, 0.5) <= 1 - _UPPER).sum())
    bounds = (
        (float(x[outside - 1]), float(x[-outside])) if outside and units is None else (None, None)
    )
    return Stat(n, float(np.median(x)), *bounds)


def mean_of_means(values: ArrayLike, strata: ArrayLike, units: ArrayLike | None = None) -> Stat:
    """Each stratum weighs the same. One with a single value borrows the pooled variance."""
    (x,), codes = _complete([values], strata)
    if codes is None or not len(x):
        return Stat(0)
    if units is not None:
        present = np.unique(np.asarray(strata)[_known([values])])
        return _weighted_means(values, strata, dict.fromkeys(present, 1 / len(present)), units)
    sizes = np.bincount(codes)
    means = np.bincount(codes, x) / sizes
    if len(x) == len(sizes):
        return Stat(len(x), float(means.mean()))
    squares = np.bincount(codes, (x - means[codes]) ** 2)
    pooled_freedom = len(x) - len(sizes)
    freedom = np.where(sizes > 1, sizes - 1, pooled_freedom)
    variances = np.where(sizes > 1, squares, squares.sum()) / freedom / sizes / len(sizes) ** 2
    return _combined(len(x), means.mean(), variances, freedom)


def difference(first: Stat, second: Stat) -> Stat:
    """`first` less `second`, from independent rows, with Welch's interval."""
    n = first.n + second.n
    if first.value is None or second.value is None:
        return Stat(n)
    variances = np.array([first.se, second.se]) ** 2
    return _combined(n, first.value - second.value, variances, [first.freedom, second.freedom])


def ratio_of_spreads(first: Stat, second: Stat) -> Stat:
    """Of two results of `standard_deviation`, whose standard errors are on the log scale."""
    if not first.value or not second.value:
        return Stat(first.n + second.n)
    logs = (replace(stat, value=math.log(stat.value or 1)) for stat in (first, second))
    gap = difference(*logs)
    return _interval(gap.n, gap.value or 0, gap.se, gap.freedom, np.exp)


def mean_difference(
    values: ArrayLike,
    in_first: ArrayLike,
    units: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Stat:
    """The mean of the rows `in_first` less that of the others. A unit may have rows in both.

    With `strata`, which are numbers, each side is a mean of its strata's means.
    """
    known = _known([values])
    x, first = np.asarray(values)[known].astype(float), np.asarray(in_first)[known].astype(bool)
    codes, layers = (_complete([values], labels)[1] for labels in (units, strata))
    sides = first, ~first

    def mean_of(side: NDArray[np.bool_]) -> Stat:
        own = None if codes is None else codes[side]
        return mean(x[side], own) if layers is None else mean_of_means(x[side], layers[side], own)

    if codes is None or not np.isin(codes[first], codes[~first]).any():
        return difference(*map(mean_of, sides))
    cells = first + (0 if layers is None else 2 * layers)
    weights = {
        cell: sign / len(present)
        for sign, side in zip((1, -1), sides, strict=True)
        for present in [np.unique(cells[side])]
        for cell in present
    }
    gap = _weighted_means(x, cells, weights, codes)
    # The side with fewer units limits how well the spread is known.
    freedom = min(len(np.unique(codes[side])) for side in sides) - 1
    return _interval(gap.n, gap.value or 0, gap.se, freedom)


def correlation(
    first: ArrayLike,
    second: ArrayLike,
    *,
    given: ArrayLike | None = None,
    within: ArrayLike | None = None,
    units: ArrayLike | None = None,
) -> Stat:
    """Pearson's r; partial if `given` a third variable; about the means of the `within` groups."""
    variables = [first, second] + ([] if given is None else [given])
    columns, codes = _complete(variables, within)
    n = len(columns[0])
    codes = np.zeros(n, int) if codes is None else codes
    sizes = np.bincount(codes)
    if n - len(sizes) < len(columns):
        return Stat(n)
    centred = [x - (np.bincount(codes, x) / sizes)[codes] for x in columns]
    varies = [np.ptp(c) > 1e-12 * np.abs(x).max() for c, x in zip(centred, columns, strict=True)]
    if not all(varies[:2]):
        return Stat(n)
    centred = centred if all(varies) else centred[:2]
    pairs = [(i, j) for i in range(len(centred)) for j in range(i + 1)]

    def fisher_z(moments: Floats) -> Floats:
        cov = {
            (i, j): moments[len(centred) + index] - moments[i] * moments[j]
            for index, (i, j) in enumerate(pairs)
        }
        if len(centred) == 3:
            cov = {(i, j): cov[i, j] - cov[2, i] * cov[2, j] / cov[2, 2] for i, j in pairs[:3]}
        r = cov[1, 0] / np.sqrt(cov[0, 0] * cov[1, 1])
        z: Floats = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))
        return z

    moments = centred + [centred[i] * centred[j] for i, j in pairs]
    if units is not None:
        return _jackknife(moments, fisher_z, _complete(variables, units)[1], np.tanh)
    return _jackknife(moments, fisher_z, back=np.tanh, spent=len(sizes) - 1)


def _weighted_means(
    values: ArrayLike, strata: ArrayLike, weights: dict[Any, float], units: ArrayLike
) -> Stat:
    (x,), codes = _complete([values], units)
    labels = np.asarray(strata)[_known([values])]
    members = [(labels == label).astype(float) for label in weights]
    factors, count = np.array(list(weights.values())), len(weights)
    moments = [x * member for member in members] + members
    return _jackknife(moments, lambda m: factors @ (m[:count] / m[count:]), codes)


def _complete(
    columns: list[ArrayLike], labels: ArrayLike | None = None
) -> tuple[list[Floats], NDArray[np.intp] | None]:
    """The rows with a value in every column, and their labels numbered from 0."""
    known = _known(columns)
    codes = None if labels is None else np.unique(np.asarray(labels)[known], return_inverse=True)[1]
    return [np.asarray(column)[known].astype(float, copy=False) for column in columns], codes


def _known(columns: list[ArrayLike]) -> NDArray[np.bool_]:
    finite = [np.isfinite(np.asarray(column).astype(float, copy=False)) for column in columns]
    known: NDArray[np.bool_] = np.logical_and.reduce(finite)
    return known


def _jackknife(
    moments: list[Floats],
    statistic: Callable[[Floats], Floats],
    units: NDArray[np.intp] | None = None,
    back: Callable[[float], float] = float,
    spent: int = 0,
) -> Stat:
    """For a function of the moments' means. `spent` counts means that were fitted beforehand."""
    if not (n := len(moments[0])):
        return Stat(0)
    sums = np.array(moments if units is None else [np.bincount(units, m) for m in moments])
    sizes = np.ones(n) if units is None else np.bincount(units)
    total, count = sums.sum(axis=1, keepdims=True), len(sizes)
    with np.errstate(all="ignore"):
        value = statistic(total / n)[0]
        variance = (count - 1) * statistic((total - sums) / (n - sizes)).var()
    return _interval(
        n, value, math.sqrt(variance * count / (count - spent)), count - 1 - spent, back
    )


def _combined(n: int, value: float, variances: Floats, freedom: ArrayLike) -> Stat:
    with np.errstate(all="ignore"):
        satterthwaite = variances.sum() ** 2 / (variances**2 / np.asarray(freedom)).sum()
    return _interval(n, value, math.sqrt(variances.sum()), satterthwaite if variances.any() else n)


def _interval(
    n: int, value: float, se: float, freedom: float, back: Callable[[float], float] = float
) -> Stat:
    if not math.isfinite(value):
        return Stat(n)
    half = se * special.stdtrit(freedom, _UPPER)
    if not math.isfinite(half):
        return Stat(n, float(back(value)))
    centre, low, high = (float(back(value + shift)) for shift in (0, -half, half))
    return Stat(n, centre, low, high, se, freedom)
