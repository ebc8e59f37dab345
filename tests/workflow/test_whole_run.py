"""Every observational stage, from a user's own file to the reports."""

import json

import polars as pl
import pytest
from tiny_run import TinyRun, coling_like

from textdim.report.page import build_report


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    run = TinyRun(tmp_path_factory.mktemp("whole"))
    mine = coling_like().rename({"sub_source": "Genre"})
    mine = mine.with_columns(author=pl.int_range(pl.len()) % 9, year=pl.int_range(pl.len()))
    mine.write_csv(run.folder / "my texts.csv", separator=";")
    run.config["data"] |= {
        "corpus": {
            "format": "table",
            "path": "my texts.csv",
            "group_column": "genre",
            "unit_column": "author",
            "numeric_columns": ["year"],
        },
        "groups": [],
    }
    run.config |= {
        "encoders": ["decoder"],
        "scores": {"linguistics": True},
        "filter": {"phd_range": [1000, 1001]},
    }
    run.config["studies"] |= {
        "model_size": {"models": ["third", "decoder"], "texts": 8},
        "transformations": {"texts": 8},
        "layers": {"texts": 8, "layers": 2},
    }
    run.output = run.snakemake()
    return run


def test_the_range_excludes_none_of_a_users_texts(run):
    texts = run.texts()
    assert not texts["in_range"].any()
    assert texts["kept"].equals(texts["long_enough"])
    assert texts.filter(id="void")["decoder.reason"].item() == "empty text"


def test_each_study_has_figures_or_a_reason(run):
    about = {
        p.parent.name: json.loads(p.read_text()) for p in run.results.glob("tables/*/study.json")
    }
    drawn = {path.parent.name for path in run.results.glob("figures/*/*.pdf")}
    assert drawn == {name for name in about if "skipped" not in about[name]}
    assert drawn >= {
        "groups",
        "entropy",
        "layers",
        "model_size",
        "transformations",
        "reading_level",
    }


def test_the_report_is_about_the_users_groups(run):
    page = (run.results / "report.html").read_text()
    assert "Report: results/tiny/report.html" in "".join(run.output.splitlines()[-4:])
    assert 'id="groups"' in page
    assert 'id="verdicts"' not in page
    assert "transformers" in page[page.index('id="provenance"') :]


def test_snakemakes_own_report_has_the_computed_captions(run):
    run.snakemake("--report", "snakemake.html")
    assert "long enough" in (run.folder / "snakemake.html").read_text()


def test_a_failed_model_costs_only_its_study(run, tmp_path):
    twin = run.copy_to(tmp_path / "twin")
    assert "Nothing to be done" in twin.snakemake()
    (twin.folder / "models/gpt2/model.safetensors").write_bytes(b"cut short")
    twin.snakemake(fails=True)
    assert "Not run: model_size." in build_report(twin.results)
