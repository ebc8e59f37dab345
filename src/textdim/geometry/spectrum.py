"""Isotropy measures from the singular values of the uncentred cloud (the paper's B.3)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from textdim.geometry.distances import UndefinedError, stacked
from textdim.geometry.settings import EV_RANKS


@dataclass(frozen=True)
class Spectrum:
    mev: float
    """Share of the variance in the first component."""
    ev: dict[int, float]
    """Share of the variance in the first k components, for each k of `EV_RANKS`."""
    resultant_length: float
    schatten2: float
    effective_rank: float


def spectra(clouds: Sequence[Tensor]) -> list[Callable[[], Spectrum]]:
    """The device makes the Gram matrices. Their eigenvalues, which it is slow at, are left over."""
    # Eigenvalues of the Gram matrix are several times faster than an SVD, but need float64.
    points = stacked(clouds).double()
    grams = points @ points.mT if points.shape[1] <= points.shape[2] else points.mT @ points
    # Into pinned memory, since `.cpu()` holds a GPU up. `tolist`, below, waits for the copy.
    grams = grams.to("cpu", non_blocking=True)
    norms = torch.linalg.vector_norm(points, dim=2, keepdim=True)
    resultants = points.div_(norms.where(norms > 0, 1)).sum(dim=1).norm(dim=1).tolist()
    return [
        partial(_spectrum, gram, len(cloud), points.shape[2], resultant / len(cloud))
        for gram, cloud, resultant in zip(grams, clouds, resultants, strict=True)
    ]


def _spectrum(gram: Tensor, count: int, width: int, resultant_length: float) -> Spectrum:
    if not 0 < gram.trace() < math.inf:
        raise UndefinedError("no finite, non-zero points")
    variances = torch.linalg.eigvalsh(gram).flip(0)[: min(count, width)].clamp_min(0)
    explained = (variances.cumsum(0) / variances.sum()).tolist()
    shares = variances.sqrt() / variances.sqrt().sum()
    return Spectrum(
        mev=explained[0],
        ev={k: explained[min(k, len(explained)) - 1] for k in EV_RANKS},
        resultant_length=resultant_length,
        schatten2=variances.sum().sqrt().item(),
        effective_rank=torch.special.entr(shares).sum().exp().item(),
    )
