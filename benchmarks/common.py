"""What the benchmarks share: real texts and a timer."""

import argparse
import time
from pathlib import Path

import polars as pl


def texts_and_options(parser):
    parser.add_argument("texts", type=Path, help="Parquet file with a `text` column")
    parser.add_argument("--seed", type=int, default=1, help="picks the texts")
    arguments = parser.parse_args()
    column = pl.read_parquet(arguments.texts, columns=["text"])["text"]
    return column.drop_nulls().unique(maintain_order=True).shuffle(arguments.seed), arguments


def texts_from_command_line(description):
    return texts_and_options(argparse.ArgumentParser(description=description))[0]


def cpu_seconds(work, *arguments, repeats=1, **options):
    """The best of several timings, in processor time, which other programs disturb least."""
    timings = []
    for _ in range(repeats):
        start = time.process_time()
        work(*arguments, **options)
        timings.append(time.process_time() - start)
    return min(timings)
