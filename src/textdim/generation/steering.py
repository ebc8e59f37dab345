"""The conditions of a steering experiment, and the vector that each adds (the paper's eq. 2)."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
import torch
from torch import Tensor

from textdim.corpora.sampling import lottery
from textdim.generation.decode import Push

UNSTEERED, FEATURE, CONTROL = "unsteered", "feature", "control"


def conditions(features: pl.DataFrame, strengths: Sequence[float]) -> pl.DataFrame:
    """No steering, then each feature and its control at each λ."""
    grid = features.join(
        pl.DataFrame({"strength": strengths}, {"strength": pl.Float64}),
        how="cross",
        maintain_order="left_right",
    ).join(
        pl.DataFrame({"condition": [FEATURE, CONTROL]}), how="cross", maintain_order="left_right"
    )
    return pl.concat([pl.DataFrame({"condition": [UNSTEERED]}), grid], how="diagonal")


def push_for(row: Mapping[str, Any], directions: Mapping[str, Tensor], seed: int) -> Push | None:
    """A control has its feature's block and norm, and a new random direction for each prompt."""
    if row["condition"] == UNSTEERED:
        return None
    direction = directions[row["feature"]]
    if row["condition"] == CONTROL:
        ticket = lottery([f"{row['feature']} {row['prompt_id']}"], f"control {seed}").item()
        noise = torch.randn(len(direction), generator=torch.Generator().manual_seed(ticket))
        direction = noise * (direction.norm() / noise.norm())
    return Push(row["block"], row["strength"] * row["scale"] * direction)
