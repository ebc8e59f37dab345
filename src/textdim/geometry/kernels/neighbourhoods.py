"""CPU kernels on nearest neighbours: finding them, and TLE's sum over their pairs."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from textdim.geometry.kernels.lanes import LANES, below, count_bits, equal, first_bit, lower

_FAR = np.iinfo(np.int32).max - 1
# Reassociation lets products vectorise. Infinities and NaNs keep their meaning.
_REORDER = {"reassoc", "contract", "arcp", "nsz"}


@njit(cache=True, nogil=True)
def nearest(padded: NDArray[np.float32], kept: NDArray[np.bool_], k: int) -> NDArray[np.int64]:
    columns = np.zeros((*kept.shape, k), np.int64)
    for cloud in range(len(padded)):
        _nearest(padded[cloud].view(np.int32), np.flatnonzero(kept[cloud]), columns[cloud])
    return columns


@njit(cache=True, nogil=True)
def _nearest(bits: NDArray[np.int32], kept: NDArray[np.int64], columns: NDArray[np.int64]) -> None:
    width, k = bits.shape[1], columns.shape[1]
    floor = np.full(width, _FAR, np.int32)
    floor[kept] = 0
    row, lanes = np.empty(width, np.int32), np.empty(LANES, np.int32)
    candidates, values = np.empty(width, np.int64), np.empty(width, np.int32)
    one = np.uint64(1)
    for point in kept:
        for column in range(width):
            row[column] = max(bits[point, column], floor[column])
        lanes[:] = _FAR
        for start in range(0, width, LANES):
            lower(lanes, 0, row, start)
        # The k-th smallest of the lanes' minima bounds the k-th distance, and few more lie below.
        bound = 0 if k <= LANES else _FAR
        for value in lanes:
            bound = max(bound, value * (count_bits(below(lanes, 0, value)) < k))
        values[:LANES], found = _FAR + 1, 0
        for start in range(0, width, LANES):
            close = below(row, start, bound + 1)
            while close:
                column = start + first_bit(close)
                candidates[found], values[found] = column, row[column]
                found += 1
                close &= close - one
        if found > LANES:
            columns[point] = candidates[np.argsort(values[:found], kind="mergesort")[:k]]
            continue
        # Ranking by counting has no branch to mispredict, unlike a sort.
        for index in range(found):
            tied_earlier = equal(values, 0, values[index]) & (one << np.uint64(index)) - one
            lanes[count_bits(below(values, 0, values[index]) | tied_earlier)] = candidates[index]
        for rank in range(k):
            columns[point, rank] = lanes[rank]


@njit(cache=True, nogil=True, error_model="numpy", fastmath=_REORDER, inline="always")
def _scaled_distance(first: np.float32, second: np.float32, between: np.float32) -> np.float32:
    """Amsaleg et al.'s s or t from squared lengths, where the neighbourhood has radius 1.

    This is their root with the numerator rationalised, which also holds on the boundary.
    """
    linear = first + between - second
    root = np.sqrt(linear * linear + np.float32(4) * between * (np.float32(1) - first))
    outward = linear >= 0
    numerator = np.float32(2) * between if outward else root - linear
    denominator = root + linear if outward else np.float32(2) * (np.float32(1) - first)
    return np.float32(numerator / denominator)


@njit(cache=True, nogil=True)
def tight_local_dimensions(
    padded: NDArray[np.float32],
    kept: NDArray[np.bool_],
    columns: NDArray[np.int64],
    epsilons: NDArray[np.float64],
) -> NDArray[np.float64]:
    dimensions = np.empty(kept.shape)
    for cloud, epsilon in enumerate(epsilons):
        points = np.flatnonzero(kept[cloud])
        dimensions[cloud] = _tight(padded[cloud], points, columns[cloud], epsilon)
    return dimensions


@njit(cache=True, nogil=True, error_model="numpy", fastmath=_REORDER)
def _tight(
    padded: NDArray[np.float32], kept: NDArray[np.int64], columns: NDArray[np.int64], epsilon: float
) -> NDArray[np.float64]:
    """Measurements shorter than `epsilon` are dropped."""
    k = columns.shape[1]
    pairs = k * k
    radial = np.empty(k, np.float32)
    first, second = np.empty(pairs, np.float32), np.empty(pairs, np.float32)
    between = np.empty(pairs, np.float32)
    terms = np.empty(pairs, np.float32)
    dimensions = np.zeros(len(padded))
    for point in kept:
        near = columns[point].view(np.uint64)
        squared_radius = padded[point, near[k - 1]]
        shortest = np.float32(epsilon / np.sqrt(squared_radius))
        scale = np.float32(1) / squared_radius
        measurements, radial_product = 0, 1.0
        for i in range(k):
            radial[i] = min(padded[point, near[i]] * scale, np.float32(1))
            if np.sqrt(radial[i]) >= shortest:
                measurements += 1
                radial_product *= radial[i]
        for i in range(k):
            for j in range(k):
                slot = np.uint64(i * k + j)
                first[slot], second[slot] = radial[i], radial[j]
                between[slot] = padded[near[i], near[j]] * scale
        for pair in range(pairs):
            mirrored = np.float32(2) * (first[pair] + second[pair]) - between[pair]
            s = _scaled_distance(first[pair], second[pair], between[pair])
            t = _scaled_distance(first[pair], second[pair], mirrored)
            # A point paired with itself is infinitely far in the matrix, so it fails this too.
            usable = (s >= shortest) & (t >= shortest)
            terms[pair] = s * t if usable else np.float32(1)
            measurements += 1 if usable else 0
        pair_sum = _sum_of_logs(terms)
        total = pair_sum + np.log(radial_product)
        dimensions[point] = -2 * measurements / total if pair_sum < -1e-4 else 0.0
    return dimensions


@njit(cache=True, nogil=True, fastmath=_REORDER)
def _sum_of_logs(terms: NDArray[np.float32]) -> float:
    """One logarithm per 512 terms: add their exponents and multiply their mantissas."""
    total = 0.0
    for start in range(0, len(terms), 512):
        chunk = terms[start : start + 512].view(np.int32)
        exponents, mantissas = 0, 1.0
        for index in range(len(chunk)):
            exponents += (chunk[index] >> 23) - 127
            mantissas *= 1.0 + (chunk[index] & 0x7FFFFF) / 0x800000
        total += exponents * np.log(2.0) + np.log(mantissas)
    return total
