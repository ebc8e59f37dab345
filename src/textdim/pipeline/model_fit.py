"""Decide which models fit in memory, without downloading weights.

A run excludes a side study's model that does not fit. The decisions are stored in
`work/model_fit.json`, so that cluster jobs and a run with nothing to do need neither torch nor the
network. A task that has finished is never excluded.
"""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError
lazy from huggingface_hub.utils.tqdm import disable_progress_bars

from textdim.errors import TextdimError
from textdim.models.local import folder_state, local_folder
from textdim.models.size import ModelSize
from textdim.pipeline.capacity import Capacity
from textdim.pipeline.model_tasks import ModelTask
from textdim.pipeline.plan import Plan
from textdim.pipeline.stamps import read_json
lazy from textdim.models.hub import pin_model, size_before_download, size_of


class ModelSource(BaseModel):
    id: str
    revision: str | None
    dtype: str
    directory_state: str | None


class Exclusion(BaseModel):
    source: ModelSource
    size: ModelSize
    dtype: str
    reason: str


class FitRecord(BaseModel):
    started: dict[str, str] = {}
    """By task name, the settings hash with which its jobs last started."""
    exclusions: dict[str, Exclusion] = {}
    """By task name."""
    native_dtypes: dict[str, str] = {}
    """By capacity, what `dtype: auto` resolved to."""


class ModelFit:
    def __init__(self, plan: Plan, get_native_dtype: Callable[[], str]) -> None:
        self.plan, self.get_native_dtype = plan, get_native_dtype
        self.sizes: dict[str, ModelSize] = {}
        self.path = Path(plan.work, "model_fit.json")
        self.record = FitRecord()
        with suppress(FileNotFoundError, ValidationError):
            self.record = FitRecord.model_validate_json(self.path.read_bytes())

    def save(self, started_tasks: Iterable[ModelTask]) -> None:
        self.record.started |= {task.name: task.settings_hash for task in started_tasks}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = self.path.with_suffix(".partial")
        temporary_path.write_text(self.record.model_dump_json(indent=2), encoding="utf-8")
        temporary_path.replace(self.path)

    def is_finished(self, task: ModelTask) -> bool:
        return self.record.started.get(task.name) == task.settings_hash and task.has_results()

    def get_stored_exclusion(self, task: ModelTask) -> Exclusion | None:
        exclusion = self.record.exclusions.get(task.name)
        return exclusion if exclusion and exclusion.source == self._get_source(task.model) else None

    def decide_exclusion(self, task: ModelTask, capacity: Capacity | None) -> Exclusion | None:
        """Return why `task` cannot run, or None if it can. No `capacity` means no limit."""
        stored = self.get_stored_exclusion(task)
        self.record.exclusions.pop(task.name, None)
        if capacity is None or self.is_finished(task):
            return None
        exclusion = self._check_fit(task.model, capacity, stored)
        if exclusion and task.study:
            self.record.exclusions[task.name] = exclusion
        return exclusion

    def resolve_dtype(self, model: str, capacity: Capacity) -> str:
        dtype = self.plan.config.models[model].dtype
        if dtype != "auto":
            return dtype
        with suppress(FileNotFoundError):  # A run keeps the dtype that it started with.
            return str(read_json(self.plan.model_inputs(model)["precision"])["dtype"])
        key = repr(capacity)
        if key not in self.record.native_dtypes:
            self.record.native_dtypes[key] = self.get_native_dtype()
        return self.record.native_dtypes[key]

    def _check_fit(
        self, model: str, capacity: Capacity, stored: Exclusion | None
    ) -> Exclusion | None:
        if stored and not self._can_run(model, stored.size, capacity):
            return stored  # A new reason would rerun the study.
        try:
            size = self._get_size(model)
        except TextdimError as error:
            if not stored:
                raise
            logging.getLogger("textdim").warning(
                f"models.{model} fits now, but cannot be fetched: {error}"
            )
            return stored
        if self._can_run(model, size, capacity):
            return None
        dtype = self.resolve_dtype(model, capacity)
        reason = capacity.format_shortfall(size, dtype)
        return Exclusion(source=self._get_source(model), size=size, dtype=dtype, reason=reason)

    def _can_run(self, model: str, size: ModelSize, capacity: Capacity) -> bool:
        """Resolving `auto` may import torch, so it is skipped where the dtype does not matter."""
        if (fits := capacity.can_run(size, "float32")) == capacity.can_run(size, "bfloat16"):
            return fits
        return capacity.can_run(size, self.resolve_dtype(model, capacity))

    def _get_size(self, model: str) -> ModelSize:
        if model not in self.sizes:
            self.sizes[model] = self._read_fetched_size(model) or self._query_size(model)
        return self.sizes[model]

    def _read_fetched_size(self, model: str) -> ModelSize | None:
        source = self._get_source(model)
        with suppress(FileNotFoundError, TextdimError):
            pin = read_json(self.plan.model_inputs(model)["model"])
            if (pin["id"], pin["state"]) == (source.id, source.directory_state):
                return ModelSize(**pin["size"])
        return None

    def _query_size(self, model: str) -> ModelSize:
        settings = self.plan.config.models[model]
        directory = local_folder(settings.id)
        if directory and (directory / "config.json").is_file():  # A pin would hash the weights.
            return size_of(directory)
        with disable_progress_bars():
            return size_before_download(pin_model(settings.id, settings.revision))[0]

    def _get_source(self, model: str) -> ModelSource:
        settings = self.plan.config.models[model]
        directory = local_folder(settings.id)
        return ModelSource(
            id=settings.id,
            revision=settings.revision,
            dtype=settings.dtype,
            directory_state=folder_state(directory) if directory else None,
        )


def format_encoder_error(model: str, exclusion: Exclusion) -> str:
    advice = "set its `dtype` to bfloat16, " if exclusion.dtype == "float32" else ""
    return (
        f"The encoder {model} ({exclusion.source.id}) {exclusion.reason}. Use a machine with more "
        f"memory, {advice}or replace it in `encoders`."
    )


def format_exclusion(task: ModelTask, exclusion: Exclusion) -> str:
    return (
        f"studies.{task.study} will run without {task.model} ({exclusion.source.id}), which "
        f"{exclusion.reason}. A later run with more memory adds its rows."
    )
