"""Read and change the residual stream between a model's blocks."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from textdim.errors import TextdimError
from textdim.models.architecture import find_blocks
from textdim.models.loading import LoadedModel


class _ReadAllError(Exception):
    """Ends a forward pass after the last block that is read."""


def blocks_of(model: LoadedModel) -> nn.ModuleList:
    blocks = find_blocks(model.body)
    if blocks is None or not model.behavior.has_residual_stream:
        raise TextdimError(
            f"{model.description} has no list of blocks that each output one vector per token, "
            "so SAEs and steering cannot be used with it."
        )
    return blocks


@contextmanager
def hooked(model: LoadedModel, block: int, change: Callable[[Tensor], Tensor]) -> Iterator[None]:
    """Pass a block's output through `change`. Block -1 stands for the first block's input."""

    def before(_: nn.Module, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return change(arguments[0]), *arguments[1:]

    def after(module: nn.Module, _: Any, output: Any) -> Any:
        return change(output) if isinstance(output, Tensor) else before(module, output)

    blocks = blocks_of(model)
    if not -1 <= block < len(blocks):
        raise TextdimError(
            f"{model.settings.id} has blocks 0 to {len(blocks) - 1}, and no block {block}."
        )
    # Prepended, so that transformers' own hooks record the changed state.
    with (
        blocks[0].register_forward_pre_hook(before, prepend=True)
        if block < 0
        else blocks[block].register_forward_hook(after, prepend=True)
    ):
        yield


@torch.no_grad()
def residual_states(
    model: LoadedModel, ids: Tensor, mask: Tensor, blocks: Collection[int]
) -> dict[int, Tensor]:
    """Outputs of blocks, from one pass. `hidden_states` would give the last one after the norm."""
    states: dict[int, Tensor] = {}

    def keep(block: int, state: Tensor) -> Tensor:
        states[block] = state
        if block == max(blocks):
            raise _ReadAllError
        return state

    with ExitStack() as hooks, suppress(_ReadAllError):
        for block in blocks:
            hooks.enter_context(hooked(model, block, partial(keep, block)))
        model.run_body(ids, mask)
    return states
