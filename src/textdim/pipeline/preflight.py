"""The checks of GPUs and memory that precede a workflow's downloads and model jobs."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

from textdim.errors import TextdimError
from textdim.pipeline import snakemake_compat
from textdim.pipeline.capacity import Capacity, get_local_capacity
from textdim.pipeline.device_probe import probe_devices
from textdim.pipeline.gpus import local_gpus
from textdim.pipeline.log import plain_errors
from textdim.pipeline.model_fit import Exclusion, ModelFit, format_encoder_error, format_exclusion
from textdim.pipeline.model_tasks import ModelTask, ModelTasks
from textdim.pipeline.plan import Plan
from textdim.pipeline.snakemake_compat import ExecutionMode
from textdim.pipeline.workload import CorpusSize, model_stages

_SCORING_SCRIPTS = ("score", "embed")


class Preflight:
    """Side studies' models are checked while the DAG is built, and encoders once it is complete.

    Only an input function or `onstart` may call a method, since the executor is unknown before.
    """

    def __init__(self, plan: Plan, workflow: Any) -> None:
        self.plan, self.workflow = plan, workflow
        self.tasks = ModelTasks(plan)
        self.probe = cache(probe_devices)
        self.fit = ModelFit(plan, self._get_native_dtype)
        self.decisions: dict[str, Exclusion | None] = {}
        self.get_exclusions = cache(self._find_exclusions)

    def list_fetched_models(self) -> list[str]:
        """Return the models that at least one task runs."""
        with plain_errors():
            tasks = [task for task in self._list_tasks() if not (task.study and self._decide(task))]
        return list(dict.fromkeys(task.model for task in tasks))

    def verify_scheduled_jobs(self) -> None:
        """Exit if torch cannot use the GPUs or an encoder does not fit. Save the decisions."""
        with plain_errors():
            started_tasks, fetched_models = self._find_scheduled_work()
            tasks = [task for task in self._list_tasks() if task.model in fetched_models]
            finished_models = {task.model for task in tasks if self.fit.is_finished(task)}
            tasks = started_tasks + [task for task in tasks if task.model not in finished_models]
            tasks = [task for task in tasks if not self.fit.is_finished(task)]
            if tasks and self._get_mode() is ExecutionMode.LOCAL and local_gpus():
                self.probe(len(local_gpus()))
            errors = {
                format_encoder_error(task.model, exclusion): None
                for task in tasks
                if not task.study and (exclusion := self._decide(task))
            }
            if errors:
                raise TextdimError("\n".join(errors))
        self.fit.save(started_tasks)

    def _find_exclusions(self, study: str) -> dict[str, str]:
        """Return, for each model that `study` runs without, the reason."""
        with plain_errors():
            tasks = self.tasks.list_study_tasks(study) if self.plan.studies[study].enabled else []
            return {task.model: found.reason for task in tasks if (found := self._decide(task))}

    def _list_tasks(self) -> list[ModelTask]:
        stages = model_stages(self.plan.config, CorpusSize())
        return [self.tasks.build_task(stage.name, stage.model) for stage in stages]

    def _find_scheduled_work(self) -> tuple[list[ModelTask], set[str]]:
        """Return the tasks with a scheduled job, and the models that will be fetched."""
        stages, fetched_models = dict[tuple[str, str], None](), set[str]()
        for job in snakemake_compat.list_scheduled_jobs(self.workflow):
            # Jobs are identified by their inputs, since a module's importer can rename the rules.
            model_path = Path(str(job.input.get("model")))
            if model_path.parent == Path(self.plan.work, "pins"):
                fetched_models.add(model_path.stem)
            elif model_path.parent == Path(self.plan.work, "models"):
                recipe_path = Path(job.input.recipe).relative_to(self.plan.recipes.folder)
                script = recipe_path.with_suffix("").parts[0]
                if script != "reduce":  # It reads stored embeddings.
                    stage = job.wildcards.set if script in _SCORING_SCRIPTS else script
                    stages[stage, model_path.stem] = None
        return [self.tasks.build_task(*stage) for stage in stages], fetched_models

    def _decide(self, task: ModelTask) -> Exclusion | None:
        if task.name not in self.decisions:
            exclusion = self.decisions[task.name] = self._compute_exclusion(task)
            if exclusion and task.study and self._get_mode() is not ExecutionMode.PASSIVE:
                logging.getLogger("textdim").warning(format_exclusion(task, exclusion))
        return self.decisions[task.name]

    def _compute_exclusion(self, task: ModelTask) -> Exclusion | None:
        mode = self._get_mode()
        if mode is ExecutionMode.PASSIVE:
            return self.fit.get_stored_exclusion(task)
        if mode is ExecutionMode.DRY_RUN:  # It may be a cluster's, so it excludes nothing new.
            stored = self.fit.get_stored_exclusion(task)
            fits = stored and self._get_local_capacity().can_run(stored.size, stored.dtype)
            return None if fits else stored
        try:
            return self.fit.decide_exclusion(task, self._get_capacity())
        except TextdimError as error:
            if not snakemake_compat.is_keep_going(self.workflow):
                raise
            # The model's own jobs will fail for the same cause, and the others can run.
            logging.getLogger("textdim").warning(f"Cannot check models.{task.model}: {error}")
            return None

    def _get_capacity(self) -> Capacity | None:
        if self._get_mode() is ExecutionMode.LOCAL:
            return self._get_local_capacity()
        compute = self.plan.config.compute
        if not (compute.cluster_gpu_gb and (gpu_count := compute.cluster_gpus_per_node)):
            return None
        return Capacity(1e9 * compute.cluster_gpu_gb * gpu_count, gpu_count)

    def _get_local_capacity(self) -> Capacity:
        return get_local_capacity(snakemake_compat.get_gpu_limit(self.workflow))

    def _get_native_dtype(self) -> str:
        """A login node cannot query the compute nodes, so it assumes the smaller dtype."""
        is_local = self._get_mode() is ExecutionMode.LOCAL
        return self.probe(len(local_gpus())) if is_local else "bfloat16"

    def _get_mode(self) -> ExecutionMode:
        return snakemake_compat.get_execution_mode(self.workflow)
