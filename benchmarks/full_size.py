"""Time and memory of the paper's workflow as its corpus grows, with tiny stand-in models.

Two corpora go through every stage. Then the first one's per-text values are repeated, with noise,
to the paper's size, and go through the joins, the studies and the report.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import polars.selectors as cs

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from rehearsal import ROOT, Rehearsal, text

PAPER_ROWS, GENERATION_COPIES = 261_758, 400
SUMMARISING = ["join_corpus", "join_set", "analyse", "plot", "report"]


def usage(run, label, rules=None):
    timings = pl.concat(
        pl.read_csv(path, separator="\t", null_values=["-", "NA"]).select(
            pl.col("s", "max_rss").cast(pl.Float64),
            rule=pl.lit(path.relative_to(run.results / "work/timings").with_suffix("").parts[0]),
        )
        for path in (run.results / "work/timings").rglob("*.tsv")
    )
    return (
        timings.filter(pl.col("rule").is_in(rules) if rules else True)
        .group_by("rule")
        .agg(
            pl.sum("s").round().alias(f"{label}: s"),
            (pl.max("max_rss") / 1e3).round(1).alias(f"{label}: GB"),
        )
    )


def repeat(path, copies, keys, rows=None):
    """In place and under the same stamp. Texts get COLING's length."""
    table, random = pl.read_parquet(path), np.random.default_rng(0)
    if "human" in table:
        filler = pl.Series([text(row, 450, 200) for row in range(len(table))])
        table = table.with_columns(pl.col("text") + filler)
    table = pl.concat(
        table.with_columns(cs.by_name(keys, require_all=False).cast(pl.String) + f"/{copy}")
        for copy in range(copies)
    ).head(rows or copies * len(table))
    noisy = [name for name in table.select(cs.float()).columns if table[name].n_unique() > 20]
    table.with_columns(
        pl.col(name) * random.normal(1, 0.01, len(table)) for name in noisy
    ).write_parquet(path, metadata={"textdim": pl.read_parquet_metadata(path)["textdim"]})


def inflate(run, rows):
    copies, work = -(-PAPER_ROWS // rows), run.results / "work"
    repeat(work / "sets/corpus.parquet", copies, ["id"], PAPER_ROWS)
    repeat(run.results / "features/activations.parquet", copies, ["id"])
    repeat(work / "sets/model_size.parquet", copies, ["id"])
    for name in ("corpus", "model_size"):
        for path in work.glob(f"[sl]*/{name}/**/*.parquet"):
            repeat(path, copies, ["id"])
    for name in ("steering", "temperature"):
        for path in [work / f"sets/{name}.parquet", *work.glob(f"[sl]*/{name}/**/*.parquet")]:
            repeat(path, GENERATION_COPIES, ["id", "prompt_id"])


def dry_run_seconds():
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "snakemake", "--dry-run", "-s", ROOT / "Snakefile"]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[2000, 20_000])
    tables = []
    for rows in parser.parse_args().rows:
        compute = {"shards": 1, "threads": 1}
        with (
            TemporaryDirectory() as folder,
            Rehearsal(Path(folder), rows, compute=compute).served() as run,
        ):
            run.snakemake()
            tables.append(usage(run, f"{rows:,}"))
            if len(tables) == 1:
                inflate(run, rows)
                run.snakemake("report", "--forcerun", *SUMMARISING, "--allowed-rules", *SUMMARISING)
                full = usage(run, f"{PAPER_ROWS:,}", SUMMARISING)
                size = (run.results / "report.html").stat().st_size
    for table in [*tables[1:], full]:
        tables[0] = tables[0].join(table, on="rule", how="left")
    with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_hide_column_data_types=True):
        print(tables[0].sort("rule"))
    print(f"The report of {PAPER_ROWS:,} rows: {size / 1e6:.1f} MB")
    print(f"A dry run of the paper's config: {dry_run_seconds():.1f} s")


if __name__ == "__main__":
    main()
