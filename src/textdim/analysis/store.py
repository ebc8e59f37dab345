"""Run a study and store its tables in `tables/<study>/`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from textdim.analysis.export import write_csv, write_latex
from textdim.analysis.study import Findings, Run, SkippedError
from textdim.errors import TextdimError
from textdim.pipeline.stamps import write_json, write_table


def run_study(name: str, recipe: Mapping[str, Any], files: Mapping[str, str], folder: Path) -> None:
    run = Run(files, **recipe["context"], excluded_models=list(recipe["exclusions"]))
    analyse = import_module(f"textdim.analysis.{name}").analyse
    about = {"title": recipe["title"], "notice": recipe["notice"], **recipe["context"]}
    about["inputs"] = sorted(files.values())
    about["exclusions"] = recipe["exclusions"]
    exclusion_notes = [
        f"{run.labels[model]} was left out because it {reason}"
        for model, reason in recipe["exclusions"].items()
    ]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if not run.settings["enabled"]:
            raise SkippedError("it is switched off in the config")
        if recipe["lacks_required_models"]:
            raise SkippedError("it lacks a model")
        findings: Findings = analyse(run)
    except SkippedError as reason:
        write_json(
            folder / "study.json", about | {"skipped": ". ".join([str(reason), *exclusion_notes])}
        )
        return
    _write_tables(findings.tables, folder, recipe["notice"], run.convention)
    for table_name, data in findings.plot_data.items():
        write_table(folder / f"{table_name}.parquet", data)
    if f"{run.primary}.phd_literal" in run.texts:
        with suppress(SkippedError, TextdimError):  # The literal filter may keep nothing.
            literal = analyse(replace(run, literal=True))
            _write_tables(literal.tables, folder / "literal", recipe["notice"], run.convention)
    caption = " ".join([findings.caption, *(f"{note}." for note in exclusion_notes)])
    write_json(folder / "study.json", about | {"caption": caption, "tables": list(findings.tables)})


def _write_tables(
    tables: Mapping[str, pl.DataFrame], folder: Path, notice: str | None, convention: str
) -> None:
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        write_table(folder / f"{name}.parquet", table, notice=notice, convention=convention)
        labelled = table.with_columns(notice=pl.lit(notice)) if notice else table
        write_csv(labelled, folder / f"{name}.csv")
        write_latex(table, folder / f"{name}.tex", notice)
