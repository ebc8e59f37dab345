"""The public functions on point clouds."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from textdim.conventions import DEFAULT_CONVENTION, Convention, get_overrides, select_fields
from textdim.errors import TextdimError
from textdim.geometry import kernels
from textdim.geometry.batches import map_batches
from textdim.geometry.clouds import Clouds, Estimate
from textdim.geometry.settings import EstimatorSettings, check_seed
from textdim.validation import check_keywords


def estimate(
    points: ArrayLike | Tensor,
    *,
    convention: Convention = DEFAULT_CONVENTION,
    seed: int = 0,
    spectrum: bool = False,
    **settings: Any,
) -> Estimate:
    """PHD, MLE, TLE and TwoNN of one cloud of shape (points, width), NumPy or torch.

    `spectrum` adds the isotropy measures. `settings` are fields of `EstimatorSettings`, such as
    `reruns=3`, and override the defaults that `convention` names.
    """
    (result,) = estimate_many(
        [points], convention=convention, seed=seed, spectrum=spectrum, **settings
    )
    return result


def estimate_many(
    clouds: Iterable[ArrayLike | Tensor],
    *,
    convention: Convention = DEFAULT_CONVENTION,
    seed: int = 0,
    spectrum: bool = False,
    **settings: Any,
) -> list[Estimate]:
    """`estimate` for each cloud, in order, on all cores or on the clouds' GPU.

    The clouds may differ in shape.
    """
    check_seed(seed)
    check_keywords("estimate", settings, [field.name for field in fields(EstimatorSettings)])
    resolved = select_fields(EstimatorSettings, get_overrides(convention) | settings)
    start = partial(_start, EstimatorSettings(**resolved), seed, spectrum)
    results = map_batches(start, map(as_cloud, clouds), lambda cloud: cloud)
    return [replace(result, convention=convention) for result in results]


def _start(
    settings: EstimatorSettings, seed: int, spectrum: bool, batch: list[Tensor]
) -> list[Callable[[], Estimate]]:
    clouds = Clouds(batch, [seed] * len(batch))
    return clouds.finishers(clouds.compute_estimates(settings), spectrum=spectrum)


def as_cloud(points: ArrayLike | Tensor) -> Tensor:
    """A floating-point tensor on a device that has kernels."""
    expected = "points must be real numbers of shape (points, width)"
    if not isinstance(points, Tensor):
        try:
            array = np.asarray(points)
            kind = np.float32 if array.dtype == np.float32 else np.float64
            array = array.astype(kind, casting="same_kind", copy=False)
        except (TypeError, ValueError) as error:
            raise TextdimError(f"{expected}: {error}") from error
        points = torch.from_numpy(np.require(array, requirements=["C", "W"]))
    if points.shape == (0,):
        points = points.reshape(0, 1)
    if points.ndim != 2 or points.shape[1] == 0 or points.is_complex():
        raise TextdimError(f"{expected}, not {points.dtype} of shape {tuple(points.shape)}")
    points = points.detach() if kernels.runs_on(points.device) else points.detach().cpu()
    return points if points.is_floating_point() else points.double()
