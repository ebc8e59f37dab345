"""The innermost loops, once for the CPU and once for CUDA. All other geometry is shared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec

import torch
from torch import Tensor


@dataclass(frozen=True)
class Backend:
    """`padded` is a batch of distance matrices, and `kept` marks the points that take part."""

    tree_lengths: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
    """(padded, members, owners, draws): for each i, the length of the minimum spanning tree on the
    points `members[draws[i]]` of cloud `owners[i]`."""
    nearest: Callable[[Tensor, Tensor, int], Tensor]
    """(padded, kept, k): the columns of each kept point's nearest kept points, nearest first."""
    tight_local_dimensions: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
    """(padded, kept, columns, epsilons): TLE at each kept point, and 0 elsewhere."""
    tile: int
    """Clouds are padded to a multiple of this many points, and batched by that size."""
    batch_values: int
    """The most coordinates and distances in a batch."""
    asynchronous: bool
    """Whether the device works while the cores are free for something else."""


@cache
def runs_on(device: torch.device) -> bool:
    return device.type == "cpu" or (device.type == "cuda" and find_spec("triton") is not None)


def backend_for(device: torch.device) -> Backend:
    return _cpu() if device.type == "cpu" else _cuda()


@cache
def _cpu() -> Backend:
    from textdim.geometry.kernels import neighbourhoods, trees

    def on_tensors(kernel: Callable[..., object]) -> Callable[..., Tensor]:
        return lambda *arguments: torch.from_numpy(
            kernel(*(item.numpy() if isinstance(item, Tensor) else item for item in arguments))
        )

    return Backend(
        on_tensors(trees.tree_lengths),
        on_tensors(neighbourhoods.nearest),
        on_tensors(neighbourhoods.tight_local_dimensions),
        tile=16,
        batch_values=1 << 21,
        asynchronous=False,
    )


@cache
def _cuda() -> Backend:
    from textdim.geometry.kernels import cuda

    return Backend(
        cuda.tree_lengths,
        cuda.nearest,
        cuda.tight_local_dimensions,
        tile=128,
        batch_values=1 << 26,
        asynchronous=True,
    )
