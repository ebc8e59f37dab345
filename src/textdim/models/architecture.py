"""What a model's config and classes say about it, without running it."""

from inspect import signature
from typing import Any

import transformers
from torch import Tensor, nn
from transformers.models.auto import modeling_auto

_CAUSAL_CLASSES = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
_MULTIMODAL_CLASSES = modeling_auto.MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES
_LANGUAGE_MODEL_CLASSES = {*_CAUSAL_CLASSES.values(), *_MULTIMODAL_CLASSES.values()}


def select_model_class(config: Any) -> Any:
    """Return the class that loads the checkpoint, with its next-token head if it has one."""
    remote_classes = getattr(config, "auto_map", {})
    if "AutoModelForCausalLM" in remote_classes:
        return transformers.AutoModelForCausalLM
    for name in config.architectures or ():
        has_head = name in _LANGUAGE_MODEL_CLASSES and not config.is_encoder_decoder
        # AutoModel has one class per model type, which misses T5EncoderModel, for example.
        is_headless = "For" not in name and "Head" not in name and not remote_classes
        if has_head or is_headless:
            saved_class = getattr(transformers, name, None)
            if getattr(saved_class, "config_class", None) is type(config):
                return saved_class
        if has_head and name == _CAUSAL_CLASSES.get(config.model_type):
            return transformers.AutoModelForCausalLM
    return transformers.AutoModel


def has_language_model_head(network: Any) -> bool:
    if network.config.is_encoder_decoder:
        return False
    if "AutoModelForCausalLM" in getattr(network.config, "auto_map", {}):
        return network.get_output_embeddings() is not None
    return any(base.__name__ in _LANGUAGE_MODEL_CLASSES for base in type(network).__mro__)


def get_text_module(body: Any) -> Any:
    """Return the language model of a multimodal `body`, else `body`."""
    modules = (getattr(body, name, None) for name in ("language_model", "text_model"))
    return next((module for module in modules if module is not None), body)


def get_text_config(body: Any) -> Any:
    return get_text_module(body).config.get_text_config()


def find_blocks(body: Any) -> nn.ModuleList | None:
    """Return the first list of `num_hidden_layers` modules in the text model."""
    depth = get_text_config(body).num_hidden_layers
    for module in get_text_module(body).modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return module
    return None


def requires_bos(text_config: Any) -> bool:
    """Gemma models are trained with BOS first, but some of their tokenizers do not add it."""
    return str(text_config.model_type).startswith(("gemma", "recurrent_gemma", "vaultgemma"))


def depends_on_input_length(text_config: Any, max_tokens: int) -> bool:
    """Return whether the computation switches at a length that a short probe does not reach."""
    if getattr(text_config, "attention_type", None) == "block_sparse":
        return True
    rope = getattr(text_config, "rope_parameters", None) or {}
    return rope.get("rope_type") == "longrope" and (
        max_tokens > rope.get("original_max_position_embeddings", 0)
    )


def call_body(body: Any, ids: Tensor, mask: Tensor, **options: Any) -> Any:
    """Run one forward pass that leaves no state in `body`."""
    config = get_text_config(body)
    if hasattr(config, "use_cache") or "use_cache" in signature(body.forward).parameters:
        options["use_cache"] = False
    base_model = getattr(body, "base_model", body)
    attention_type = getattr(base_model, "attention_type", None)
    try:
        return body(input_ids=ids, attention_mask=mask, return_dict=True, **options)
    finally:
        # After one short input, BigBird would use full attention on all later inputs.
        if attention_type == "block_sparse":
            base_model.set_attention_type(attention_type)
