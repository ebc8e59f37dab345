"""How large a model is, from its config and its weight files' headers. Free of heavy imports."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

# Activations, logits, the key-value cache and the estimators' batches, at their default sizes.
_WORKING_BYTES = 4e9
_HALF_PRECISIONS = ("bfloat16", "float16")
_UNQUANTIZED_DTYPES = ("F64", "F32", "F16", "BF16")


def bytes_per_value(dtype: str | None) -> int:
    return 2 if dtype in _HALF_PRECISIONS else 4


@dataclass(frozen=True)
class ModelSize:
    parameters: int
    width: int
    depth: int

    @classmethod
    def from_config(cls, config: Mapping[str, Any], parameter_count: int) -> ModelSize:
        text_config = config.get("text_config") or config

        def get_first(*keys: str) -> int:
            return next((int(text_config[key]) for key in keys if text_config.get(key)), 1)

        return cls(
            parameter_count,
            get_first("hidden_size", "n_embd", "d_model", "dim"),
            get_first("num_hidden_layers", "n_layer", "n_layers", "num_layers"),
        )

    def running_bytes(self, dtype: str) -> float:
        """The memory to run it in, on a GPU or without one."""
        weights = self.parameters * bytes_per_value(dtype)
        return 1.1 * weights + min(_WORKING_BYTES, 1e9 + weights)


def count_parameters(headers: Iterable[Any]) -> int:
    """Count the values in safetensors `headers`, as parsed by huggingface_hub.

    A quantized tensor stays packed in memory, so it counts as one parameter per two bytes.
    """
    return sum(
        tensor.parameter_count
        if tensor.dtype in _UNQUANTIZED_DTYPES
        else (tensor.data_offsets[1] - tensor.data_offsets[0]) // 2
        for header in headers
        for tensor in header.tensors.values()
    )


def estimate_parameter_count(config: Mapping[str, Any], byte_count: int) -> int:
    """Divide the size of PyTorch `.bin` files, which have no header, by that of their dtype."""
    sections = config, config.get("text_config") or {}
    dtypes = (section.get(key) for section in sections for key in ("dtype", "torch_dtype"))
    return byte_count // bytes_per_value(next(filter(None, dtypes), None))
