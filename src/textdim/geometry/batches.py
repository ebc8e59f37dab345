"""Gather clouds of like size into batches, and spread the work over the device and the cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from textdim.geometry import kernels
from textdim.geometry.distances import rounded_up
from textdim.memory import map_shrinking

type Start[Item, Result] = Callable[[list[Item]], list[Callable[[], Result]]]
"""Does a batch's work on its device, and returns what is left for a core, per item."""

_BATCHES_PER_ROUND = 8
# Tiny clouds still have their subsamples, rows and reasons.
_LEAST_VALUES = 1 << 15


def map_batches[Item, Result](
    start: Start[Item, Result], items: Iterable[Item], cloud_of: Callable[[Item], Tensor]
) -> Iterator[Result]:
    """A result per item, in order, holding only a few batches at a time.

    On a CPU, items are drawn between rounds, so a forward pass that yields them has every core. On
    a GPU, the cores finish one round while the next is drawn.
    """
    threads, start = torch.get_num_threads(), torch.inference_mode()(start)
    with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        earlier: Iterable[Result] = ()
        for drawn in _rounds(items, cloud_of, threads):
            clouds = list(map(cloud_of, drawn))
            on_a_gpu = any(kernels.backend_for(cloud.device).asynchronous for cloud in clouds)
            batches = list(_similar(clouds, 1 if on_a_gpu else threads))
            work = [[drawn[index] for index in batch] for batch in batches]
            places = np.argsort(list(chain.from_iterable(batches)))
            if on_a_gpu:
                futures = list(map(pool.submit, map_shrinking(start, work)))
                yield from earlier
                earlier = map(Future.result, [futures[place] for place in places])
                continue
            spread = pool.map if threads > 1 and len(work) > 1 else map
            try:
                done = list(chain.from_iterable(spread(partial(_whole, start), work)))
            finally:
                torch.set_num_threads(threads)  # The workers' setting leaks into some libraries.
            yield from chain(earlier, (done[place] for place in places))
        yield from earlier


def _whole[Item, Result](start: Start[Item, Result], batch: list[Item]) -> list[Result]:
    return [finish() for finish in start(batch)]


def _values(cloud: Tensor) -> int:
    rows = rounded_up(len(cloud), kernels.backend_for(cloud.device).tile)
    return max(rows * (rows + cloud.shape[1]), _LEAST_VALUES)


def _rounds[Item](
    items: Iterable[Item], cloud_of: Callable[[Item], Tensor], threads: int
) -> Iterator[list[Item]]:
    drawn, filled = [], 0.0
    for item in items:
        drawn.append(item)
        backend = kernels.backend_for(cloud_of(item).device)
        workers = 1 if backend.asynchronous else threads
        filled += min(_values(cloud_of(item)) / backend.batch_values, 1) / workers
        if filled >= _BATCHES_PER_ROUND:
            yield drawn
            drawn, filled = [], 0
    if drawn:
        yield drawn


def _similar(clouds: list[Tensor], workers: int) -> Iterator[list[int]]:
    """Indices of clouds that pad to one shape, largest first, and some for every worker."""
    groups: dict[object, list[int]] = {}
    for index in sorted(range(len(clouds)), key=lambda index: -len(clouds[index])):
        cloud = clouds[index]
        rows = rounded_up(len(cloud), kernels.backend_for(cloud.device).tile)
        groups.setdefault((rows, cloud.shape[1], cloud.dtype, cloud.device), []).append(index)
    for group in groups.values():
        first = clouds[group[0]]
        fitting = kernels.backend_for(first.device).batch_values // _values(first)
        size = max(min(fitting, len(clouds) // workers), 1)
        yield from (group[start : start + size] for start in range(0, len(group), size))
