"""What changed between two runs: settings, per-text values and verdicts."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl

from textdim.analysis import stats
from textdim.analysis.export import with_interval
from textdim.pipeline.stamps import read_stamp
from textdim.report.run_folder import RunFolder
from textdim.scoring.columns import ESTIMATORS


def compare_runs(first: Path, second: Path) -> str:
    a, b = RunFolder(first), RunFolder(second)
    sections = {"Settings": _settings(a, b), "Per-text values": _values(a, b)}
    if not (a.setup.own_corpus and b.setup.own_corpus):
        sections["Verdicts"] = _verdicts(a, b)
    parts = [f"A: {first}\nB: {second}"]
    parts += [
        "\n  ".join([title, *(lines or ["No difference."])]) for title, lines in sections.items()
    ]
    return "\n\n".join(parts)


def _settings(a: RunFolder, b: RunFolder) -> list[str]:
    before, after = (dict(_flattened(_facts(run))) for run in (a, b))
    # A model that only one run defines shows in the setting that names it.
    shared = a.config["models"].keys() & b.config["models"].keys()
    return [
        f"{key}: {before.get(key, 'unset')} → {after.get(key, 'unset')}"
        for key in before | after
        if before.get(key) != after.get(key)
        and key != "run"
        and (".resolved_" not in key or (key in before and key in after))
        and (not key.startswith("models.") or key.split(".")[1] in shared or key.endswith(".id"))
    ]


def _facts(run: RunFolder) -> dict[str, Any]:
    """The config, and what it resolved to: equal settings can still mean other files."""
    path = run.current("texts.parquet")
    stamp = read_stamp(path) if path else {}
    models = {
        name: settings
        | {
            f"resolved_{key}": stamp.get("models", {}).get(name, {}).get(key)
            for key in ("version", "dtype")
        }
        for name, settings in run.config["models"].items()
    }
    return run.config | {
        "models": models,
        "corpus_checksum": (stamp.get("source") or {}).get("sha256"),
    }


def _flattened(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(inner, f"{key}.{name}" if key else name)
    elif value is not None:
        yield key, json.dumps(value, ensure_ascii=False)


def _values(a: RunFolder, b: RunFolder) -> list[str]:
    if a.texts is None or b.texts is None:
        return ["A run has no finished texts.parquet."]
    primaries = (a.config["primary"], b.config["primary"])
    same = [(name, name) for name in a.config["encoders"] if name in b.config["encoders"]]
    pairs = list(dict.fromkeys([primaries, *same]))
    both = _measured(a.texts, "a").join(_measured(b.texts, "b"), ["id", "text"]).collect()
    if both.is_empty():
        return ["The runs share no text with the same id."]
    rows = [["A → B", "value", "texts", "r", "mean of B − A"]]
    for (old, new), name in product(pairs, ESTIMATORS):
        x, y = (
            both.get_column(key, default=None) for key in (f"a.{old}.{name}", f"b.{new}.{name}")
        )
        if x is None or y is None:  # A run from before the estimator was added.
            continue
        found = (stats.correlation(x, y), stats.mean(y - x))
        cells = [with_interval(stat.value, stat.low, stat.high) for stat in found]
        rows.append([f"{old} → {new}", name, f"{found[1].n:,}", *cells])
    moved = (both["a.kept"] != both["b.kept"]).sum()
    return [f"{len(both):,} shared texts; {moved:,} are kept in only one run.", *_aligned(rows)]


def _measured(texts: pl.LazyFrame, prefix: str) -> pl.LazyFrame:
    values = pl.col("kept", rf"^.*\.({'|'.join(ESTIMATORS)})$").name.prefix(f"{prefix}.")
    return texts.select("id", pl.col("text").hash(), values)


def _verdicts(a: RunFolder, b: RunFolder) -> list[str]:
    rows = [
        [old["id"], *(f"{claim['verdict']} {_value(claim)}" for claim in (old, new))]
        for old, new in zip(a.claims.to_dicts(), b.claims.to_dicts(), strict=True)
        if old["verdict"] != new["verdict"]
    ]
    return _aligned([["claim", f"A, {a.setup.kind}", f"B, {b.setup.kind}"], *rows]) if rows else []


def _value(claim: dict[str, Any]) -> str:
    return with_interval(claim["value"], claim["low"], claim["high"])


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
