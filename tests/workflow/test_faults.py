"""After a fault, the next run gives an undisturbed run's values or names the file to delete."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from loopback import serving
from polars.testing import assert_frame_equal
from tiny_run import TinyRun

from textdim.pipeline.stamps import read_stamp

pytestmark = pytest.mark.slow
SHARD = "work/scores/corpus/decoder/1.parquet"
# The line to wait for, and the seconds from there to the kill.
MOMENTS = [
    ("Building DAG", 0.05),
    ("rule pin_model", 0.3),
    ("rule build_texts", 0.4),
    ("rule choose_precision", 0.5),
    ("rule (score|embed)", 1),
    ("rule (score|embed)", 5),
    ("(Rule: score)", 0),
    ("rule reduce", 2.2),
    ("rule join_corpus", 0.3),
    ("rule plot", 0.8),
]


def sharded(folder):
    run = TinyRun(folder)
    run.config["compute"]["shards"] = 2
    return run


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    run = sharded(tmp_path_factory.mktemp("undisturbed"))
    run.snakemake("genres")
    return run


def test_ten_kills_cost_only_the_unfinished_shards(undisturbed, tmp_path):
    run, finished = sharded(tmp_path), {}
    for line, delay in MOMENTS:
        with run.start("genres") as process:
            wanted = [line.replace("(score|embed)", rule) for rule in ("score", "embed")]
            assert any(part in said for said in process.stdout for part in wanted), line
            time.sleep(delay)
            os.killpg(process.pid, signal.SIGKILL)
        for spare in run.results.rglob("*.spare"):
            finished.setdefault(spare.with_suffix(""), spare.stat().st_ino)
        if line == "rule plot":
            assert "--unlock" in run.snakemake("genres", fails=True)
        run.snakemake("--unlock")
    run.snakemake("genres")
    assert_frame_equal(run.texts(), undisturbed.texts())
    assert len(finished) == 4
    assert {path: path.stat().st_ino for path in finished} == finished


@pytest.mark.parametrize("name", [SHARD, "embeddings/corpus/encoder/0.parquet", "texts.parquet"])
def test_a_truncated_file_is_named(undisturbed, tmp_path, name):
    run = undisturbed.copy_to(tmp_path / "copy")
    os.truncate(run.results / name, 1000)
    assert f"{name} is damaged" in run.snakemake("genres", fails=True)
    (run.results / name).unlink()
    run.snakemake("genres")
    assert_frame_equal(run.texts(), undisturbed.texts())


@contextmanager
def small_disk(folder, size):
    folder.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def test_a_full_disk_is_named_and_costs_nothing(undisturbed, tmp_path):
    run = sharded(tmp_path)
    with small_disk(run.results, "4m"):
        (ballast := run.results / "ballast").write_bytes(bytes(3_500_000))
        output = run.snakemake("genres", fails=True)
        assert "Could not write results/tiny/" in output
        ballast.unlink()
        run.snakemake("genres")
        assert_frame_equal(run.texts(), undisturbed.texts())


@pytest.mark.parametrize("fault", ["cut short", "error page", "error page without a type"])
def test_a_bad_download_is_named_and_not_kept(undisturbed, tmp_path, fault):
    run = sharded(tmp_path)
    whole, page = (run.folder / "dev.parquet").read_bytes(), b"<html>Too busy</html>"
    answers = {
        "cut short": (200, {"Content-Length": len(whole)}, whole[:500]),
        "error page": (200, {"Content-Type": "text/html"}, page),
        "error page without a type": (200, {}, page),
    }
    with serving(lambda _: answers[fault]) as url:
        run.config["data"]["corpus"] = {"url": f"{url}/dev.parquet"}
        said = run.snakemake("corpora", fails=True).partition("Error in textdim")[2]
        assert "dev.parquet" in said.splitlines()[0]
        answers[fault] = 200, {}, whole
        run.snakemake("corpora")
    corpus = "work/sets/corpus.parquet"
    assert (
        read_stamp(run.results / corpus)["texts"]
        == read_stamp(undisturbed.results / corpus)["texts"]
    )


def test_a_second_run_in_the_folder_is_refused_and_disturbs_nothing(undisturbed, tmp_path):
    run = sharded(tmp_path)
    with run.start("genres") as first:
        assert any("rule pin_model" in line for line in first.stdout)
        assert str(tmp_path) in run.snakemake("genres", fails=True).partition("cannot be locked")[2]
        first.stdout.read()
    assert first.returncode == 0
    assert_frame_equal(run.texts(), undisturbed.texts())
