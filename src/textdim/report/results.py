"""A study's stored results, as figures and pages read them."""

from pathlib import Path
from typing import Any

import polars as pl

from textdim.pipeline.stamps import read_json


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.about: dict[str, Any] = read_json(folder / "study.json")
        self.encoders: list[str] = self.about["encoders"]
        self.primary: str = self.about["primary"]
        self.groups: list[str] = self.about["groups"]
        self.labels: dict[str, str] = self.about["labels"]

    def __getitem__(self, table: str) -> pl.DataFrame:
        return pl.read_parquet(self.folder / f"{table}.parquet", glob=False)

    def labelled(self, by_model: dict[str, Any]) -> dict[str, Any]:
        return {self.labels[model]: value for model, value in by_model.items()}

    def measure_name(self, column: str) -> str:
        matched = f"PHD of the first {self.about['matched_points']} tokens"
        return {"phd": "PHD", "phd_matched": matched}.get(column, column)
