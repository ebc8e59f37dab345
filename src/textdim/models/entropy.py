"""Entropy and cross-entropy from hidden states, a slice of logits at a time."""

from copy import copy
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from textdim.errors import TextdimError
from textdim.models.loading import LoadedModel
from textdim.products import fast_products

_CPU_SLICE_TOKENS = 256
_GPU_SLICE_TOKENS = 1024
_CACHED_LOGITS = 1 << 17


def token_entropies(
    model: LoadedModel, body_output: Any, states: Tensor, targets: Tensor
) -> Tensor:
    """(tokens, 2): the loss on each target, and the entropy of its prediction, in nats."""
    parts, size = [], _CPU_SLICE_TOKENS if states.is_cpu else _GPU_SLICE_TOKENS
    for some_states, some_targets in zip(states.split(size), targets.split(size), strict=True):
        logits = _logits(model, body_output, some_states)
        rows = max(_CACHED_LOGITS // logits.shape[1], 1) if logits.is_cpu else len(logits)
        for block, wanted in zip(logits.split(rows), some_targets.split(rows), strict=True):
            log_p = block.log_softmax(dim=1, dtype=torch.float32)
            loss = log_p.gather(1, wanted[:, None].to(log_p.device))[:, 0]
            parts.append(-torch.stack([loss, log_p.exp().mul_(log_p).sum(dim=1)], dim=1))
    return torch.cat(parts)


def _logits(model: LoadedModel, body_output: Any, states: Tensor) -> Tensor:
    """Run the model's own head on given states, by having its body hand them back.

    Architectures cap or scale their logits in different ways, and calling `lm_head` misses that.
    """
    replayed = copy(body_output)
    replayed["last_hidden_state"] = states[None]
    placeholder = torch.zeros((1, len(states)), dtype=torch.long, device=states.device)
    calls = []

    def replay(*_: Any, **__: Any) -> Any:
        calls.append(True)
        return replayed

    message = (
        f"The head of {model.description} cannot be run on its last hidden state. "
        "Set `entropy: false`."
    )
    try:
        with (
            patch.object(model.body, "forward", replay),
            fast_products(states.device, states.dtype),
        ):
            logits: Tensor = model.network(input_ids=placeholder, use_cache=False).logits[0]
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:
        raise TextdimError(f"{message} ({error})") from error
    if not calls:
        raise TextdimError(message)
    return logits
