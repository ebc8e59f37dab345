"""What a run has on disk, finished or not."""

from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from textdim.claims.claim import read_claims
from textdim.claims.judge import judge
from textdim.claims.relation import Setup
from textdim.errors import TextdimError
from textdim.pipeline.outdated import is_outdated
from textdim.pipeline.stamps import FORMAT_VERSION, read_json
from textdim.report.results import Results


class RunFolder:
    def __init__(self, path: Path) -> None:
        if not (path / "run.json").is_file():
            raise TextdimError(
                f"{path} has no run.json. Give a run's folder, such as results/demo."
            )
        record = read_json(path / "run.json")
        if record["format"] > FORMAT_VERSION:
            raise TextdimError(f"{path} was made by a newer textdim. Upgrade to read it.")
        self.path = path
        self.config: dict[str, Any] = record["config"]
        self.titles: dict[str, str] = record["titles"]

    def current(self, name: str) -> Path | None:
        """An output, unless it is missing or an unfinished run was about to replace it."""
        path = self.path / name
        return path if path.exists() and not is_outdated(self.path, name) else None

    @cached_property
    def texts(self) -> pl.LazyFrame | None:
        path = self.current("texts.parquet")
        return pl.scan_parquet(path, glob=False) if path else None

    @cached_property
    def studies(self) -> dict[str, Results]:
        """The studies that have finished, or were skipped with a reason."""
        folders = {name: self.current(f"tables/{name}") for name in self.titles}
        return {
            name: Results(folder)
            for name, folder in folders.items()
            if folder and (folder / "study.json").exists()
        }

    @cached_property
    def missing(self) -> dict[str, str]:
        """Why each study without results has none."""
        reasons = {name: "Not run." for name in self.titles if name not in self.studies}
        return reasons | {
            name: f"Skipped: {results.about['skipped']}."
            for name, results in self.studies.items()
            if "skipped" in results.about
        }

    @cached_property
    def setup(self) -> Setup:
        count = None if self.texts is None else self.texts.select(pl.len()).collect().item()
        exclusions = {
            name: results.about.get("exclusions", {}) for name, results in self.studies.items()
        }
        return Setup(self.config, count, exclusions)

    def list_exclusion_notes(self) -> list[str]:
        return [
            f"The study {study} ran without {self.studies[study].labels[model]}, which {reason}."
            for study, exclusions in self.setup.exclusions.items()
            for model, reason in exclusions.items()
        ]

    @cached_property
    def claims(self) -> pl.DataFrame:
        claims = read_claims()
        unknown = {claim.study: "Not run." for claim in claims if claim.study not in self.titles}
        return judge(claims, self.setup, self.path / "tables", self.missing | unknown)
