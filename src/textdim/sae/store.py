"""The run's own copy of an SAE: one folder layout, whatever its source."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor

from textdim.errors import TextdimError
from textdim.models.local import folder_fingerprint
from textdim.pipeline.stamps import read_json, write_json

DEFAULT_CONTEXT = 1024
_RESIDUAL_HOOK = re.compile(r"blocks\.(\d+)\.hook_resid_(pre|post)|[\w.]*\b(?:layers|h)\.(\d+)")


@dataclass(frozen=True)
class About:
    source: str
    version: str
    """The hub's commit, or the fingerprint of the files."""
    block: int
    """The block whose output it reads. -1 is the first block's input."""
    context: int
    centred: bool
    """Whether it was trained on states less their own mean, as TransformerLens can make them."""
    neuronpedia: str | None


def describe(sae: Any, source: str, version: str, block: int | None) -> About:
    metadata = sae.cfg.metadata
    if hasattr(sae.cfg, "d_out"):
        raise TextdimError(f"{source} is a transcoder, not an autoencoder of the residual stream.")
    if hook := metadata.hook_name:
        if not (match := _RESIDUAL_HOOK.fullmatch(hook)):
            raise TextdimError(
                f"{source} reads {hook}. Only SAEs of the residual stream between blocks fit: "
                "hook_resid_pre or hook_resid_post."
            )
        own = int(match[1] or match[3]) - (match[2] == "pre")
        if block not in (None, own):
            raise TextdimError(f"{source} reads {hook}, not the output of block {block}.")
        block = own
    if block is None:
        raise TextdimError(f"{source} does not say where it reads. Set its `block`.")
    centred = (metadata.model_from_pretrained_kwargs or {}).get("center_writing_weights", False)
    context = metadata.context_size or DEFAULT_CONTEXT
    return About(source, version, block, context, centred, metadata.neuronpedia_id)


def write_about(path: Path, sae: Any, source: str, commit: str | None, block: int | None) -> None:
    """`path` lies beside the files that sae-lens saved."""
    version = commit or folder_fingerprint(path.parent)
    write_json(path, asdict(describe(sae, source, version, block)))


def read_about(path: str | Path) -> About:
    return About(**read_json(path))


def direction(about: str | Path, index: int) -> Tensor:
    """A feature's row of the decoder, read without sae-lens."""
    with safe_open(Path(about).with_name("sae_weights.safetensors"), "pt") as weights:
        row: Tensor = weights.get_slice("W_dec")[index]
    return row.to(torch.float32)
