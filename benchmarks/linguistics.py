"""CPU time of all linguistic metrics against a bare spaCy parse, and against text length.

Usage: python benchmarks/linguistics.py TEXTS.parquet
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

# Thread pools read these when they are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import polars as pl
import spacy

from textdim.language import linguistics
from textdim.language.document import split_paragraphs
from textdim.language.parser import fetch_spacy_model
from textdim.language.pipeline import load_pipeline

BATCH_SIZES = (16, 64, 256)
TEXTS_PER_TURN = 50
LENGTHS = (5_000, 50_000)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def bare_parse(texts: list[str], nlp: spacy.Language, batch_size: int) -> None:
    paragraphs = (paragraph for text in texts for paragraph in split_paragraphs(text))
    for _ in nlp.pipe(paragraphs, batch_size=batch_size):
        pass


def compare_with_bare_parse(texts: list[str]) -> None:
    stock = spacy.load(fetch_spacy_model(), exclude=["ner", "senter"])
    parses = {
        f"bare parse, batch {n}": partial(bare_parse, nlp=stock, batch_size=n) for n in BATCH_SIZES
    }
    with_numpy = partial(bare_parse, nlp=load_pipeline().nlp, batch_size=64)
    contenders = {**parses, "parse, NumPy's products": with_numpy, "all metrics": linguistics}
    seconds = dict.fromkeys(contenders, 0.0)
    # Short turns spread the machine's changing load evenly over the contenders.
    for start in range(0, len(texts), TEXTS_PER_TURN):
        turn = texts[start : start + TEXTS_PER_TURN]
        # Otherwise the first contender alone would pay for filling the caches.
        linguistics(turn)
        bare_parse(turn, stock, 64)
        for name, work in contenders.items():
            seconds[name] += cpu_seconds(partial(work, turn))
    words = sum(len(text.split()) for text in texts)
    fastest_parse = min(seconds[name] for name in parses)
    print(f"{len(texts):,} texts, {words:,} words; time over the fastest bare parse")
    for name, taken in seconds.items():
        print(f"  {name:<24}{taken / fastest_parse:5.2f}{words / taken:10,.0f} words/s")


def compare_lengths(texts: list[str]) -> None:
    """The long text repeats the short one, so that only the length differs."""
    short, long = LENGTHS
    words = list(islice(cycle(word for text in texts for word in text.split()), short))
    print(f"Time per word at {long:,} words over that at {short:,}")
    for layout, separator in (("100-word paragraphs", "\n"), ("one paragraph", " ")):
        text = separator.join(" ".join(words[i : i + 100]) for i in range(0, short, 100))
        repeats = long // short
        apart = cpu_seconds(partial(linguistics, [text] * repeats))
        joined = cpu_seconds(partial(linguistics, [separator.join([text] * repeats)]))
        print(f"  {layout:<24}{joined / apart:5.2f}{long / joined:10,.0f} words/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parquet", type=Path, help="a Parquet file with a `text` column")
    parser.add_argument("--texts", type=int, default=200, help="how many texts to sample")
    arguments = parser.parse_args()
    column = pl.read_parquet(arguments.parquet, columns=["text"])["text"].drop_nulls()
    texts = column.sample(min(arguments.texts, len(column)), seed=0).to_list()
    linguistics(["Start-up is not timed."])
    compare_with_bare_parse(texts)
    compare_lengths(texts)


if __name__ == "__main__":
    main()
