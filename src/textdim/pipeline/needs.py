"""Cores, GPUs, memory and run time for the jobs whose needs grow with a model or a shard."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from textdim.errors import TextdimError
from textdim.models.size import ModelSize
from textdim.pipeline import workload
from textdim.pipeline.gpus import local_gpus
from textdim.pipeline.plan import Plan
from textdim.pipeline.stamps import read_json, read_stamp

_CLUSTER_THREADS = 8
# Operations a second on slow hardware, since a job that outruns its limit is killed.
_CORE_SPEED, _GPU_SPEEDS = 25e9, {"bfloat16": 30e12, "float32": 5e12}
_LIBRARIES_MB, _BESIDE_A_GPU_MB, _SPARE_MINUTES = 3000, 8000, 10


def gpus_for(size: ModelSize, dtype: str, card_bytes: float) -> int:
    return math.ceil(size.running_bytes(dtype) / card_bytes) if card_bytes else 0


class Needs:
    """Snakemake calls these once a job's inputs exist, and again with a higher `attempt`."""

    def __init__(self, plan: Plan, workflow: Any) -> None:
        self.config = plan.config
        self.plan = plan
        self.workflow = workflow
        self.model_job = {
            "gpu": self._gpus,
            "nodes": 1,  # Otherwise Slurm may allocate a job's GPUs on different nodes.
            "mem_mb": self._memory,
            "runtime": self._minutes,
            "batch_tokens": self.config.compute.batch_tokens or 0,
            "batch_rows": self.config.compute.batch_rows,
        }
        self.text_job = {
            "mem_mb": lambda wildcards, attempt: attempt * (_LIBRARIES_MB + 1000),
            "runtime": self._text_minutes,
        }

    def register_local_gpus(self) -> None:
        """So that as many model jobs run at once as there are cards."""
        if self._cards and "gpu" not in self.workflow.global_resources:
            self.workflow.register_resource("gpu", self._cards)
            # The executor is known only once the scheduler has taken its copy of the limits.
            self.workflow.scheduler.global_resources["gpu"] = self._cards

    def threads(self, wildcards: Any) -> int:
        if self.config.compute.threads:
            return self.config.compute.threads
        if self._on_a_cluster:
            return _CLUSTER_THREADS
        return max(int(self.workflow.cores) // max(self._cards, 1), 1)

    def one_gpu(self, wildcards: Any) -> int:
        return int(self._card_bytes > 0)

    @property
    def _on_a_cluster(self) -> bool:
        return bool(self.workflow.non_local_exec or self.workflow.remote_exec)

    @property
    def _cards(self) -> int:
        return 0 if self._on_a_cluster else len(local_gpus())

    @property
    def _card_bytes(self) -> float:
        if self._on_a_cluster:
            return 1e9 * self.config.compute.cluster_gpu_gb
        return min(local_gpus().values(), default=0)

    def _gpus(self, wildcards: Any, input: Any) -> int:
        gpu_count = gpus_for(*_size_and_dtype(input), self._card_bytes)
        max_count = self.config.compute.cluster_gpus_per_node if self._on_a_cluster else self._cards
        return min(gpu_count, max_count or gpu_count)

    def _memory(self, wildcards: Any, input: Any, rulename: str, attempt: int) -> int:
        size, dtype = _size_and_dtype(input)
        model_mb = _BESIDE_A_GPU_MB if self._card_bytes else size.running_bytes(dtype) / 1e6
        # Stored states are float32, and joining them copies them.
        states_mb = self._stage(wildcards, input, rulename).stored_states * size.width * 8 / 1e6
        return attempt * round(_LIBRARIES_MB + model_mb + states_mb)

    def _minutes(
        self, wildcards: Any, input: Any, rulename: str, threads: int, attempt: int
    ) -> int:
        size, dtype = _size_and_dtype(input)
        speed = _GPU_SPEEDS[dtype] if self._card_bytes else _CORE_SPEED * threads
        return _limit(self._stage(wildcards, input, rulename).job_seconds(size, speed), attempt)

    def _text_minutes(self, wildcards: Any, attempt: int) -> int:
        texts, tokens = workload.texts_and_tokens(self.config, self._corpus(), wildcards.set)
        shard = texts * tokens / self.plan.shards(wildcards.set)
        return _limit(shard / workload.PARSED_TOKENS_PER_SECOND, attempt)

    def _stage(self, wildcards: Any, input: Any, rulename: str) -> workload.Stage:
        name = wildcards.set if rulename in ("score", "embed") else rulename
        model, corpus = Path(input.model).stem, self._corpus()
        stages = workload.model_stages(self.config, corpus)
        # A file can be asked for by its path, though no study needs it.
        unplanned = workload.Stage(name, model, corpus.texts, corpus.tokens, 1, "")
        return next((s for s in stages if (s.name, s.model) == (name, model)), unplanned)

    def _corpus(self) -> workload.CorpusSize:
        with suppress(FileNotFoundError, TextdimError):  # It is still to be built.
            return workload.CorpusSize(
                **read_stamp(f"{self.plan.work}/sets/corpus.parquet")["size"]
            )
        return workload.CorpusSize()


def _size_and_dtype(input: Any) -> tuple[ModelSize, str]:
    return ModelSize(**read_json(input.model)["size"]), read_json(input.precision)["dtype"]


def _limit(seconds: float, attempt: int) -> int:
    return attempt * (_SPARE_MINUTES + math.ceil(2 * seconds / 60))
