"""The forward pass: texts in, clouds and entropies out."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from textdim.errors import TextdimError
from textdim.memory import map_shrinking
from textdim.models.embedded import Embedded
from textdim.models.entropy import token_entropies
from textdim.models.loading import LoadedModel
from textdim.models.residual import residual_states
from textdim.models.tokens import (
    MAX_CHARACTERS,
    Tokens,
    get_batch_budget,
    length_sorted_batches,
    pad_batch,
    tokenize_windows,
)
from textdim.models.whitespace import map_offset, normalize_whitespace

# Texts are sorted by length a few thousand at a time, so memory does not grow with the input.
_TEXTS_AT_ONCE = 4096

type _Input = tuple[Tokens, dict[int, int]]
"""A model input, and for each row that has it, the characters of that row's text that it covers."""


def layers_to_measure(model: LoadedModel, spread: int | None = None) -> list[int]:
    """The configured layer, or `spread` evenly spaced ones from the first block to the last."""
    last = _depth(model)
    if spread:
        return sorted({round(1 + step * (last - 1) / (spread - 1)) for step in range(spread)})
    layer = model.settings.layer
    if not -last - 1 <= layer <= last:
        raise TextdimError(f"{model.settings.id} has layers 0 to {last}, and no layer {layer}.")
    return [layer % (last + 1)]


def embed(
    model: LoadedModel,
    texts: Sequence[str | None],
    layers: Sequence[int],
    batch_tokens: int | None = None,
    matched_points: int | None = None,
) -> Iterator[Embedded]:
    """One result per text, window and layer, in the order of computation.

    With `matched_points`, a bidirectional model also gets a pass on that many first tokens.
    """
    settings = model.settings
    if not model.behavior.has_inner_layers and set(layers) != {_depth(model)}:
        raise TextdimError(
            f"The inner layers of {model.description} do not have one vector per token. "
            "Only its last layer can be measured: set `layer: -1`."
        )
    budget = get_batch_budget(model, batch_tokens)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        rows_of: dict[str, list[int]] = {}
        for row, text in enumerate(texts[start : start + _TEXTS_AT_ONCE], start):
            if text and len(text) > MAX_CHARACTERS:
                yield from _unseen(
                    model, [row], layers, None, f"over {MAX_CHARACTERS:,} characters"
                )
            else:
                normalized_text = normalize_whitespace(text or "", settings.whitespace)
                rows_of.setdefault(normalized_text, []).append(row)
        pending: list[_Input] = []
        cut = tokenize_windows(
            model.tokenizer,
            list(rows_of),
            model.max_tokens,
            settings.window,
            settings.add_special_tokens,
            model.prefix_ids,
        )
        for windows, (normalized_text, rows) in zip(cut, rows_of.items(), strict=True):
            if windows[0].n_tokens:
                end = windows[-1].end_offset
                character_counts = {
                    row: _count_characters(texts[row] or "", normalized_text, end) for row in rows
                }
                pending += [(tokens, character_counts) for tokens in windows]
            else:
                yield from _unseen(model, rows, layers, 0, "empty text")
        batches = length_sorted_batches([len(tokens.ids) for tokens, _ in pending], budget)
        yield from map_shrinking(
            partial(_embed_batch, model, layers, matched_points),
            ([pending[n] for n in rows] for rows in batches),
        )


def _count_characters(text: str, normalized_text: str, end_offset: int | None) -> int:
    return len(text) if end_offset is None else map_offset(normalized_text, end_offset, text)


def _depth(model: LoadedModel) -> int:
    return int(model.text_config.num_hidden_layers)


def _unseen(
    model: LoadedModel, rows: list[int], layers: Sequence[int], n_tokens: int | None, reason: str
) -> list[Embedded]:
    return [
        Embedded(row, layer, _depth(model), n_tokens, [], torch.empty(0, 1), reason=reason)
        for row in rows
        for layer in layers
    ]


@torch.inference_mode()
def _embed_batch(
    model: LoadedModel, layers: Sequence[int], matched_points: int | None, batch: list[_Input]
) -> list[Embedded]:
    inputs = [tokens for tokens, _ in batch]
    clouds, entropies = _compute_clouds(model, layers, inputs)
    prefixes = _embed_prefixes(model, layers, matched_points, inputs)
    unknown_token_id = model.tokenizer.unk_token_id
    return [
        Embedded(
            row,
            layer,
            _depth(model),
            tokens.n_tokens,
            tokens.ids[tokens.content],
            clouds[index][layer],
            *entropies[index],
            tokens.window,
            n_characters=character_count,
            unknown_token_id=unknown_token_id,
            prefix_points=prefixes.get(index, {}).get(layer),
        )
        for layer in layers
        for index, (tokens, character_counts) in enumerate(batch)
        for row, character_count in character_counts.items()
    ]


def _embed_prefixes(
    model: LoadedModel, layers: Sequence[int], token_count: int | None, inputs: list[Tokens]
) -> dict[int, dict[int, Tensor]]:
    """Embed the first `token_count` tokens of longer inputs alone, keyed by index and layer.

    A causal model needs no such pass, unless its states depend on the input's length.
    """
    if not token_count or (model.behavior.is_causal and model.behavior.allows_padding):
        return {}
    prefixes = {
        index: tokens.truncate(token_count)
        for index, tokens in enumerate(inputs)
        if tokens.content.stop - tokens.content.start > token_count
    }
    clouds = _compute_clouds(model, layers, list(prefixes.values()))[0] if prefixes else []
    return dict(zip(prefixes, clouds, strict=True))


def _compute_clouds(
    model: LoadedModel, layers: Sequence[int], inputs: list[Tokens]
) -> tuple[list[dict[int, Tensor]], list[tuple[float | None, float | None]]]:
    """Run one forward pass. Return each input's clouds by layer, and its loss and entropy."""
    last = _depth(model)
    rows = [tokens.ids for tokens in inputs]
    ids, mask = pad_batch(model, rows)
    entropies: list[tuple[float | None, float | None]] = [(None, None)] * len(inputs)
    if _may_stop_early(model, layers):
        by_block = residual_states(model, ids, mask, [layer - 1 for layer in layers])
        by_layer = {layer: by_block[layer - 1] for layer in layers}
    else:
        output = model.run_body(ids, mask, output_hidden_states=list(layers) != [last])
        by_layer = {
            layer: output.last_hidden_state if layer == last else output.hidden_states[layer]
            for layer in layers
        }
        entropies = _mean_entropies(model, output, ids, inputs)
    clouds = [
        {layer: states[index, tokens.content] for layer, states in by_layer.items()}
        for index, tokens in enumerate(inputs)
    ]
    return clouds, entropies


def _may_stop_early(model: LoadedModel, layers: Sequence[int]) -> bool:
    """Return whether hooks on the blocks give `layers` without the rest of the pass."""
    wants_the_end = max(layers) == _depth(model) or (model.has_head and model.settings.entropy)
    return not wants_the_end and model.behavior.blocks_match_layers


def _mean_entropies(
    model: LoadedModel, output: Any, ids: Tensor, batch: list[Tokens]
) -> list[tuple[float | None, float | None]]:
    """Per text, over its own tokens that have something before them to be predicted from."""
    predicted = torch.zeros(ids.shape, dtype=torch.bool)
    for index, tokens in enumerate(batch):
        predicted[index, tokens.content] = True
    predicted = predicted[:, 1:]
    if not (model.has_head and model.settings.entropy and predicted.any()):
        return [(None, None)] * len(batch)
    states = output.last_hidden_state[:, :-1][predicted]
    values = token_entropies(model, output, states, ids[:, 1:][predicted]).cpu()
    means = [part.mean(dim=0) for part in values.split(predicted.sum(dim=1).tolist())]
    return [tuple(mean.tolist()) if mean.isfinite().all() else (None, None) for mean in means]
