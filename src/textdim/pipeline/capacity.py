"""The memory that one model job can get, and whether a model fits in it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from textdim.models.size import ModelSize, bytes_per_value
from textdim.pipeline.gpus import local_gpus

# A container's memory limit, in cgroup v2 and v1.
_CGROUP_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_MIN_GPU_WORKING_BYTES = 1e9


@dataclass(frozen=True)
class Capacity:
    byte_count: float
    gpu_count: int
    """With 0, `byte_count` is main memory."""

    def compute_required_bytes(self, size: ModelSize, dtype: str) -> float:
        """A job on a GPU halves its batches until they fit, so it can run in less memory."""
        if self.gpu_count:
            return 1.1 * size.parameters * bytes_per_value(dtype) + _MIN_GPU_WORKING_BYTES
        return size.running_bytes(dtype)

    def can_run(self, size: ModelSize, dtype: str) -> bool:
        return self.compute_required_bytes(size, dtype) <= self.byte_count

    def format_shortfall(self, size: ModelSize, dtype: str) -> str:
        """Return a predicate whose subject is the model."""
        return (
            f"needs at least {self.compute_required_bytes(size, dtype) / 1e9:,.1f} GB of "
            f"{'GPU' if self.gpu_count else 'main'} memory in {dtype}, and the limit is "
            f"{self.byte_count / 1e9:,.1f} GB"
        )


def get_local_capacity(max_gpu_count: int | None = None) -> Capacity:
    """Return the total memory of the `max_gpu_count` smallest GPUs, or else main memory."""
    gpu_bytes = sorted(local_gpus().values())[: max_gpu_count or None]
    return Capacity(sum(gpu_bytes) or get_main_memory_bytes(), len(gpu_bytes))


def get_main_memory_bytes() -> float:
    limits: list[float] = [psutil.virtual_memory().total]
    for path in _CGROUP_LIMIT_FILES:
        with suppress(OSError, ValueError):  # Without a limit, the file is absent or says "max".
            limits.append(int(Path(path).read_text()))
    return min(limits)
