"""Run the real workflow, from a copy of the checkout, on tiny models and made-up texts."""

import copy
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import polars as pl
import yaml
from tiny import random_text, save_tiny_model

ROOT = Path(__file__).parents[1]
AWKWARD = "<script>alert(1)</script> $x^$ {{ 7*7 }} {% raw %}"
DOMAINS = {"arxiv": 12, "cnn": 60, "wp": 200, f"={AWKWARD}": 100}


def coling_like():
    """Domains differ in vocabulary. Every eighth text is too short, and one is missing."""
    rows = [
        (f"{number}-{index}", domain, "gpt4" if index % 3 == 0 else "human", text)
        for number, (domain, vocabulary) in enumerate(DOMAINS.items())
        for index in range(16)
        for text in [random_text(60 + index if index % 8 == 7 else 155 + index, domain, vocabulary)]
    ]
    rows += [
        ("awkward", "wp", "human", f"{AWKWARD} {random_text(150)}"),
        ("void", "wp", "human", None),
    ]
    return pl.DataFrame(rows, schema=["id", "sub_source", "model", "text"], orient="row")


def write_nvidia_smi(directory, *gpu_mebibytes):
    """Write a fake nvidia-smi into `directory`, and return the environment that selects it."""
    directory.mkdir(exist_ok=True)
    rows = [f"{index}, GPU-{'abcd'[index]}, {size}" for index, size in enumerate(gpu_mebibytes)]
    (directory / "nvidia-smi").write_text("#!/bin/sh\n" + "".join(f"echo {row}\n" for row in rows))
    (directory / "nvidia-smi").chmod(0o755)
    return {"PATH": f"{directory}{os.pathsep}{os.environ['PATH']}"}


class TinyRun:
    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results/tiny"
        self.interpreter, self.config_files = Path(sys.executable), ["tiny.yaml"]
        for name in ("src", "scripts", "workflow", "profiles", "config", "envs"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
        shutil.copy(ROOT / "Snakefile", folder)
        for name in ("gemma2", "roberta", "gpt2"):
            save_tiny_model(name, folder / "models" / name)
        coling_like().write_parquet(folder / "dev.parquet")
        self.config = {
            "run": "tiny",
            "models": {
                "decoder": {"id": "models/gemma2", "dtype": "float32"},
                "encoder": {"id": "models/roberta", "dtype": "float32", "dump": True},
                "third": {"id": "models/gpt2", "dtype": "float32"},
            },
            "encoders": ["decoder", "encoder"],
            "primary": "decoder",
            "data": {
                "corpus": {"path": "dev.parquet"},
                "levels": {"format": "table", "path": "config/demo/levels.jsonl"},
                "prompts": {"format": "table", "path": "config/demo/prompts.jsonl"},
            },
            "scores": {"linguistics": False},
            "filter": {"encoders": ["decoder"], "phd_range": [0.5, 1000]},
            "studies": {"steering": False, "temperature": False, "model_size": {"models": []}},
            "compute": {"shards": 1, "threads": 1},
        }

    def copy_to(self, folder):
        """The same finished run in another folder, to change without disturbing other tests."""
        twin = copy.deepcopy(self)
        shutil.copytree(self.folder, folder)
        twin.folder, twin.results = folder, folder / "results/tiny"
        return twin

    def use_interpreter_at(self, directory):
        """Start Snakemake through a link to this environment at `directory`."""
        directory.symlink_to(sys.prefix)
        self.interpreter = directory / Path(sys.executable).relative_to(sys.prefix)

    def simulate_cuda(self):
        """Let GPUs that only nvidia-smi or Slurm lists pass the check. Jobs run on the CPU."""
        self.edit("src/textdim/models/hardware.py", 'device=f"cuda:{index}"', 'device="cpu"')

    def start(self, *arguments, **variables):
        (self.folder / "tiny.yaml").write_text(yaml.safe_dump(self.config))
        cores = [] if {"--cores", "--workflow-profile"} & set(arguments) else ["--cores", "2"]
        command = [self.interpreter, "-m", "snakemake", *arguments, *cores]
        return subprocess.Popen(
            [*command, "--configfile", *self.config_files],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder / "src")} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def snakemake(self, *arguments, fails=False, **variables):
        with self.start(*arguments, **variables) as process:
            output = process.stdout.read()
        assert (process.returncode != 0) == fails, output[-5000:]
        return output

    def planned(self, *targets):
        """How many jobs of each rule a dry run lists."""
        output = self.snakemake(*targets, "--dry-run")
        return Counter(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))

    def edit(self, path, old, new):
        file = self.folder / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def texts(self):
        return pl.read_parquet(self.results / "texts.parquet")
