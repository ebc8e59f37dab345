"""Generate many texts at once, each with its own prompt, seed, temperature and steering vector.

`generate` of transformers has one temperature and one random state per batch, keeps finished rows
to the end, and fills unset options from the checkpoint.
"""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, pairwise

import torch
from torch import Tensor

from textdim.errors import TextdimError
from textdim.generation.cache import rows_to_keep
from textdim.generation.sampling import NO_TOKEN, sample
from textdim.generation.stepping import TokenStepper, allows_left_padding
from textdim.memory import map_shrinking
from textdim.models.loading import LoadedModel
from textdim.models.residual import hooked
from textdim.progress import progress_bar


@dataclass(frozen=True)
class Push:
    block: int
    vector: Tensor
    """Added to the block's output at every position."""


@dataclass(frozen=True)
class Request:
    prompt: list[int]
    seed: int
    temperature: float
    push: Push | None = None


@dataclass
class Completion:
    ids: list[int] = field(default_factory=list)
    finish: str | None = None
    """`end`, `length`, `non-finite` or `unusable prompt`."""


def generate(
    model: LoadedModel,
    requests: Sequence[Request],
    new_tokens: int,
    batch_rows: int = 64,
    top_k: int | None = None,
    top_p: float = 1,
) -> list[Completion]:
    """A completion per request, in order. Beyond rounding, none depends on the others."""
    if not model.has_head:
        raise TextdimError(f"{model.description} cannot generate: it is no causal language model.")
    completions = [Completion(finish="unusable prompt") for _ in requests]
    limit = model.max_tokens
    usable = [row for row, request in enumerate(requests) if 0 < len(request.prompt) < limit]
    usable.sort(key=lambda row: -len(requests[row].prompt))
    batches = _split_batches(model, [requests[row] for row in usable], batch_rows)
    done = map_shrinking(lambda batch: _decode(model, batch, new_tokens, top_k, top_p), batches)
    for row, completion in zip(
        usable, progress_bar(done, total=len(usable), unit="text"), strict=True
    ):
        completions[row] = completion
    return completions


def _split_batches(
    model: LoadedModel, requests: list[Request], max_row_count: int
) -> Iterator[list[Request]]:
    """Split `requests`, which are sorted by prompt length, into batches of similar size."""
    can_pad = allows_left_padding(model)
    for _, group in groupby(requests, lambda request: can_pad or len(request.prompt)):
        rows = list(group)
        batch_count = math.ceil(len(rows) / max_row_count)
        bounds = [index * len(rows) // batch_count for index in range(batch_count + 1)]
        yield from (rows[start:stop] for start, stop in pairwise(bounds))


@contextmanager
def steered(model: LoadedModel, pushes: Sequence[Push | None]) -> Iterator[dict[int, Tensor]]:
    """Add each row's vector. Yields them by block, for the caller to drop rows that finish."""
    vectors: dict[int, Tensor] = {}
    for row, push in enumerate(pushes):
        if push:
            if push.block not in vectors:
                shape = len(pushes), 1, len(push.vector)
                vectors[push.block] = torch.zeros(shape, device=model.network.device)
            vectors[push.block][row, 0] = push.vector

    def add(block: int, state: Tensor) -> Tensor:
        return (state + vectors[block].to(state.device)).to(state.dtype)

    with ExitStack() as hooks:
        for block in vectors:
            hooks.enter_context(hooked(model, block, partial(add, block)))
        yield vectors


@torch.inference_mode()
def _decode(
    model: LoadedModel, batch: list[Request], new_tokens: int, top_k: int | None, top_p: float
) -> list[Completion]:
    tensor = partial(torch.tensor, device=model.network.device)
    stepper = TokenStepper(model, [request.prompt for request in batch], new_tokens)
    uniforms = tensor([_uniforms(request.seed, new_tokens) for request in batch])
    temperatures = tensor([float(request.temperature) for request in batch])
    room = [min(new_tokens, model.max_tokens - len(request.prompt)) for request in batch]
    ends = _end_tokens(model)
    completions, live = [Completion() for _ in batch], list(range(len(batch)))
    with steered(model, [request.push for request in batch]) as vectors:
        for step in range(new_tokens):
            logits = stepper.compute_logits()
            ids = sample(logits, temperatures[live], uniforms[live, step], top_k, top_p)
            for row, token in zip(live, ids.tolist(), strict=True):
                _extend(completions[row], token, ends, room[row])
            kept = rows_to_keep([bool(completions[row].finish) for row in live])
            if not kept:
                break
            stepper.append_tokens(ids)
            if len(kept) < len(live):
                live = [live[row] for row in kept]
                stepper.keep_rows(kept)
                vectors.update({block: rows[kept] for block, rows in vectors.items()})
    return completions


def _extend(completion: Completion, token: int, ends: set[int | None], room: int) -> None:
    if token == NO_TOKEN:
        completion.finish = "non-finite"
    elif token in ends:
        completion.finish = "end"
    else:
        completion.ids.append(token)
        if len(completion.ids) == room:
            completion.finish = "length"


def _uniforms(seed: int, count: int) -> list[float]:
    generator = random.Random(seed)
    return [1 - generator.random() for _ in range(count)]


def _end_tokens(model: LoadedModel) -> set[int | None]:
    """Chat models end their turn with a token that only the generation config lists."""
    listed = model.network.generation_config.eos_token_id
    return {model.tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])}
