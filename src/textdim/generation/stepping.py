"""Run a causal model on a batch of sequences that grow by one token per step."""

from inspect import signature
from typing import Any

import torch
from torch import Tensor

from textdim.generation.cache import in_place_cache
from textdim.models.loading import LoadedModel


def allows_left_padding(model: LoadedModel) -> bool:
    """Without `position_ids`, padding shifts a model's positions or enters its recurrent state."""
    return (
        "position_ids" in signature(model.network.forward).parameters
        and _find_cache_parameter(model.network) is not None
    )


def _find_cache_parameter(network: Any) -> str | None:
    """Return the forward parameter that takes a DynamicCache, if there is one."""
    if not getattr(network, "_supports_default_dynamic_cache", lambda: True)():
        return None
    # A model with its own code may know only the second name, and would ignore the first.
    parameters = signature(network.forward).parameters
    return next((name for name in ("cache", "past_key_values") if name in parameters), None)


class TokenStepper:
    """The sequences and their cache. A model without a cache recomputes the whole sequences.

    The prompts must have equal lengths unless `allows_left_padding(model)`.
    """

    def __init__(self, model: LoadedModel, prompts: list[list[int]], new_token_count: int) -> None:
        self._network, device = model.network, model.network.device
        self._length = width = max(map(len, prompts))
        padded = [[0] * (width - len(prompt)) + prompt for prompt in prompts]
        self._input_ids = torch.tensor(padded, device=device)
        padding_lengths = torch.tensor([[width - len(row)] for row in prompts], device=device)
        self._positions = torch.arange(width + new_token_count, device=device) - padding_lengths
        self._passes_positions = allows_left_padding(model)
        self._first_position = model.first_position
        self._cache_option: dict[str, Any] = {}
        if name := _find_cache_parameter(model.network):
            self._cache_option[name] = in_place_cache(model.network.config, width + new_token_count)

    def compute_logits(self) -> Tensor:
        """Return the (rows, vocabulary) logits of the next token."""
        options = dict(self._cache_option)
        if self._passes_positions:
            positions = self._positions[:, : self._length]
            new_positions = positions[:, -self._input_ids.shape[1] :].clamp(min=0)
            options["attention_mask"] = (positions >= 0).long()
            options["position_ids"] = new_positions + self._first_position
        logits: Tensor = self._network(
            input_ids=self._input_ids,
            use_cache=bool(self._cache_option),
            logits_to_keep=1,
            **options,
        ).logits
        return logits[:, -1]

    def append_tokens(self, token_ids: Tensor) -> None:
        new_ids = token_ids[:, None].to(self._input_ids.device)
        self._input_ids = (
            new_ids if self._cache_option else torch.cat([self._input_ids, new_ids], 1)
        )
        self._length += 1

    def keep_rows(self, row_indices: list[int]) -> None:
        indices = torch.tensor(row_indices, device=self._input_ids.device)
        self._input_ids, self._positions = self._input_ids[indices], self._positions[indices]
        for cache in self._cache_option.values():
            cache.reorder_cache(indices)
