"""Persistent-homology dimension (Schweinhart 2021), estimated as in Tulchinskii et al. 2023."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

from textdim.geometry.distances import Distances, UndefinedError
from textdim.geometry.settings import EstimatorSettings
from textdim.geometry.subsamples import subsamples


def subsample_sizes(count: int, settings: EstimatorSettings) -> range:
    if count < settings.min_points:
        return range(0)
    step = max((count - settings.min_size) // settings.size_steps, 1)
    sizes = range(settings.min_size, count, step)
    return sizes[:-1] if settings.drop_largest_size else sizes


def median_lengths(
    distances: Distances, settings: EstimatorSettings, seeds: Sequence[int]
) -> list[NDArray[np.float64]]:
    """Per cloud, the (sizes, reruns) median tree lengths. All the trees grow in one call.

    A rerun's subsamples do not depend on how many reruns follow it.
    """
    padded = distances.padded
    keys = list(zip(seeds, distances.counts.tolist(), strict=True))
    sizes_of, draws_of, rows_of, total = {}, {}, {}, 0
    for seed, count in dict.fromkeys(keys):
        sizes = sizes_of[count] = np.array(subsample_sizes(count, settings), dtype=np.int64)
        draws = draws_of[count] = np.where(2 * sizes < count, settings.draws, settings.large_draws)
        rows_of[seed, count] = slice(total, total := total + settings.reruns * draws.sum())
    if not total:
        return [np.empty((0, settings.reruns))] * len(keys)
    members = torch.empty((total, padded.shape[2]), dtype=torch.bool, pin_memory=padded.is_cuda)
    masks = members.numpy()

    def draw(key: tuple[int, int]) -> None:
        seed, count = key
        draws = settings.reruns * draws_of[count]
        masks[rows_of[key]] = subsamples(seed, count, sizes_of[count], draws, masks.shape[1])

    # One core takes longer to draw a cloud's subsamples than a GPU does to grow their trees.
    list((_drawing_threads().map if distances.backend.asynchronous else map)(draw, rows_of))
    rows = [np.arange(rows_of[key].start, rows_of[key].stop) for key in keys]
    trees = list(map(len, rows))
    indices = np.arange(len(keys)).repeat(trees), np.concatenate(rows)
    work = members, *map(torch.from_numpy, indices)
    lengths = distances.backend.tree_lengths(padded, *(part.to(padded.device) for part in work))
    return [
        _medians(own.numpy(), draws_of[count], settings.reruns)
        for own, (_, count) in zip(lengths.cpu().split(trees), keys, strict=True)
    ]


@cache
def _drawing_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(torch.get_num_threads())


def _medians(
    lengths: NDArray[np.float64], draws: NDArray[np.int64], reruns: int
) -> NDArray[np.float64]:
    medians, start = np.empty((len(draws), reruns)), 0
    for index, count in enumerate(draws.tolist()):
        ordered = np.sort(lengths[start : (start := start + reruns * count)].reshape(reruns, count))
        medians[index] = ordered[:, (count - 1) // 2] + ordered[:, count // 2]
    return medians / 2


def dimension(
    medians: NDArray[np.float64], count: int, settings: EstimatorSettings
) -> tuple[float, float | None]:
    """PHD from the slope of log length on log size, and its standard error by the delta method."""
    if count < settings.min_points:
        raise UndefinedError(f"fewer than {settings.min_points} points")
    if not medians.all():
        raise UndefinedError("nearly all points coincide")
    log_sizes = np.log(subsample_sizes(count, settings))
    log_sizes -= log_sizes.mean()
    slopes = log_sizes @ np.log(medians) / (log_sizes @ log_sizes)
    slope = float(slopes.mean())
    if slope >= 1:
        raise UndefinedError("tree length grows with a slope of 1 or more")
    phd = 1 / (1 - slope)
    if len(slopes) == 1:
        return phd, None
    standard_error = phd**2 * float(slopes.std(ddof=1)) / math.sqrt(len(slopes))
    limit = settings.max_relative_error
    if limit is not None and standard_error > limit * phd:
        raise UndefinedError(f"standard error is over {100 * limit:g}% of the estimate")
    return phd, standard_error
