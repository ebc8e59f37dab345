"""Train a BatchTopK SAE with sae-lens, for a model that has no published one."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
lazy from sae_lens import BatchTopKTrainingSAE, BatchTopKTrainingSAEConfig
lazy from sae_lens.config import SAETrainerConfig
lazy from sae_lens.training.sae_trainer import SAETrainer

from textdim.errors import TextdimError
from textdim.models.loading import LoadedModel
from textdim.sae.reading import text_states, without_massive
from textdim.sae.store import DEFAULT_CONTEXT

_BATCH = 512
_LEARNING_RATE = 2e-3


def training_states(
    model: LoadedModel, texts: Sequence[str], block: int, tokens: int, batch_tokens: int | None
) -> Tensor:
    """(tokens, width) states of the first texts, held in main memory."""
    parts, count = [], 0
    for first in range(0, len(texts), 64):
        some = texts[first : first + 64]
        for states in text_states(model, some, [block], DEFAULT_CONTEXT, batch_tokens):
            parts.append(without_massive(states.by_block[block]).cpu())
            count += len(parts[-1])
        if count >= tokens:
            break
    if min(count, tokens) < _BATCH:
        raise TextdimError(f"{min(count, tokens)} tokens are too few to train an SAE on.")
    return torch.cat(parts)[:tokens]


def train(
    states: Tensor, width: int, active: int, steps: int, seed: int, device: torch.device
) -> Any:
    def batches() -> Iterator[Tensor]:
        while True:
            for rows in torch.randperm(len(states)).split(_BATCH)[: len(states) // _BATCH]:
                yield states[rows].to(device)

    torch.manual_seed(seed)
    sae = BatchTopKTrainingSAE(
        BatchTopKTrainingSAEConfig(
            d_in=states.shape[1],
            d_sae=width,
            k=active,
            normalize_activations="expected_average_only_in",
            topk_threshold_lr=min(1, max(0.01, 20 / steps)),  # It must settle in a short run too.
            device=str(device),
        )
    )
    # The trainer scales its inputs to this norm. Starting at their mean saves learning it.
    scale = states.shape[1] ** 0.5 / states.norm(dim=1).mean()
    sae.b_dec.data = (scale * states.mean(dim=0)).to(device)
    settings = SAETrainerConfig(
        total_training_samples=steps * _BATCH,
        train_batch_size_samples=_BATCH,
        lr=_LEARNING_RATE,
        lr_end=_LEARNING_RATE / 10,
        lr_decay_steps=steps // 5,
        n_batches_for_norm_estimate=8,
        device=str(device),
    )
    return SAETrainer(settings, sae, batches()).fit()
