"""From texts to the states that SAEs read, and on to their features."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from textdim.errors import TextdimError
from textdim.memory import map_shrinking
from textdim.models.loading import LoadedModel
from textdim.models.residual import blocks_of, residual_states
from textdim.models.tokens import (
    MAX_CHARACTERS,
    Tokens,
    get_batch_budget,
    length_sorted_batches,
    pad_batch,
    tokenize,
)
from textdim.sae.store import About

_WINDOW = 1024
_CACHED_FEATURES = 1024
_MASSIVE_NORM_RATIO = 10


@dataclass(frozen=True)
class States:
    row: int
    start: int
    """The position of the first state in the model's input."""
    skipped: int
    """How many of the text's own tokens come before it."""
    by_block: dict[int, Tensor]
    """(tokens, width), in float32."""


@dataclass(frozen=True)
class Reader:
    sae: Any
    about: About

    def inputs(self, states: States) -> Tensor:
        own = states.by_block[self.about.block][: self.about.context - states.start]
        return own - own.mean(dim=1, keepdim=True) if self.about.centred else own

    def features(self, states: States, indices: list[int]) -> Tensor:
        """(tokens, indices)."""
        return self._encode(self.inputs(states), indices)

    def totals(self, states: States) -> tuple[NDArray[np.float64], int]:
        """Each feature's sum, and the number of tokens in it."""
        inputs, width = self.inputs(states), self.sae.cfg.d_sae
        # A few features at a time stay in a CPU's cache.
        step = _CACHED_FEATURES if inputs.is_cpu and self._is_jump_relu else width
        parts = (slice(first, first + step) for first in range(0, width, step))
        sums = torch.cat([self._encode(inputs, part).sum(dim=0) for part in parts])
        return sums.double().cpu().numpy(), len(inputs)

    @property
    def _is_jump_relu(self) -> bool:
        return bool(self.sae.cfg.architecture() == "jumprelu")

    def _encode(self, inputs: Tensor, chosen: slice | list[int]) -> Tensor:
        """JumpReLU features do not depend on each other, so only the chosen ones are computed."""
        sae = self.sae
        if not self._is_jump_relu:
            return cast(Tensor, sae.encode(inputs)[:, chosen])
        values = torch.addmm(sae.b_enc[chosen], sae.process_sae_in(inputs), sae.W_enc[:, chosen])
        active = values.clone().gt_(sae.threshold[chosen])
        return values.relu_().mul_(active)


def text_states(
    model: LoadedModel,
    texts: Sequence[str | None],
    blocks: Collection[int],
    context: int,
    batch_tokens: int | None = None,
) -> Iterator[States]:
    """Without special tokens or the first position, whose state is huge. Empty texts give none."""
    device, limit = model.network.device, min(context, model.max_tokens)

    def states_of(batch: list[tuple[int, Tokens]]) -> list[States]:
        inputs = pad_batch(model, [tokens.ids for _, tokens in batch])
        states, found = residual_states(model, *inputs, blocks), []
        for place, (row, tokens) in enumerate(batch):
            own = slice(max(tokens.content.start, 1), tokens.content.stop)
            by_block = {n: state[place, own].to(device).float() for n, state in states.items()}
            found.append(States(row, own.start, own.start - tokens.content.start, by_block))
        return found

    def batches() -> Iterator[list[tuple[int, Tokens]]]:
        budget = get_batch_budget(model, batch_tokens)
        for first in range(0, len(texts), _WINDOW):
            window = [(text or "")[:MAX_CHARACTERS] for text in texts[first : first + _WINDOW]]
            tokenized = enumerate(tokenize(model, window, limit), first)
            usable = [(row, t) for row, t in tokenized if t.n_tokens and t.content.stop > 1]
            for batch in length_sorted_batches([len(tokens.ids) for _, tokens in usable], budget):
                yield [usable[index] for index in batch]

    return map_shrinking(states_of, batches())


def read(
    model: LoadedModel,
    readers: Mapping[str, Reader],
    texts: Sequence[str | None],
    batch_tokens: int | None = None,
) -> Iterator[States]:
    """One forward pass serves all the SAEs."""
    depth, width = len(blocks_of(model)), model.text_config.hidden_size
    for name, reader in readers.items():
        if reader.about.block >= depth or reader.sae.cfg.d_in != width:
            raise TextdimError(
                f"The SAE {name} does not fit {model.settings.id}: it reads {reader.sae.cfg.d_in} "
                f"values after block {reader.about.block}, and the model has {width} values and "
                f"blocks 0 to {depth - 1}."
            )
    abouts = [reader.about for reader in readers.values()]
    blocks, context = {about.block for about in abouts}, max(about.context for about in abouts)
    return text_states(model, texts, blocks, context, batch_tokens)


def without_massive(states: Tensor) -> Tensor:
    """One token with a massive activation would be most of the variance, and every maximum."""
    norms = states.norm(dim=1)
    return states[~(norms > _MASSIVE_NORM_RATIO * norms.median())]
