"""Load a Hugging Face encoder or decoder, with its tokenizer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers.quantizers.auto import AutoHfQuantizer

from textdim.errors import TextdimError
from textdim.models.adapters import apply_adapter, hide_adapter
from textdim.models.architecture import (
    call_body,
    get_text_config,
    get_text_module,
    has_language_model_head,
    requires_bos,
    select_model_class,
)
from textdim.models.hardware import native_dtype, placement
from textdim.models.hub import model_files, pin_model, size_of
from textdim.models.local import ADAPTER_CONFIG
from textdim.models.probe import ModelBehavior, probe_model
from textdim.models.settings import ModelSettings
from textdim.products import fast_products


@dataclass(frozen=True)
class LoadedModel:
    network: Any
    tokenizer: Any
    settings: ModelSettings
    behavior: ModelBehavior

    @property
    def body(self) -> Any:
        """The module whose output is the last hidden state."""
        return self.network.get_submodule(self.behavior.body_name)

    @cached_property
    def has_head(self) -> bool:
        """Whether `network` predicts each token from the preceding tokens only."""
        return self.behavior.is_causal and has_language_model_head(self.network)

    @property
    def text_config(self) -> Any:
        return get_text_config(self.body)

    @property
    def description(self) -> str:
        """The id and the architecture, for error messages."""
        return f"{self.settings.id} (architecture {self.network.config.model_type})"

    @cached_property
    def prefix_ids(self) -> list[int]:
        """The BOS token, if the model requires one and its tokenizer does not add it."""
        if not (self.settings.add_special_tokens and requires_bos(self.text_config)):
            return []
        bos_id = self.tokenizer.bos_token_id
        return [] if bos_id in (None, self.tokenizer("a")["input_ids"][0]) else [bos_id]

    def run_body(self, ids: torch.Tensor, mask: torch.Tensor, **options: Any) -> Any:
        """Run the body on a right-padded batch."""
        if self.behavior.is_causal:
            # Causal attention ignores right padding, and an all-ones mask enables a faster kernel.
            mask = torch.ones_like(mask)
        with fast_products(ids.device, self.network.dtype):
            return call_body(self.body, ids, mask, **options)

    @property
    def first_position(self) -> int:
        """The first token's position id. RoBERTa's positions start after the padding index."""
        table = getattr(getattr(self.body, "embeddings", None), "position_embeddings", None)
        padding_index = getattr(table, "padding_idx", None)
        return 0 if padding_index is None else int(padding_index) + 1

    @property
    def max_tokens(self) -> int:
        limit: int = min(self.settings.max_tokens, self.tokenizer.model_max_length)
        position_count = getattr(self.text_config, "max_position_embeddings", None) or 0
        position_count -= self.first_position
        return min(limit, position_count) if position_count > 0 else limit


def load_model(settings: ModelSettings, folder: Path | None = None) -> LoadedModel:
    directory = folder or model_files(pin_model(settings.id, settings.revision))
    with _explain_loading_errors(settings.id), hide_adapter(directory) as base_directory:
        trust_remote_code = settings.trust_remote_code
        config = transformers.AutoConfig.from_pretrained(
            base_directory, trust_remote_code=trust_remote_code
        )
        tokenizer = _load_tokenizer(base_directory, settings)
        network, missing_keys = _load_network(base_directory, config, settings)
        if (directory / ADAPTER_CONFIG).is_file():
            missing_keys |= apply_adapter(network, directory, settings.id)
        model = build_loaded_model(network.eval(), tokenizer, settings)
    _check_missing_weights(model, missing_keys)
    return model


def build_loaded_model(network: Any, tokenizer: Any, settings: ModelSettings) -> LoadedModel:
    """Probe `network`, which must be in evaluation mode, and reject an unsupported one."""
    _check_vocabulary(tokenizer, settings.id)
    return LoadedModel(network, tokenizer, settings, probe_model(network, tokenizer, settings))


@contextmanager
def _explain_loading_errors(model_id: str) -> Iterator[None]:
    verbosity = transformers.logging.get_verbosity()
    # The report on unused heads alarms users; `_check_missing_weights` covers the used weights.
    transformers.logging.set_verbosity_error()
    try:
        yield
    except ImportError as error:
        cause = " ".join(str(error).split())
        raise TextdimError(f"{model_id} requires a package that is missing. {cause}") from error
    except torch.OutOfMemoryError:
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        if "trust_remote_code" in str(error):
            raise TextdimError(
                f"{model_id} needs its own Python code to load. If you trust that code, "
                "set `trust_remote_code: true` for this model."
            ) from error
        raise TextdimError(f"{model_id} could not be loaded: {error}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def _load_tokenizer(directory: Path, settings: ModelSettings) -> Any:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            directory, trust_remote_code=settings.trust_remote_code
        )
    except Exception as error:  # The type depends on the tokenizer class.
        if any(directory.glob("*token*")) or any(directory.glob("*vocab*")):
            raise
        raise _make_tokenizer_error(settings.id) from error
    _check_vocabulary(tokenizer, settings.id)
    return tokenizer


def _check_vocabulary(tokenizer: Any, model_id: str) -> None:
    """Reject the stub that transformers builds without files: special tokens and up to two more."""
    if len(tokenizer) <= len({*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder}) + 2:
        raise _make_tokenizer_error(model_id)


def _make_tokenizer_error(model_id: str) -> TextdimError:
    return TextdimError(f"{model_id} has no tokenizer files. Save them beside the model.")


def _load_network(directory: Path, config: Any, settings: ModelSettings) -> tuple[Any, set[str]]:
    """Return the network, and the names of the parameters that the checkpoint lacks."""
    quantization = getattr(config, "quantization_config", None)
    # transformers would skip an unknown method and read the quantized values as weights.
    if quantization and not AutoHfQuantizer.supports_quant_method(quantization):
        raise TextdimError(
            f"{settings.id} is quantized with {quantization['quant_method']}, which transformers "
            "does not support. Use the unquantized model."
        )
    # The fused attention kernels do not apply Gemma 2's cap on attention logits.
    is_capped = getattr(config.get_text_config(), "attn_logit_softcapping", None)
    dtype = native_dtype() if settings.dtype == "auto" else settings.dtype
    network, report = select_model_class(config).from_pretrained(
        directory,
        dtype=getattr(torch, dtype),
        device_map=placement(settings.id, size_of(directory), dtype),
        attn_implementation="eager" if is_capped else None,
        use_kernels=False,  # They are unpinned code from the hub, fetched as the model loads.
        output_loading_info=True,
        trust_remote_code=settings.trust_remote_code,
    )
    return network, set(report["missing_keys"])


def _check_missing_weights(model: LoadedModel, missing_keys: set[str]) -> None:
    used = {id(parameter) for parameter in get_text_module(model.body).parameters()}
    if model.has_head:
        in_body = {id(parameter) for parameter in model.body.parameters()}
        used |= {id(parameter) for parameter in model.network.parameters()} - in_body
    uninitialized = [
        name
        for name, parameter in model.network.named_parameters()
        # An adapter moves the weights of each layer that it wraps to `base_layer`.
        if name.replace(".base_layer", "") in missing_keys
        and id(parameter) in used
        and "pooler" not in name
    ]
    if uninitialized:
        raise TextdimError(
            f"{model.settings.id} lacks {len(uninitialized)} of its architecture's weights, such "
            f"as {uninitialized[0]}. They would be random."
        )
