"""The matrices of squared distances that every estimator reads, for a batch of clouds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from textdim.geometry import kernels
from textdim.geometry.kernels.lanes import LANES
from textdim.products import ONEDNN_IS_FASTER, onednn_linear

# The dot-product expansion loses digits where a squared distance is this small beside the norm.
_CANCELLATION = 1e-2
_LARGEST_NORM = torch.finfo(torch.float32).max / 4


class UndefinedError(Exception):
    """An estimate does not exist for this cloud. The message is the reason that users see."""


@dataclass(frozen=True)
class Distances:
    padded: Tensor
    """float32 (clouds, rows, columns) squared distances; infinite on the diagonal and padding."""
    counts: Tensor
    """Each cloud's points."""
    units: Tensor
    """The length, in each cloud's own units, that its matrix calls 1."""

    @property
    def backend(self) -> kernels.Backend:
        return kernels.backend_for(self.padded.device)


def rounded_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def stacked(clouds: Sequence[Tensor]) -> Tensor:
    """(clouds, rows, width) in at least single precision, with zeros after each cloud's end."""
    first = clouds[0]
    # Whole tiles keep the shapes few, and the matrix library compiles a kernel for each shape.
    rows = rounded_up(max(map(len, clouds)), kernels.backend_for(first.device).tile)
    kind = torch.promote_types(first.dtype, torch.float32)
    points = first.new_empty((len(clouds), rows, first.shape[1]), dtype=kind)
    for target, cloud in zip(points, clouds, strict=True):
        target[: len(cloud)] = cloud
        if len(cloud) < rows:
            target[len(cloud) :] = 0
    return points


def pairwise(clouds: Sequence[Tensor]) -> Distances:
    """Squared distances with four or more good digits, however close two points lie."""
    points = stacked(clouds)
    batch, rows, _ = points.shape
    counts = torch.tensor([len(cloud) for cloud in clouds], device=points.device)
    padding = torch.arange(rows, device=points.device) >= counts[:, None]
    centres, units = _centres_and_units(points, counts, clouds)
    divisors = units[:, None].to(points.dtype).where(~padding, math.inf)
    centred = (points - centres[:, None]).div_(divisors[:, :, None]).float()
    norms = torch.linalg.vector_norm(centred, dim=2).square_()
    if not norms.max().item() < _LARGEST_NORM:
        finite = points.isfinite().all()
        raise UndefinedError("distances overflow" if finite else "non-finite values")

    bounds = norms * _CANCELLATION
    norms.masked_fill_(padding, math.inf)
    padded = centred.new_empty((batch, rows, rounded_up(rows, LANES)))
    squared = padded[:, :, :rows]
    # Only the blocks on and below the diagonal are computed. Narrower ones waste less of that.
    step = 64 if points.is_cpu and not ONEDNN_IS_FASTER and rows <= 1024 else 256
    for start in range(0, rows, step):
        some = slice(start, start + step)
        block = squared[:, start:, some]
        torch.add(norms[:, start:, None], norms[:, None, some], out=block)
        _subtract_twice_the_products(block, centred[:, start:], centred[:, some])
        squared[:, some, some.stop :] = block[:, step:].mT
    padded[:, :, rows:] = math.inf
    padded.diagonal(dim1=1, dim2=2).fill_(math.inf)
    _refine_close_pairs(padded, bounds, points, units)
    return Distances(padded, counts, units)


def _centres_and_units(
    points: Tensor, counts: Tensor, clouds: Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """Medians, which an outlier cannot move, so that float32 is enough."""
    quarters = counts[:, None] * torch.arange(1, 4, device=counts.device) // 4
    sample = points[torch.arange(len(points), device=counts.device)[:, None], quarters]
    first, second, third = sample.unbind(dim=1)
    centres = third.clamp(torch.minimum(first, second), torch.maximum(first, second))
    spreads = (sample - centres[:, None]).abs_().amax(dim=2).median(dim=1).values.tolist()
    spreads = [
        spread or (clouds[index] - centres[index]).abs().max().item()
        for index, spread in enumerate(spreads)
    ]
    if 0 in spreads:
        raise UndefinedError("all points coincide")
    units = [2.0 ** math.frexp(spread)[1] for spread in spreads]
    return centres, counts.new_tensor(units, dtype=torch.float64)


def _subtract_twice_the_products(block: Tensor, left: Tensor, right: Tensor) -> None:
    onednn: Any = torch.backends.mkldnn
    if left.is_cpu and onednn.is_available() and onednn.matmul.fp32_precision in ("none", "ieee"):
        # A product per cloud, so that no rounding depends on the batch.
        for target, some, others in zip(block, left, right, strict=True):
            if ONEDNN_IS_FASTER:
                target.sub_(onednn_linear(some, others), alpha=2)
            else:
                target.addmm_(some, others.T, alpha=-2)
    else:
        # Global switches, which are not ours to set, can round float32 products to TF32.
        block.sub_((left.double() @ right.double().mT).float(), alpha=2)


def _refine_close_pairs(padded: Tensor, bounds: Tensor, points: Tensor, units: Tensor) -> None:
    owners, suspects = (padded.amin(dim=2) < bounds).nonzero(as_tuple=True)
    if not len(suspects):
        return
    pairs = (padded[owners, suspects] < bounds[owners, suspects, None]).nonzero()
    at_once = kernels.backend_for(points.device).batch_values // (4 * points.shape[2])
    for chunk in pairs.split(max(at_once, 1)):
        cloud, row, column = owners[chunk[:, 0]], suspects[chunk[:, 0]], chunk[:, 1]
        gaps = points[cloud, row].sub_(points[cloud, column])
        gaps.div_(units[cloud, None].to(gaps.dtype))
        exact = torch.linalg.vecdot(gaps, gaps).float()
        padded[cloud, row, column] = padded[cloud, column, row] = exact
