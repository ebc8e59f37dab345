"""What a run was made from, read from the stamps in its files."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from textdim.pipeline.stamps import read_json, read_stamp
from textdim.report.run_folder import RunFolder


def provenance_tables(run: RunFolder) -> dict[str, pl.DataFrame]:
    work = run.path / "work"
    stamps = {path: read_stamp(path) for path in sorted(work.rglob("*.parquet"))}
    rows = {
        "Models": _models(run),
        "Data": [
            {"data set": path.stem, "source": _pairs(stamp["source"])}
            for path, stamp in stamps.items()
            if stamp.get("source") and path.stem in run.config["data"]
        ],
        "Software and hardware": _environments([s.get("environment", {}) for s in stamps.values()]),
        "Time per stage": _timings(work / "timings"),
    }
    return {title: pl.DataFrame(found) for title, found in rows.items() if found}


def _models(run: RunFolder) -> list[dict[str, Any]]:
    rows = []
    for name, settings in run.config["models"].items():
        pin = run.path / f"work/models/{name}.json"
        precision = run.path / f"work/precision/{settings['dtype']}.json"
        if pin.exists() and precision.exists() and read_json(pin)["id"] == settings["id"]:
            version = read_json(pin)["version"]
            rows.append(
                {"name": name, "id": settings["id"], "version": version, **read_json(precision)}
            )
    return rows


def _environments(environments: list[dict[str, str]]) -> list[dict[str, str]]:
    seen = defaultdict(set)
    for environment in environments:
        for name, value in environment.items():
            seen[name].add(value)
    return [{"part": name, "version": ", ".join(sorted(seen[name]))} for name in sorted(seen)]


def _timings(folder: Path) -> list[dict[str, Any]]:
    seconds: dict[str, list[float]] = defaultdict(list)
    for path in sorted(folder.rglob("*.tsv")):
        stage = path.relative_to(folder).with_suffix("").parts[0]
        seconds[stage] += pl.read_csv(path.read_bytes(), separator="\t")["s"].to_list()
    return [
        {
            "stage": stage,
            "jobs": len(times),
            "seconds, summed over each job's last run": round(sum(times)),
        }
        for stage, times in sorted(seconds.items(), key=lambda item: -sum(item[1]))
    ]


def _pairs(record: dict[str, Any]) -> str:
    return ", ".join(f"{key}: {value}" for key, value in record.items() if value)
