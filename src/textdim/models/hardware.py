"""Which device runs the models, and in which precision."""

import torch

from textdim.errors import TextdimError
from textdim.models.size import ModelSize, bytes_per_value

# Another run may hold a GPU, for which a job then waits.
_GPU_IN_USE_MESSAGES = ("out of memory", "busy or unavailable")


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def verify_gpus(expected_count: int) -> None:
    """Raise unless torch can run a kernel on each of the first `expected_count` GPUs."""
    for index in range(expected_count):
        try:
            torch.ones(1, device=f"cuda:{index}").add_(1).item()
        except Exception as error:  # torch raises several unrelated types while it starts CUDA.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            if any(message in cause for message in _GPU_IN_USE_MESSAGES):
                continue
            raise TextdimError(
                f"torch {torch.__version__} (built for CUDA {torch.version.cuda}) cannot use GPU "
                f"{index + 1} of {expected_count}: {cause}. Update the NVIDIA driver, or install a "
                "torch build that supports this driver and GPU. To run without that GPU, leave it "
                'out of CUDA_VISIBLE_DEVICES; CUDA_VISIBLE_DEVICES="" selects the CPU, as does '
                "`compute.cluster_gpu_gb: 0` on a cluster."
            ) from error


def native_dtype() -> str:
    """bfloat16 only where it is not emulated, which would be slower than float32."""
    if default_device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = torch.backends.mkldnn.is_available() and any(
            features.get(name) for name in ("avx512_bf16", "amx_bf16", "sve_bf16")
        )
    return "bfloat16" if native else "float32"


def placement(name: str, size: ModelSize, dtype: str) -> str | None:
    """The `device_map`: no GPU, the current one, or all that are visible if one is too small."""
    if default_device().type != "cuda":
        return None
    current = torch.cuda.current_device()
    if size.running_bytes(dtype) <= torch.cuda.mem_get_info(current)[0]:
        return f"cuda:{current}"
    free = [torch.cuda.mem_get_info(card)[0] for card in range(torch.cuda.device_count())]
    if (weights := size.parameters * bytes_per_value(dtype)) > 0.9 * sum(free):
        raise TextdimError(
            f"{name} has {weights / 1e9:.1f} GB of weights in {dtype}, and the GPUs have "
            f"{sum(free) / 1e9:.1f} GB free. Use a smaller model or more GPUs; on a cluster, check "
            "`compute.cluster_gpu_gb`."
        )
    return "balanced" if len(free) > 1 else f"cuda:{current}"


def default_batch_tokens(device: torch.device) -> int:
    # A CPU is fastest while a batch's activations stay in its caches.
    return 1024 if device.type == "cpu" else 16_384
