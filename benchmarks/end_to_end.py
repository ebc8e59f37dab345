"""Texts to ID through each interface, start-up included, against the bare forward pass.

Each is a process of its own on one thread, timed in processor seconds. Those that are compared run
at the same time, so that the machine's changing speed touches them alike.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from common import texts_and_options

from textdim.models.hardware import native_dtype

ENCODER, DECODER = "FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M"
PLAIN = Path(__file__).with_name("plain_scripts.py")
API = "import polars, textdim; textdim.measure(polars.read_parquet('texts.parquet')['text'], {!r})"


def seconds(folder, arguments):
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = process.stdout.read()
        _, failed, usage = os.wait4(process.pid, 0)
    if failed:
        sys.exit(output)
    return usage.ru_utime + usage.ru_stime


def commands(model):
    plain = "texts.parquet", model
    measure = "measure", "texts.parquet", "--model", model, "--out", "out.parquet"
    return {
        "Bare forward pass": [PLAIN, "forward", *plain, native_dtype()],
        "`textdim.measure`": ["-c", API.format(model)],
        "`textdim measure`": ["-m", "textdim.cli", *measure],
        "Workflow, with the spectrum": ["-m", "textdim.cli", "run", "texts", "--cores", "1"],
        "The usual script": [PLAIN, "usual", *plain, "float32"],
    }


def compare(label, model, texts, ways=None):
    config = {
        "run": "bench",
        "models": {"main": {"id": model}},
        "encoders": ["main"],
        "data": {"corpus": {"format": "table", "path": "texts.parquet"}},
        "scores": {"linguistics": False, "literal": False, "matched_points": None},
        "compute": {"shards": 1},
    }
    with TemporaryDirectory() as folder:
        texts.to_frame().write_parquet(Path(folder, "texts.parquet"))
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
        chosen = dict(list(commands(model).items())[:ways])
        with ThreadPoolExecutor(len(chosen)) as threads:
            timings = list(threads.map(partial(seconds, folder), chosen.values()))
    for name, taken in zip(chosen, timings, strict=True):
        cells = f"{len(texts)} {label}", Path(model).name, name, f"{taken:.0f}"
        print("|", " | ".join(cells), f"| {taken / timings[0]:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="mixed texts")
    texts, options = texts_and_options(parser)
    words, count = texts.str.count_matches(r"\S+"), options.count
    print(f"| Texts | Model, {native_dtype()} | Way | Seconds | Over the bare pass |")
    print("|---|---|---|--:|--:|")
    compare("mixed", ENCODER, texts.head(count))
    compare("short", ENCODER, texts.filter(words.is_between(50, 100)).head(count), ways=2)
    compare("mixed", DECODER, texts.head(count // 5), ways=2)
    compare("long", DECODER, texts.filter(words > 1000).head(count // 40), ways=2)


if __name__ == "__main__":
    main()
