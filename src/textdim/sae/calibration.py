"""How well SAEs fit a model's states, and how large each feature gets."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import polars as pl
import torch
from torch import Tensor

from textdim.errors import TextdimError
from textdim.sae.reading import Reader, States, without_massive


class _Fit:
    def __init__(self, sae: Any) -> None:
        self.sae = sae
        self.tokens = self.active = 0
        self.squares = self.error = 0.0
        self.total = torch.zeros(sae.cfg.d_in, dtype=torch.float64, device=sae.device)
        self.maximum = torch.zeros(sae.cfg.d_sae, device=sae.device)

    def add(self, states: Tensor) -> None:
        features = self.sae.encode(states)
        self.error += (self.sae.decode(features) - states).double().square().sum().item()
        self.squares += states.double().square().sum().item()
        self.total += states.double().sum(dim=0)
        self.tokens += len(states)
        self.active += int(features.count_nonzero())
        self.maximum = self.maximum.maximum((features * self._unit(states)).amax(dim=0))

    def _unit(self, states: Tensor) -> Tensor | float:
        """Steering adds to raw states, and some SAEs normalise theirs first."""
        if self.sae.cfg.normalize_activations == "layer_norm":
            return states.std(dim=1, keepdim=True)
        if self.sae.cfg.normalize_activations == "constant_norm_rescale":
            return states.square().mean(dim=1, keepdim=True).sqrt()
        return 1.0

    def row(self) -> dict[str, Any]:
        if self.tokens < 2:
            raise TextdimError(
                "No text is held out to check the SAEs on. Raise `studies.features.held_out`, "
                "or set `studies: {features: false}`."
            )
        variance = self.squares - self.total.square().sum() / self.tokens
        return {
            "width": len(self.maximum),
            "explained_variance": float(1 - self.error / variance),
            "l0": self.active / self.tokens,
            "never_active": float((self.maximum == 0).float().mean()),
            "tokens": self.tokens,
            "scales": self.maximum.tolist(),
        }


def calibrate(readers: Mapping[str, Reader], texts: Iterable[States]) -> pl.DataFrame:
    """A row per SAE. `scales` holds each feature's maximum, which is A of the paper's eq. 2."""
    fits = {name: _Fit(reader.sae) for name, reader in readers.items()}
    for states in texts:
        for name, reader in readers.items():
            fits[name].add(without_massive(reader.inputs(states)))
    rows = [{"sae": name, **asdict(readers[name].about), **fit.row()} for name, fit in fits.items()]
    return pl.DataFrame(rows, schema_overrides={"neuronpedia": pl.String})


def require_fit(calibration: pl.DataFrame, model: str, least: float) -> None:
    for fit in calibration.drop("scales").iter_rows(named=True):
        if not fit["explained_variance"] >= least:
            raise TextdimError(
                f"The SAE {fit['sae']} does not fit {model}: it explains "
                f"{fit['explained_variance']:.0%} of the variance after block {fit['block']}, with "
                f"{fit['l0']:.0f} features active per token. Check its model and block, train it "
                f"on more tokens, or lower `studies.features.min_explained_variance` ({least:g})."
            )
