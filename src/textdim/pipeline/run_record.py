"""`run.json`: the resolved config, stored beside the results that it makes."""

from pathlib import Path
from typing import Any

from textdim.config.schema import Config
from textdim.pipeline.outdated import note_outdated
from textdim.pipeline.stamps import FORMAT_VERSION, write_json


def run_record(config: Config) -> dict[str, Any]:
    titles = {name: field.description for name, field in type(config.studies).model_fields.items()}
    resolved = config.model_dump(mode="json", exclude={"preset"})
    resolved["filter"]["encoders"] = config.filter_encoders
    return {"format": FORMAT_VERSION, "config": resolved, "titles": titles}


def start_run(config: Config, results: Path, dag: Any) -> None:
    planned, to_make = (
        [str(file) for job in jobs for file in job.output]
        for jobs in (dag.jobs, dag.needrun_jobs())
    )
    note_outdated(results, planned, to_make)
    write_json(results / "run.json", run_record(config))
