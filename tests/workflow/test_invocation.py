"""Config files, `--config` entries and the interpreter's path, as Snakemake receives them."""

import json
import os
import sys
from pathlib import Path

import polars as pl
import pytest
from tiny_run import TinyRun, coling_like

from textdim import TextdimError
from textdim.cli.main import main
from textdim.config.loading import apply_overrides, read_config_file, reject_duplicate_keys
from textdim.pipeline.snakemake_compat import make_interpreter_shell_safe

REPEATED_STUDIES = "run: a\nstudies:\n  layers: false\nseed: 1\nstudies:\n  length: false\n"
REPEATED_STUDIES_ERROR = "extra.yaml, line 5: the key `studies` is already defined on line 2"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("models:\n  a: {id: x}\n  'a': {id: y}\n", "line 3: the key `a` .* line 2"),
        ("groups:\n- {name: a,\n   name: b}\n", "line 3: the key `name` .* line 2"),
        ('{\n\t"seed": 1,\n\t"seed": 2\n}', "line 3: the key `seed` .* line 2"),
    ],
)
def test_repeated_key_is_rejected_at_any_depth(tmp_path, content, message):
    (tmp_path / "config").write_text(content)
    with pytest.raises(TextdimError, match=message):
        reject_duplicate_keys(tmp_path / "config")


def test_key_may_override_a_merged_mapping(tmp_path):
    (tmp_path / "config").write_text("a: &base {id: x, layer: 1}\nb: {<<: *base, layer: 2}\n")
    assert read_config_file(tmp_path / "config")["b"] == {"id": "x", "layer": 2}


@pytest.mark.parametrize("command", ["run", "plan"])
def test_commands_reject_a_repeated_key(tmp_path, monkeypatch, command):
    monkeypatch.setattr(os, "execve", lambda *_: pytest.fail("Snakemake was started"))
    (tmp_path / "extra.yaml").write_text(REPEATED_STUDIES)
    with pytest.raises(SystemExit, match=REPEATED_STUDIES_ERROR):
        main([command, "--configfile", str(tmp_path / "extra.yaml")])


def test_snakemake_rejects_a_repeated_key(tmp_path):
    run = TinyRun(tmp_path)
    (tmp_path / "extra.yaml").write_text(REPEATED_STUDIES)
    run.config_files.append("extra.yaml")
    assert REPEATED_STUDIES_ERROR in run.snakemake("corpora", fails=True)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("data={a: null, b: 'null', c: [1, false]}", {"a": None, "b": "null", "c": [1, False]}),
        ("data=null", None),
        ("data=2027-01-31", "2027-01-31"),
        ("data='a=b'", "a=b"),
    ],
)
def test_override_is_parsed_as_yaml(entry, expected):
    config = {}
    apply_overrides(config, [entry])
    assert config == {"data": expected}


@pytest.mark.parametrize(
    ("entry", "message"),
    [("data={a: 1, a: 2}", "key `a`"), ("data={a", "not valid YAML"), ("data", "KEY=VALUE")],
)
def test_invalid_override_is_rejected(entry, message):
    with pytest.raises(TextdimError, match=message):
        apply_overrides({}, [entry])


def test_snakemake_applies_a_null_override(tmp_path):
    run = TinyRun(tmp_path)
    run.config["data"]["corpus"]["sample"] = 5
    overrides = ["data={corpus: {sample: null, id_column: ~}}", "seed=3"]
    run.snakemake("results/tiny/work/sets/corpus.parquet", "--config", *overrides)
    assert len(pl.read_parquet(run.results / "work/sets/corpus.parquet")) == len(coling_like())
    assert json.loads((run.results / "run.json").read_text())["config"]["seed"] == 3


def test_jobs_use_an_interpreter_whose_path_needs_quoting(tmp_path):
    run = TinyRun(tmp_path / "run")
    run.use_interpreter_at(tmp_path / "Jo's env (new)")
    with (run.folder / "scripts/build_texts.py").open("a") as script:
        script.write('import sys\nPath("interpreter").write_text(sys.executable)')
    run.snakemake("results/tiny/work/sets/corpus.parquet", PATH=os.defpath)
    assert Path((run.folder / "interpreter").read_text()) == run.interpreter


def test_interpreter_that_cannot_be_on_path_is_rejected(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/a: b/bin/python")
    with pytest.raises(TextdimError, match="'/a: b/bin/python'"):
        make_interpreter_shell_safe()
