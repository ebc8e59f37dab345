"""The shipped Slurm profile, on a real Slurm."""

import re
import subprocess

import pytest
from polars.testing import assert_frame_equal
from slurm import one_node_slurm, why_not
from tiny_run import TinyRun

pytestmark = pytest.mark.slow
IMPATIENT = ["--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1"]


def test_slurm_gives_the_local_values_and_more_on_a_retry(tmp_path):
    if reason := why_not():
        pytest.skip(reason)
    local, cluster = TinyRun(tmp_path / "local"), TinyRun(tmp_path / "cluster")
    local.snakemake("texts")
    cluster.simulate_cuda()
    cluster.use_interpreter_at(tmp_path / "my env")
    # The decoder needs two GPUs of this size, and each job parses the override again.
    cluster.config["compute"] |= {"cluster_gpu_gb": 0.6, "cluster_gpus_per_node": 2}
    cluster.config["data"]["corpus"]["sample"] = 5
    override = ["--config", "data={corpus: {sample: null}}"]
    # The decoder's job fails once, and says which GPU it had.
    note = 'import os\nwith open("cards", "a+") as seen:\n'
    note += '    print(os.environ["CUDA_VISIBLE_DEVICES"], file=seen)\n    assert seen.tell() > 4\n'
    cluster.edit("scripts/score.py", "with logged(", f"{note}with logged(")
    with one_node_slurm():
        output = cluster.snakemake("texts", "--workflow-profile", "slurm", *IMPATIENT, *override)
        jobs = subprocess.check_output(["scontrol", "show", "jobs", "--oneliner"], text=True)
    assert_frame_equal(cluster.texts(), local.texts())
    assert set((cluster.folder / "cards").read_text().split()) == {"0,1"}
    assert "localrule fetch_model" in output

    def asked(rule, field):
        own = [job for job in jobs.splitlines() if f"Comment=rule_{rule}" in job]
        return [re.search(rf"{field}=(\S+)|$", job)[1] for job in own]

    assert asked("score", "TresPerJob") == ["gres:gpu:2"] * 2
    assert re.search(r"rule score:.*?resources: [^\n]*nodes=1", output, re.DOTALL)
    assert asked("join_corpus", "TresPerJob") == [None]
    assert asked("score", "TimeLimit") == ["00:11:00", "00:22:00"]
    assert asked("score", "MinMemoryNode") == ["11000M", "22000M"]
