"""Estimators on nearest neighbours, with scikit-dimension's defaults, and the merge before them.

Each is named as in `ESTIMATOR_NAMES`, and gives a value per cloud. One that does not exist comes
out as NaN, zero or huge.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from textdim.geometry.distances import Distances
from textdim.geometry.settings import EstimatorSettings

# Lengths under this share of the median distance are float32 rounding.
_ROUNDING = 1e-5
# In a cloud whose ordinary neighbours are within this many merge radii, merging would thin real
# points: TwoNN would give a circle a dimension above 2.
_DENSE_RADII = 5
_SKDIM_EPSILON = 1e-4
_SAMPLED_PAIRS = 1024


@dataclass(frozen=True)
class Neighbours:
    distances: Distances
    kept: Tensor
    """(clouds, rows) the points that take part: none, where a cloud has too few."""
    columns: Tensor
    """(clouds, rows, k) each point's neighbours, nearest first."""
    squared: Tensor
    """(clouds, rows, k) squared distances to them."""
    epsilons: Tensor
    """TLE drops measurements shorter than its cloud's."""

    def mean(self, values: Tensor) -> Tensor:
        return values.where(self.kept, 0).sum(dim=1, dtype=torch.float64) / self.kept.sum(dim=1)


def find_neighbours(distances: Distances, settings: EstimatorSettings) -> Neighbours:
    """Find each point's neighbours, after merging coincident points as `settings.merge` asks."""
    if settings.merge is None:
        rows = torch.arange(distances.padded.shape[1], device=distances.padded.device)
        valid_mask = rows < distances.counts[:, None]
        epsilons = _SKDIM_EPSILON / distances.units
        return _neighbours(distances, valid_mask, settings.neighbours, epsilons)
    typical = _median_distances(distances)

    def merged_within(radii: Tensor) -> Neighbours:
        kept = _distinct_points(distances, radii)
        return _neighbours(distances, kept, settings.neighbours, _ROUNDING * typical)

    radii = settings.merge * typical
    near = merged_within(radii)
    closest = near.squared[:, :, 0].where(near.kept, math.nan).nanmedian(dim=1).values
    dense = closest < (_DENSE_RADII * radii) ** 2
    return merged_within(radii.where(~dense, _ROUNDING * typical)) if dense.any() else near


def _median_distances(distances: Distances) -> Tensor:
    """From pairs spread by a low-discrepancy sequence, which no repeated phrase aliases."""
    padded, counts = distances.padded, distances.counts[:, None]
    steps = torch.arange(_SAMPLED_PAIRS, device=padded.device)
    rows, columns = steps * counts >> 10, (steps * 40503 & 65535) * counts >> 16
    sample = padded.flatten(1).gather(1, rows * padded.shape[2] + columns)
    sample.masked_fill_((sample == 0) | (rows == columns), math.nan)
    return sample.nanmedian(dim=1).values.double().sqrt().nan_to_num(0)


def _distinct_points(distances: Distances, radii: Tensor) -> Tensor:
    """The points with no earlier point within their cloud's radius."""
    padded, limits = distances.padded, radii.square().float()[:, None]
    closest = padded.amin(dim=2)
    distinct = closest < math.inf
    owners, suspects = (closest <= limits).nonzero(as_tuple=True)
    if len(suspects):
        first_close = (padded[owners, suspects] <= limits[owners]).byte().argmax(dim=1)
        distinct[owners, suspects] = first_close > suspects
    return distinct


def _neighbours(distances: Distances, kept: Tensor, k: int, epsilons: Tensor) -> Neighbours:
    kept = kept & (kept.sum(dim=1, keepdim=True) > k)
    columns = distances.backend.nearest(distances.padded, kept, min(k, kept.shape[1]))
    return Neighbours(distances, kept, columns, distances.padded.gather(2, columns), epsilons)


def mle(near: Neighbours, settings: EstimatorSettings) -> Tensor:
    """Levina and Bickel 2004, pooled by the mean that `settings.mle_pooling` names."""
    logs = near.squared.log()
    k = logs.shape[2]
    log_ratio_sums = (logs[:, :, -1:] - logs).sum(dim=2)
    if settings.mle_pooling == "arithmetic":
        return 2 * (k - 1) * near.mean(log_ratio_sums.reciprocal())
    return 2 * (k - 1) / near.mean(log_ratio_sums)


def tle(near: Neighbours, _: EstimatorSettings) -> Tensor:
    """Amsaleg et al. 2019, pooled by the arithmetic mean."""
    dimensions = near.distances.backend.tight_local_dimensions(
        near.distances.padded, near.kept, near.columns, near.epsilons
    )
    return near.mean(dimensions.where(near.squared[:, :, -1] > 0, math.nan))


def twonn(near: Neighbours, settings: EstimatorSettings) -> Tensor:
    """Facco et al. 2017: a line through the origin, without the largest ratios."""
    first, second = near.squared[:, :, :2].double().unbind(dim=2)
    usable = near.kept & (first > 0)
    ratios = (second / first).where(usable, math.inf).sort(dim=1).values
    counts = usable.sum(dim=1, keepdim=True, dtype=torch.float64)
    ranks = torch.arange(1, ratios.shape[1] + 1, device=ratios.device)
    fitted = ranks <= counts * (1 - settings.discard)
    x = ratios.where(fitted, 1).log() / 2
    cdf = (ranks - 1 + settings.twonn_first_rank) / counts
    y = -torch.log1p(-cdf.where(fitted, 0))
    return (x * y).sum(dim=1) / (x * x).sum(dim=1)
