"""The real workflow, from training an SAE to the figures, with tiny models."""

import json
import re
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import polars as pl
import pytest
from snakemake.utils import update_config
from tiny import random_text

from textdim.sae.store import direction, read_about

ROOT = Path(__file__).parents[2]
STUDIES = ["features", "steering", "temperature"]
NEED_PHD = {"correlate_features", "activate_features", "steer"}
MODEL_JOBS = NEED_PHD | {"train_sae", "calibrate_saes", "sweep_temperature"}


@pytest.fixture(scope="module")
def workflow(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("causal")
    chat = shutil.copytree(tiny_model("qwen3"), folder / "chat")
    (chat / "chat_template.jinja").write_text("{{ messages[0].content }}:")
    texts = [random_text(80 + row, row, vocabulary=20 + 4 * row) for row in range(40)]
    pl.DataFrame({"text": texts, "domain": ["a", "b"] * 20}).write_parquet(folder / "texts.parquet")
    prompts = {"chat": ["ba", "ce di", None], "continuation": ["fo", None, "gu ha"]}
    pl.DataFrame(prompts).write_parquet(folder / "prompts.parquet")
    sizes = {"prompts": 3, "new_tokens": 70}
    config = {
        "run": "tiny",
        "models": {
            "tiny": {"id": tiny_model("llama"), "dtype": "float32"},
            "chat": {"id": str(chat), "dtype": "float32"},
        },
        "saes": {"own": {"model": "tiny", "block": 2, "train": {"width": 64, "steps": 100}}},
        "encoders": ["tiny"],
        "primary": "tiny",
        "data": {
            "corpus": {"format": "table", "path": "texts.parquet"},
            "prompts": {"format": "table", "path": "prompts.parquet"},
        },
        "scores": {"linguistics": False, "matched_points": 60},
        "filter": {"min_tokens": 60},
        "studies": {
            "features": {"per_sign": 2},
            "steering": sizes | {"base": "tiny", "per_sign": 1, "strengths": [0.5, 1]},
            "temperature": sizes | {"instruct": "chat", "temperatures": [0.5, 1]},
        },
        "compute": {"shards": 1, "threads": 1},
    }

    def snakemake(*options, **overlay):
        update_config(changed := deepcopy(config), overlay)
        (folder / "run.json").write_text(json.dumps(changed))
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", *STUDIES, *options]
        done = subprocess.run(
            [*command, "--cores", "2", "--configfile", "run.json"],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return set(re.findall(r"rule (\w+):", done.stdout + done.stderr))

    assert snakemake() >= MODEL_JOBS
    return folder / "results" / "tiny", snakemake


def test_every_stage_leaves_its_results(workflow):
    results, _ = workflow
    for study in STUDIES:
        assert list((results / "figures" / study).glob("*.png"))
        assert list((results / "tables" / study / "literal").glob("*.parquet"))
    # Each set has the two prompts of its kind.
    steered = pl.read_parquet(results / "sets" / "steering.parquet")
    counts = dict(steered["condition"].value_counts().rows())
    assert counts == {"unsteered": 2, "feature": 8, "control": 8}
    assert steered["text"].n_unique() == 18
    assert steered["phd_matched"].count() > 9
    assert len(pl.read_parquet(results / "sets" / "temperature.parquet")) == 4


def test_the_two_passes_agree(workflow):
    results, _ = workflow
    first = pl.read_parquet(results / "features" / "correlations.parquet").rename({"part": "texts"})
    second = pl.read_parquet(results / "tables" / "features" / "correlations.parquet")
    both = second.join(first, ["sae", "index", "aggregate", "scope", "texts"])
    assert len(both) == 4 * 2 * 2
    assert both["value"].to_list() == pytest.approx(both["r"].to_list(), abs=1e-4)


def test_a_change_reruns_only_what_depends_on_it(workflow):
    _, snakemake = workflow
    judged = {"steering": {"coherence": {"surprisal": 2}}, "temperature": {"low": 1}}
    jobs = snakemake("--dry-run", encoders=["tiny", "chat"], studies=judged)
    assert "score" in jobs
    assert not jobs & MODEL_JOBS
    assert snakemake("--dry-run", estimators={"reruns": 4}) & MODEL_JOBS == NEED_PHD
    off = dict.fromkeys(STUDIES, False)
    assert snakemake("--dry-run", "--forceall", studies=off) == {"analyse", "plot", *STUDIES}


def test_a_local_sae_is_copied_into_the_run(workflow):
    results, snakemake = workflow
    trained = results / "work" / "saes" / "own"
    local = {"own": {"train": None, "path": str(trained)}}
    assert snakemake("--until", "pin_sae", run="other", saes=local) == {"pin_sae"}
    pinned = results.with_name("other") / "work" / "saes" / "own" / "about.json"
    assert read_about(pinned).block == 2
    assert direction(pinned, 5).equal(direction(trained / "about.json", 5))
