"""`report.html`: one file that shows a whole run, offline."""

import base64
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from textdim.analysis.export import as_strings, number, with_interval, write_csv, write_latex
from textdim.claims.judge import verdict_counts
from textdim.pipeline.stamps import as_metadata, read_json
from textdim.report.cards import feature_cards, steered_pairs
from textdim.report.provenance import provenance_tables
from textdim.report.results import Results
from textdim.report.run_folder import RunFolder

TEMPLATES = Path(__file__).with_name("templates")
_KINDS = {
    "reproduction": "a reproduction",
    "replication": "a replication",
    "no evidence": "no evidence about the paper",
}
_TABLE_ROWS = 150
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 1000, 700


def build_report(folder: Path) -> str:
    """Write the claims and the page from whatever has finished. Returns the lines to print."""
    run = RunFolder(folder)
    run.claims.write_parquet(folder / "claims.parquet", metadata=as_metadata({}))
    write_csv(run.claims, folder / "claims.csv")
    summary = run.claims.select("where", "claim", "paper", "value", "low", "high", "n", "verdict")
    write_latex(summary, folder / "claims.tex", f"This run is {_KINDS[run.setup.kind]}.")
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"number": number, "with_interval": with_interval}
    page = environment.get_template("page.html").render(
        run=run,
        kind=_KINDS[run.setup.kind],
        counts=verdict_counts(run.claims),
        studies=[_study(run, name) for name in run.titles if name not in run.missing],
        sample=_sample(run),
        provenance={title: _table(rows) for title, rows in provenance_tables(run).items()},
        config=yaml.safe_dump(
            run.config, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    return _closing_lines(run)


def _closing_lines(run: RunFolder) -> str:
    lines = []
    if not run.setup.own_corpus:
        counts = ", ".join(f"{count} {name}" for name, count in verdict_counts(run.claims).items())
        lines.append(
            f"This run is {_KINDS[run.setup.kind]}, in the {run.setup.convention} convention. "
            f"Claims: {counts}."
        )
    if unfinished := [name for name in run.titles if name not in run.studies]:
        lines.append(f"Not run: {', '.join(unfinished)}.")
    return "\n".join([*lines, *run.list_exclusion_notes(), f"Report: {run.path / 'report.html'}"])


def _study(run: RunFolder, name: str) -> dict[str, Any]:
    results = run.studies[name]
    listing = run.path / f"figures/{name}/figures.json"
    stems = read_json(listing) if run.current(f"figures/{name}") and listing.exists() else []
    return {
        "name": name,
        "title": run.titles[name],
        "caption": results.about["caption"],
        "figures": [_figure(run.path / f"figures/{name}/{stem}.png") for stem in stems],
        "tables": {table: _table(_labelled(results, table)) for table in results.about["tables"]},
        "cards": feature_cards(results) if name == "features" else [],
        "steered": steered_pairs(results) if name == "steering" else [],
    }


def _figure(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    pixels = int.from_bytes(content[16:20])  # A PNG's width.
    return {
        "name": path.stem,
        "width": round(pixels * 0.6),
        "data": base64.b64encode(content).decode(),
    }


def _labelled(results: Results, table: str) -> pl.DataFrame:
    models = cs.by_name("model", "other_model", require_all=False) & cs.string()
    return results[table].with_columns(models.replace(results.labels))


def _table(rows: pl.DataFrame) -> dict[str, Any]:
    header, cells, numeric = as_strings(rows.head(_TABLE_ROWS))
    return {"header": header, "rows": cells, "numeric": numeric, "total": len(rows)}


def _sample(run: RunFolder) -> dict[str, Any] | None:
    if run.texts is None:
        return None
    primary = run.config["primary"]
    rows = run.texts.select(
        "id",
        pl.col("domain").alias("group" if run.setup.own_corpus else "domain"),
        "generator",
        pl.col(f"{primary}.n_tokens").alias("tokens"),
        *(pl.col(f"{model}.phd").alias(f"PHD, {model}") for model in run.config["encoders"]),
        note=pl.when(~pl.col("long_enough"))
        .then(pl.lit("too short"))
        .otherwise(
            pl.coalesce(f"{primary}.reason", pl.when(~pl.col("kept")).then(pl.lit("out of range")))
        ),
        text=pl.col("text").str.head(_SAMPLED_CHARACTERS),
    ).collect()
    shown = rows.sample(min(len(rows), _SAMPLED_TEXTS), seed=run.config["seed"])
    shown = shown.select(column for column in shown if column.count())
    header, cells, numeric = as_strings(shown)
    return {"header": header, "rows": cells, "numeric": numeric, "total": len(rows)}
