"""A key-value cache that is written in place. The stock one is copied whole at every token."""

from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer


class _InPlaceLayer(DynamicLayer):
    def __init__(self, capacity: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.capacity = capacity
        self.buffers: list[Tensor] = []

    def update(
        self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        start, new = self.get_seq_length(), (key_states, value_states)
        if not self.buffers:
            self.lazy_initialization(*new)
            self.buffers = [s.new_empty(*s.shape[:2], self.capacity, s.shape[3]) for s in new]
        stop = start + key_states.shape[2]
        for buffer, states in zip(self.buffers, new, strict=True):
            buffer[:, :, start:stop] = states
        return self._expose(stop)

    def reorder_cache(self, beam_idx: Tensor) -> None:
        """Keep these rows, copying only those that move."""
        length, beam_idx = self.get_seq_length(), beam_idx.to(self.buffers[0].device)
        moved = (beam_idx != torch.arange(len(beam_idx), device=beam_idx.device)).nonzero()[:, 0]
        for buffer in self.buffers:
            buffer[moved, :, :length] = buffer[beam_idx[moved], :, :length]
        self.buffers = [buffer[: len(beam_idx)] for buffer in self.buffers]
        self._expose(length)

    def _expose(self, length: int) -> tuple[Tensor, Tensor]:
        keys, values = (buffer[:, :, :length] for buffer in self.buffers)
        self.keys, self.values = keys, values
        return keys, values


def in_place_cache(config: Any, capacity: int) -> DynamicCache:
    """A sliding window is left to the attention mask. Other kinds of layer keep their own cache."""
    cache = DynamicCache(config=config)
    cache.layers = [
        _InPlaceLayer(capacity)
        if type(layer) in (DynamicLayer, DynamicSlidingWindowLayer)
        else layer
        for layer in cache.layers
    ]
    return cache


def rows_to_keep(finished: list[bool]) -> list[int]:
    """The unfinished rows, with the last ones filling the gaps so that few have to move."""
    left = [row for row, done in enumerate(finished) if not done]
    spare = [row for row in left if row >= len(left)]
    return [spare.pop() if finished[row] else row for row in range(len(left))]
