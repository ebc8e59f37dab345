"""`textdim init` and `textdim run`, from the checkout and from a wheel."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal
from snakemake.cli import parse_args
from snakemake.utils import update_config
from tiny import random_text

import textdim
from textdim.cli.main import main
from textdim.cli.workflow import init, snakemake_command
from textdim.config.checks import checked_config

ROOT = Path(__file__).parents[2]
TEXTS = [random_text(160 + n) for n in range(8)]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    init(Path())
    return tmp_path


def snakemake_options(*arguments):
    return parse_args(snakemake_command(arguments)[3:])[1]


def test_every_commented_line_of_the_template_is_valid(project):
    config = yaml.safe_load((project / "config/paper.yaml").read_text())
    uncommented = re.sub(r"(?m)^( +)# (\w+: )", r"\1\2", (project / "config.yaml").read_text())
    update_config(config, yaml.safe_load(uncommented))
    checked = checked_config(config)
    assert (checked.run, checked.data.corpus.unit_column) == ("mine", "author")
    assert not any(study.model_names() for _, study in checked.studies)


def test_init_keeps_what_is_there(project):
    (project / "config.yaml").write_text("edited")
    (project / "config/demo/texts.jsonl").unlink()
    assert "Kept as they were: config.yaml" in init(project)
    assert (project / "config.yaml").read_text() == "edited"
    assert (project / "config/demo/texts.jsonl").exists()


@pytest.mark.usefixtures("project")
def test_run_fills_in_the_config_and_the_cores_unless_given():
    options = snakemake_options("genres", "-n")
    assert (options.targets, options.cores) == (["genres"], snakemake_options("-call").cores)
    assert list(map(str, options.configfile)) == ["config.yaml"]
    options = snakemake_options("-j", "3", "--configfile", "config/demo.yaml")
    assert (options.cores, list(map(str, options.configfile))) == (None, ["config/demo.yaml"])


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (None, [], "There is no config.yaml"),
        ("# nothing", [], "must set `run` and `data.corpus.path`"),
        ("run: mine", [], "must set `run` and `data.corpus.path`"),
        ("seed: 1", ["--configfile", "config.yaml"], "would start the paper's full run"),
        ("run: a", ["--configfile", "config.yaml", "genres"], "targets go before"),
        ("run: [", [], "not valid YAML"),
    ],
)
def test_run_never_falls_back_on_the_paper(tmp_path, monkeypatch, content, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "execve", lambda *_: pytest.fail("Snakemake was started"))
    if content:
        Path("config.yaml").write_text(content)
    with pytest.raises(SystemExit, match=re.escape(message)):
        main(["run", *arguments])


@pytest.mark.parametrize("arguments", [["report", "gone"], ["compare", "gone", "too"]])
def test_a_missing_run_gets_one_message(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=r"^textdim: .*gone"):
        main(arguments)


def test_the_conda_environment_pins_every_dependency_as_pip_does():
    def name(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    conda = yaml.safe_load((ROOT / "envs/conda.yaml").read_text())["dependencies"][-1]["pip"]
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(map(name, conda)) == set(map(name, needed))
    assert set(conda) <= set((ROOT / "envs/requirements.txt").read_text().splitlines())


def run_own_texts(command, folder, model, target):
    """From a messy CSV to the workflow's table, in a shell where nothing is activated."""

    def call(*arguments, cwd=folder):
        environment = os.environ | {"PATH": os.defpath}
        subprocess.run([*command, *arguments], cwd=cwd, env=environment, check=True)

    call("init", folder.name, cwd=folder.parent)
    table = pl.DataFrame({"Group": ["é", "b"] * 4, "Essay ": TEXTS}).write_csv(separator=";")
    (folder / "texts.csv").write_text(f"Essays\n\n{table}", encoding="utf-16")
    config = folder / "config.yaml"
    swapped = config.read_text().replace("FacebookAI/roberta-base", f"{model}\n    dtype: float32")
    swapped = swapped.replace("groups: []", "groups: [{name: Both, members: [é, b]}]")
    config.write_text(
        swapped.replace("shards: 4", "shards: 1").replace("tics: true", "tics: false")
    )
    call("run", "-n", "--quiet", "all", "--configfile", "config/demo.yaml")
    call("run", target, "--cores", "1")
    return pl.read_parquet(folder / "results/mine/texts.parquet")


def test_the_workflow_gives_the_values_of_the_function(tmp_path, tiny_model):
    model, command = tiny_model("llama"), [sys.executable, "-m", "textdim.cli"]
    texts = run_own_texts(command, tmp_path / "mes études", model, "texts")
    assert texts["domain"].to_list() == ["é", "b"] * 4
    expected = textdim.measure(TEXTS, model, "float32")
    measured = texts.select(pl.col(f"main.{name}").alias(name) for name in expected.columns)
    assert_frame_equal(measured, expected, rel_tol=1e-4)


@pytest.mark.slow
def test_a_wheel_runs_the_workflow_outside_the_checkout(tmp_path, tiny_model):
    pip, environment = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "env"
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    venv.create(environment)
    into = [*pip, "--python", environment / "bin/python", "install", "--no-deps"]
    subprocess.run([*into, *tmp_path.glob("*.whl")], check=True)
    # Borrow the dependencies, which take gigabytes. This does not reach the checkout's source.
    (packages,) = environment.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    folder = tmp_path / "project"
    texts = run_own_texts([environment / "bin/textdim"], folder, tiny_model("llama"), "genres")
    assert texts["main.phd"].count() == len(TEXTS)
    assert any(folder.glob("results/mine/figures/genres/*.png"))
