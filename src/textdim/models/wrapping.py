"""Use a model that the caller has loaded already."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
import transformers

from textdim.errors import TextdimError
from textdim.models.adapters import check_adapter_type
from textdim.models.loading import LoadedModel, build_loaded_model
from textdim.models.settings import ModelSettings


@contextmanager
def wrap_loaded_model(
    network: Any, tokenizer: Any, settings: ModelSettings
) -> Iterator[LoadedModel]:
    """The caller's model, set up as one of ours and handed back as it was."""
    if hasattr(network, "get_base_model"):  # A PeftModel, whose base model has the adapted layers.
        check_adapter_type(network.active_peft_config, settings.id)
        network = network.get_base_model()
    if not isinstance(network, transformers.PreTrainedModel):
        raise TextdimError(
            f"`model` must be an id, a folder or a transformers model, not a {settings.id}."
        )
    if tokenizer is None:
        raise TextdimError("A loaded model needs its tokenizer: pass `tokenizer=`.")
    if settings.dtype != "auto" and network.dtype != getattr(torch, settings.dtype):
        raise TextdimError(
            f"The loaded model is in {network.dtype}, not {settings.dtype}. Convert it, or leave "
            "`dtype` out."
        )
    with ExitStack() as stack:
        training_modes = {name: module.training for name, module in network.named_modules()}
        stack.callback(_restore_training_modes, network, training_modes)
        network.eval()
        if getattr(network.config.get_text_config(), "attn_logit_softcapping", None):
            stack.callback(network.set_attn_implementation, network.config._attn_implementation)
            network.set_attn_implementation("eager")  # The fused kernels skip the cap.
        yield build_loaded_model(network, tokenizer, settings)


def _restore_training_modes(network: Any, training_modes: dict[str, bool]) -> None:
    """Match modules by name, because BigBird replaces its attention modules as it runs."""
    for name, module in network.named_modules():
        module.training = training_modes.get(name, network.training)
