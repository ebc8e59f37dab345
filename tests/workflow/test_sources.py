"""Downloads and access checks, against a server on this machine."""

import io
import json

import polars as pl
import pytest
from loopback import serving
from tiny_run import TinyRun, coling_like

from textdim.pipeline.stamps import read_stamp


@pytest.fixture
def run(tmp_path):
    return TinyRun(tmp_path)


def test_a_data_set_is_downloaded_once_with_its_revision(run):
    file, requests = io.BytesIO(), []
    coling_like().write_parquet(file)

    def respond(path):
        requests.append(path)
        return 200, {"X-Repo-Commit": "abc123"}, file.getvalue()

    with serving(respond) as url:
        run.config["data"]["corpus"] = {"url": f"{url}/dev.parquet", "sample": 20}
        run.snakemake("corpora")
        run.config["run"] = "another"
        run.snakemake("corpora")
    assert requests == ["/dev.parquet"]
    corpus = run.results / "work/sets/corpus.parquet"
    assert len(pl.read_parquet(corpus)) == 20
    assert read_stamp(corpus)["source"]["revision"] == "abc123"


@pytest.mark.parametrize(
    ("code", "advice"),
    [("GatedRepo", "Accept its licence"), ("RepoNotFound", "Check the spelling")],
)
def test_a_model_without_access_stops_the_run_before_any_model_runs(run, tmp_path, code, advice):
    run.config["models"]["encoder"]["id"] = "some/model"
    with serving(lambda _: (401, {"X-Error-Code": code}, json.dumps({}).encode())) as url:
        output = run.snakemake("texts", fails=True, HF_ENDPOINT=url, HF_HOME=str(tmp_path / "hub"))
    assert advice in "".join(output.splitlines()[-8:])
    assert not list(run.results.glob("work/scores/**/*.parquet"))
