"""A batch of clouds, whose distances are computed once and shared by every estimate of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from textdim.conventions import DEFAULT_CONVENTION
from textdim.geometry import neighbours, phd
from textdim.geometry.distances import Distances, UndefinedError, pairwise
from textdim.geometry.settings import ESTIMATOR_NAMES, EstimatorSettings
from textdim.geometry.spectrum import Spectrum, spectra

MAX_POINTS = 32_768
# On a lattice the distance ratios are 1 but for rounding, and an estimate is its reciprocal.
_TIES = 1e3


@dataclass
class Estimate:
    """The intrinsic dimension of a cloud. Where a value is None, `reason` says why."""

    n_points: int
    n_merged: int | None = None
    phd: float | None = None
    phd_se: float | None = None
    mle: float | None = None
    tle: float | None = None
    twonn: float | None = None
    spectrum: Spectrum | None = None
    reason: str | None = None
    convention: str = DEFAULT_CONVENTION


class Clouds:
    """Clouds of one width, dtype and device. Each method gives a result per cloud, in order."""

    def __init__(self, points: Sequence[Tensor], seeds: Sequence[int]) -> None:
        self.points = points
        self.seeds = seeds
        self._reasons: dict[int, str] = {}
        self._medians: dict[tuple[int, ...], list[NDArray[np.float64]]] = {}
        with torch.autocast(points[0].device.type, enabled=False):
            self._parts = self._with_distances(range(len(points)))

    def _with_distances(self, indices: range) -> list[tuple[range, Distances]]:
        """One part, unless the batch must be split to set aside clouds that have no distances."""
        clouds = [self.points[index] for index in indices]
        try:
            if max(map(len, clouds)) > MAX_POINTS:
                raise UndefinedError(f"more than {MAX_POINTS:,} points")
            if min(map(len, clouds)) < 2:
                raise UndefinedError("too few points")
            return [(indices, pairwise(clouds))]
        except UndefinedError as error:
            if len(indices) == 1:
                self._reasons[indices[0]] = str(error)
                return []
        half = len(indices) // 2
        return self._with_distances(indices[:half]) + self._with_distances(indices[half:])

    def compute_estimates(self, settings: EstimatorSettings) -> list[Estimate]:
        """Run all four estimators on each cloud."""
        results = [
            Estimate(len(cloud), reason=self._reasons.get(index))
            for index, cloud in enumerate(self.points)
        ]
        for indices, distances in self._parts:
            own = results[indices.start : indices.stop]
            all_medians = self._median_lengths(indices, distances, settings)
            for result, medians in zip(own, all_medians, strict=True):
                with _recording(result, "PHD"):
                    result.phd, result.phd_se = phd.dimension(medians, result.n_points, settings)
            _add_neighbour_estimates(own, neighbours.find_neighbours(distances, settings), settings)
        return results

    def finishers(
        self, results: Sequence[Estimate], *, spectrum: bool
    ) -> list[Callable[[], Estimate]]:
        """Calls that need no device, and give each estimate with its spectrum if that is wanted."""
        pending: dict[int, Callable[[], Spectrum]] = {}
        for indices, _ in self._parts if spectrum else []:
            pending.update(zip(indices, spectra([self.points[n] for n in indices]), strict=True))
        return [partial(_finished, result, pending.get(n)) for n, result in enumerate(results)]

    def nearest(self) -> list[tuple[Tensor, Tensor] | None]:
        """Each point's nearest other point and the distance to it, in main memory."""
        found: list[tuple[Tensor, Tensor] | None] = [None] * len(self.points)
        for indices, distances in self._parts:
            squared, columns = distances.padded.min(dim=2)
            lengths = squared.sqrt() * distances.units[:, None]
            for index, near, length in zip(indices, columns.cpu(), lengths.cpu(), strict=True):
                count = len(self.points[index])
                found[index] = near[:count], length[:count]
        return found

    def _median_lengths(
        self, indices: range, distances: Distances, settings: EstimatorSettings
    ) -> list[NDArray[np.float64]]:
        sizes = settings.min_size, settings.size_steps, settings.drop_largest_size
        key = indices.start, *sizes, settings.draws, settings.large_draws
        known = self._medians.get(key)
        if not known or known[0].shape[1] < settings.reruns:
            seeds = self.seeds[indices.start : indices.stop]
            known = self._medians[key] = phd.median_lengths(distances, settings, seeds)
        return [medians[:, : settings.reruns] for medians in known]


def _add_neighbour_estimates(
    results: Sequence[Estimate], near: neighbours.Neighbours, settings: EstimatorSettings
) -> None:
    names = [name for name in ESTIMATOR_NAMES if name != "phd"]
    estimates = {name: getattr(neighbours, name)(near, settings) for name in names}
    rows = torch.stack([near.kept.sum(dim=1), *estimates.values()], dim=1).tolist()
    for result, (kept, *values) in zip(results, rows, strict=True):
        with _recording(result, ", ".join(ESTIMATOR_NAMES[name] for name in estimates)):
            if not kept:
                raise UndefinedError(f"fewer than {settings.neighbours + 1} distinct points")
            result.n_merged = result.n_points - int(kept)
            for name, value in zip(estimates, values, strict=True):
                with _recording(result, ESTIMATOR_NAMES[name]):
                    if not 0 < value < _TIES:
                        raise UndefinedError("neighbour distances are tied or zero")
                    setattr(result, name, value)


def _finished(result: Estimate, spectrum: Callable[[], Spectrum] | None) -> Estimate:
    if spectrum:
        with _recording(result, "spectrum"):
            result.spectrum = spectrum()
    return result


@contextmanager
def _recording(result: Estimate, subject: str) -> Iterator[None]:
    """Turn an undefined estimate into a reason, and go on with the others."""
    try:
        yield
    except UndefinedError as error:
        result.reason = "; ".join(filter(None, [result.reason, f"{subject}: {error}"]))
