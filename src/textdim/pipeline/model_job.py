"""Load the exact model that the run pinned, on the job's own GPUs."""

from typing import Any

from textdim.errors import TextdimError
from textdim.models.hardware import verify_gpus
from textdim.models.hub import PinnedModel, fetched_files
from textdim.models.loading import LoadedModel, load_model
from textdim.models.settings import ModelSettings
from textdim.models.size import ModelSize
from textdim.pipeline.capacity import get_local_capacity
from textdim.pipeline.gpus import claim_gpus
from textdim.pipeline.stamps import read_json


def load_pinned(job: Any, settings: dict[str, Any]) -> LoadedModel:
    pin, dtype = read_json(job.input.model), read_json(job.input.precision)["dtype"]
    # The run's own check cannot see a compute node, nor an edit to the texts of a finished task.
    capacity, size = get_local_capacity(), ModelSize(**pin["size"])
    if not capacity.can_run(size, dtype):
        raise TextdimError(
            f"{pin['id']} {capacity.format_shortfall(size, dtype)}. Run again to continue without "
            "a side study's model. On a cluster, first check `compute.cluster_gpu_gb` and "
            "`compute.cluster_gpus_per_node`."
        )
    gpu_count = job.resources.get("gpu", 0)
    claim_gpus(gpu_count)
    verify_gpus(gpu_count)
    directory = fetched_files(PinnedModel(pin["id"], pin["version"], pin["state"]))
    return load_model(ModelSettings(**settings | {"dtype": dtype}), directory)
