"""float32 products through oneDNN, where that is twice as fast as torch's default."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode

_onednn: Any = torch.backends.mkldnn
# The default library leaves AVX-512 unused on AMD processors. Elsewhere it is the faster one.
ONEDNN_IS_FASTER: bool = (
    _onednn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")
)
# Fewer rows do not repay oneDNN's copy of the weights.
_LEAST_ROWS = 32


def onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    rows = inputs.flatten(end_dim=-2).contiguous().to_mkldnn()
    return linear(rows, weight, bias).to_dense().view(*inputs.shape[:-1], len(weight))


def fast_products(device: torch.device, dtype: torch.dtype) -> AbstractContextManager[object]:
    """Sends the layers of a module that runs inside it to oneDNN, and changes no global setting."""
    plain = not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")
    helps = ONEDNN_IS_FASTER and device.type == "cpu" and dtype == torch.float32
    return _Rerouted() if plain and helps else nullcontext()


class _Rerouted(TorchFunctionMode):
    def __torch_function__(
        self,
        function: Callable[..., Any],
        _: object,
        arguments: Sequence[Any] = (),
        options: Mapping[str, Any] | None = None,
    ) -> Any:
        if not options:
            if function is linear and _suits(*arguments):
                return onednn_linear(*arguments)
            if function is torch.addmm and _suits(
                *arguments[1:3], *arguments[:1]
            ):  # GPT-2's layers.
                return onednn_linear(arguments[1], arguments[2].T, arguments[0])
        return function(*arguments, **options or {})


def _suits(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> bool:
    tensors = [inputs, weight] if bias is None else [inputs, weight, bias]
    return (
        all(type(tensor) in (Tensor, torch.nn.Parameter) for tensor in tensors)
        and all(tensor.is_cpu and tensor.dtype == torch.float32 for tensor in tensors)
        and weight.ndim == 2
        and (bias is None or bias.ndim == 1)
        and inputs.shape[:-1].numel() >= _LEAST_ROWS
    )
