"""The CPU kernel for the lengths of minimum spanning trees."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from textdim.geometry.kernels.lanes import LANES, equal, first_bit, lower

# Non-negative floats sort like their bit patterns, and integer minima vectorise. A point that is
# outside the subsample or already in the tree holds -1: a signed minimum never overwrites it, and
# an unsigned minimum never picks it.
_CLOSED = -1
_UNREACHED = np.iinfo(np.int32).max
# Several trees grow in turns, so that the processor overlaps one's wait with another's work.
_TOGETHER = 3


@njit(cache=True, nogil=True)
def tree_lengths(
    padded: NDArray[np.float32],
    members: NDArray[np.bool_],
    owners: NDArray[np.int64],
    draws: NDArray[np.int64],
) -> NDArray[np.float64]:
    sizes = np.array([np.count_nonzero(mask) for mask in members])[draws]
    lengths = np.zeros(len(owners))
    reach = np.empty((_TOGETHER, padded.shape[2]), np.int32)
    edges = np.empty((_TOGETHER, padded.shape[1]), np.uint32)
    first = 0
    while first < len(owners):
        trees, owner, size = 0, owners[first], sizes[first]
        for tree in range(first, min(first + _TOGETHER, len(owners))):
            if owners[tree] != owner or sizes[tree] != size:
                break
            mask = members[draws[tree]]
            for point in range(len(mask)):
                reach[trees, point] = _UNREACHED if mask[point] else _CLOSED
            trees += 1
        _grow(padded[owner].view(np.int32), reach[:trees], size, edges)
        for tree in range(trees):
            lengths[first + tree] = _sum_of_roots(edges[tree, : size - 1].view(np.float32))
        first += trees
    return lengths


@njit(cache=True, nogil=True)
def _grow(
    bits: NDArray[np.int32], reach: NDArray[np.int32], size: int, edges: NDArray[np.uint32]
) -> None:
    """Prim's algorithm over whole matrix rows, for each row of `reach`."""
    trees, width = reach.shape
    newest = np.array([row.argmax() for row in reach])
    for step in range(size - 1):
        for tree in range(trees):
            reach[tree, np.uint64(newest[tree])] = _CLOSED
        for tree in range(trees):
            own, row = tree * width, newest[tree] * width
            # The shortest edge in the upper bits, and where its lanes start in the lower.
            best = np.int64(np.iinfo(np.int64).max)
            for start in range(0, width, LANES):
                best = min(
                    best, np.int64(lower(reach, own + start, bits, row + start)) << 31 | start
                )
            edges[tree, step], at = best >> 31, best & _UNREACHED
            newest[tree] = at + first_bit(equal(reach, own + at, best >> 31))


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _sum_of_roots(squared: NDArray[np.float32]) -> float:
    total = 0.0
    for index in range(len(squared)):
        total += np.sqrt(squared[index])
    return total
