"""PHD's seeded subsamples. They are drawn here for every device, so all devices agree."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True)
def _mix(state: np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of the SplitMix64 generator that starts at `state`."""
    value = state + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@njit(cache=True, nogil=True)
def subsamples(
    seed: int, count: int, sizes: NDArray[np.int64], draws: NDArray[np.int64], width: int
) -> NDArray[np.bool_]:
    """Masks of `width` columns: `draws[i]` of `sizes[i]` points each, by Floyd's sampling."""
    members = np.zeros((draws.sum(), width), np.bool_)
    row = 0
    for index, size in enumerate(sizes):
        family = _mix(_mix(np.uint64(seed), count), size)
        for draw in range(draws[index]):
            stream = _mix(family, draw)
            chosen = members[row]
            for last in range(count - size, count):
                pick = (_mix(stream, last) >> np.uint64(32)) * np.uint64(last + 1) >> np.uint64(32)
                chosen[last] = chosen[pick]
                chosen[pick] = True
            row += 1
    return members
