"""Snakemake's job rate limit, on the installed Snakemake."""

import subprocess
import sys

import pytest

SNAKEFILE = """
from textdim.pipeline.scheduler import lift_default_rate_limit

onstart:
    lift_default_rate_limit(workflow)

onsuccess:
    print(getattr(workflow.scheduler.job_rate_limiter, "max_jobs", "no limit"))

rule all:
    output: touch("done")
"""


@pytest.mark.parametrize(
    ("arguments", "limit"), [([], "no limit"), (["--max-jobs-per-timespan", "5/1s"], "5")]
)
def test_only_a_limit_that_the_user_set_stays(tmp_path, arguments, limit):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    command = [sys.executable, "-m", "snakemake", "--cores", "1", *arguments]
    done = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == limit
