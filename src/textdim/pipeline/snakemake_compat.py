"""Workarounds for Snakemake's behaviour, and queries of its internal state."""

import os
import shlex
import sys
from enum import Enum, auto
from pathlib import Path
from typing import Any

from textdim.config.loading import apply_overrides, reject_duplicate_keys
from textdim.errors import TextdimError


class ExecutionMode(Enum):
    LOCAL = auto()
    CLUSTER = auto()
    """The main process, which submits jobs."""
    DRY_RUN = auto()
    PASSIVE = auto()
    """A job's own Snakemake process, or a command that runs no job, such as `--report`."""


def get_execution_mode(workflow: Any) -> ExecutionMode:
    """The executor is set after the Snakefile is parsed and before the DAG is built."""
    if not workflow.is_main_process or workflow.executor_plugin is None or workflow.touch:
        return ExecutionMode.PASSIVE
    if workflow.dryrun:
        return ExecutionMode.DRY_RUN
    return ExecutionMode.LOCAL if workflow.local_exec else ExecutionMode.CLUSTER


def get_gpu_limit(workflow: Any) -> int | None:
    """Return N of `--resources gpu=N`."""
    limit: int | None = workflow.global_resources.get("gpu").value
    return limit


def is_keep_going(workflow: Any) -> bool:
    return bool(workflow.execution_settings.keep_going)


def list_scheduled_jobs(workflow: Any) -> list[Any]:
    return list(workflow.dag.needrun_jobs())


def reparse_config(workflow: Any, config: dict[str, Any]) -> None:
    """Reject repeated keys in the config files, and apply `--config` to `config` as YAML.

    Snakemake keeps only the last of repeated keys, and reads nested `--config` values as strings.
    """
    for path in workflow.configfiles:
        reject_duplicate_keys(Path(path))
    if not workflow.modifier.skip_configfile:  # A module's config comes from its importer.
        apply_overrides(config, workflow.config_settings.config_args or [])


def make_interpreter_shell_safe() -> None:
    """Have jobs find Python on PATH if its path needs quoting, which Snakemake omits."""
    if shlex.quote(sys.executable) == sys.executable:
        return
    directory, name = os.path.split(sys.executable)
    if os.pathsep in directory or shlex.quote(name) != name:
        raise TextdimError(
            f"Snakemake cannot start jobs with the interpreter {sys.executable!r}, because it does "
            "not quote that path. Create the environment at a path without spaces or special "
            "characters."
        )
    os.environ["PATH"] = os.pathsep.join([directory, os.environ.get("PATH", os.defpath)])
    sys.executable = name
