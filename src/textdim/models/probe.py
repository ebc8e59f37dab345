"""Find out how a model behaves by running it on a few random tokens.

Configs do not say reliably whether attention is causal or padding is masked. Both are tested on
rows of one batch, whose rounding errors are equal, so the tests also work in bfloat16.
"""

import random
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import torch
import transformers
from torch import Tensor

from textdim.errors import TextdimError
from textdim.models.architecture import (
    call_body,
    depends_on_input_length,
    find_blocks,
    get_text_config,
    get_text_module,
    has_language_model_head,
)
from textdim.models.settings import ModelSettings

_PREFIX_LENGTH = 7
_SUFFIX_LENGTH = 6
# Relative differences below these count as rounding errors.
_FLOAT32_TOLERANCE = 1e-3
_HALF_PRECISION_TOLERANCE = 0.1


@dataclass(frozen=True)
class ModelBehavior:
    body_name: str
    """The name of the outermost module that maps token ids to `last_hidden_state`."""
    embedding_count: int
    """The number of token ids that the model accepts."""
    is_causal: bool
    """Whether no token's state depends on later tokens."""
    allows_padding: bool
    """Whether a text has the same states in a right-padded batch as alone."""
    has_inner_layers: bool
    """Whether `hidden_states` has one vector per token for the embeddings and for each block."""
    has_residual_stream: bool
    """Whether hooks on the blocks see one vector per token."""
    blocks_match_layers: bool
    """Whether the blocks' outputs are the inner `hidden_states`, so a pass can stop early."""


# A caller may pass the same loaded model to `measure` once per text.
_BEHAVIORS: WeakKeyDictionary[Any, dict[tuple[Any, ...], ModelBehavior]] = WeakKeyDictionary()


@torch.no_grad()
def probe_model(network: Any, tokenizer: Any, settings: ModelSettings) -> ModelBehavior:
    """Return the behavior of `network`, or raise an error that names its architecture."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # Its warnings would be about the probe's input.
    try:
        behaviors = _BEHAVIORS.setdefault(network, {})
        key = repr(network.config.to_dict()), network.dtype, settings.max_tokens
        if key not in behaviors:
            behaviors[key] = _probe_model(network, tokenizer, settings.max_tokens)
        return behaviors[key]
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # Each architecture fails on text-only input in its own way.
        advice = "Only text models that give one hidden state per token are supported."
        if _uses_reduced_precision(network):
            advice += " Some architectures also require `dtype: float32`."
        raise TextdimError(
            f"{settings.id} (architecture {network.config.model_type}) failed a test pass on token "
            f"ids with {type(error).__name__}: {str(error).rstrip('.')}. {advice}"
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def _probe_model(network: Any, tokenizer: Any, max_tokens: int) -> ModelBehavior:
    if "lsh" in getattr(network.config, "attn_layers", ()):
        raise ValueError("LSH attention gives random states")
    ids = _draw_probe_ids(network, tokenizer)
    body = _find_body(network, ids[:1])
    output, block_outputs = _record_block_outputs(body, ids)
    states = output.last_hidden_state.float()
    if states.shape[:-1] != ids.shape:
        raise ValueError(f"ids of shape {list(ids.shape)} gave states of {list(states.shape)}")
    tolerance = (
        _HALF_PRECISION_TOLERANCE if _uses_reduced_precision(network) else _FLOAT32_TOLERANCE
    )
    suffix_effect = (states[1] - states[0])[:_PREFIX_LENGTH].norm()
    prefix_effect = (states[2] - states[0])[_PREFIX_LENGTH:].norm()
    if not states.isfinite().all():
        raise ValueError(f"the states are not finite in {network.dtype}")
    is_causal = bool(suffix_effect <= tolerance * prefix_effect)
    config, layers = get_text_config(body), getattr(output, "hidden_states", None) or ()
    has_inner_layers = _are_token_states(layers, ids, config.num_hidden_layers)
    has_residual_stream = _are_token_states(block_outputs, ids, config.num_hidden_layers)
    allows_padding = not depends_on_input_length(config, max_tokens) and (
        is_causal or _is_padding_masked(body, ids[:2], suffix_effect, tolerance)
    )
    blocks_match_layers = (
        has_inner_layers
        and has_residual_stream
        and all(
            torch.equal(block_output.to(layer.device), layer)
            for block_output, layer in zip(block_outputs[:-1], layers[:-1], strict=True)
        )
    )
    return ModelBehavior(
        next(name for name, module in network.named_modules() if module is body),
        _count_embeddings(body),
        is_causal,
        allows_padding,
        has_inner_layers,
        has_residual_stream,
        blocks_match_layers,
    )


def _uses_reduced_precision(network: Any) -> bool:
    return torch.is_autocast_enabled(network.device.type) or any(
        parameter.dtype.itemsize < 4 for parameter in network.parameters()
    )


def _are_token_states(states: Sequence[Any], ids: Tensor, depth: int) -> bool:
    """Return whether there are `depth + 1` tensors of shape (rows, tokens, width).

    Longformer and BigBird append padding of their own, so more tokens are allowed.
    """
    return len(states) == depth + 1 and all(
        isinstance(state, Tensor)
        and state.ndim == 3
        and len(state) == len(ids)
        and state.shape[1] >= ids.shape[1]
        for state in states
    )


def _count_embeddings(module: Any) -> int:
    try:
        return int(get_text_module(module).get_input_embeddings().num_embeddings)
    except AttributeError, NotImplementedError:
        # CANINE has no vocabulary: it hashes Unicode code points.
        return int(getattr(get_text_config(module), "vocab_size", 0x110000))


def _draw_probe_ids(network: Any, tokenizer: Any) -> Tensor:
    """Return three rows: a sequence, the same with another suffix, and with another prefix."""
    generator, special_ids = random.Random(0), set(tokenizer.all_special_ids)
    id_count = min(tokenizer.vocab_size, _count_embeddings(network))
    drawn = [id_ for id_ in generator.choices(range(id_count), k=256) if id_ not in special_ids]
    length = _PREFIX_LENGTH + _SUFFIX_LENGTH
    ids = torch.tensor([drawn[:length]] * 3)
    replacements = torch.tensor(drawn[length : 2 * length])
    ids[1, _PREFIX_LENGTH:] = replacements[_PREFIX_LENGTH:]
    ids[2, :_PREFIX_LENGTH] = replacements[:_PREFIX_LENGTH]
    if tokenizer.bos_token_id in range(_count_embeddings(network)):
        ids[:, 0] = tokenizer.bos_token_id
    return ids.to(network.device)


def _find_body(network: Any, ids: Tensor) -> Any:
    """Return the last submodel that returns `last_hidden_state`, and no logits, for `ids`."""
    if network.config.is_encoder_decoder:
        return network.get_encoder()
    root = network if has_language_model_head(network) else network.base_model
    bodies = []

    def record_body(module: Any, _: Any, output: Any) -> None:
        if hasattr(output, "last_hidden_state") and not hasattr(output, "logits"):
            bodies.append(module)

    with ExitStack() as hooks:
        for module in root.modules():
            if isinstance(module, transformers.PreTrainedModel):
                hooks.enter_context(module.register_forward_hook(record_body))
        call_body(root, ids, torch.ones_like(ids))
    if not bodies:
        raise ValueError("no module returned last_hidden_state")
    return bodies[-1]


def _record_block_outputs(body: Any, ids: Tensor) -> tuple[Any, list[Any]]:
    """Return the body's output, and the first block's input followed by each block's output."""
    recorded = []

    def record_state(state: Any) -> None:
        state = state[0] if isinstance(state, tuple) and state else state
        recorded.append(state.clone() if isinstance(state, Tensor) else None)

    with ExitStack() as hooks:
        for index, block in enumerate(find_blocks(body) or ()):
            if index == 0:
                hooks.enter_context(
                    block.register_forward_pre_hook(lambda _, inputs: record_state(inputs))
                )
            hooks.enter_context(
                block.register_forward_hook(lambda _, __, output: record_state(output))
            )
        return call_body(body, ids, torch.ones_like(ids), output_hidden_states=True), recorded


def _is_padding_masked(body: Any, ids: Tensor, suffix_effect: Tensor, tolerance: float) -> bool:
    """Return whether a masked suffix changes the prefix's states by neither content nor length."""
    mask = torch.ones_like(ids)
    mask[:, _PREFIX_LENGTH:] = 0
    padded = call_body(body, ids, mask).last_hidden_state[:, :_PREFIX_LENGTH].float()
    prefix = ids[:1, :_PREFIX_LENGTH]
    alone = call_body(body, prefix, torch.ones_like(prefix)).last_hidden_state[0].float()
    return bool(
        (padded[1] - padded[0]).norm() <= _FLOAT32_TOLERANCE * suffix_effect
        and (padded[0] - alone).norm() <= tolerance * alone.norm()
    )
