"""`textdim init`, `textdim plan` and `textdim run`."""

import io
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

lazy from snakemake.cli import parse_args
lazy from snakemake.exceptions import CliException
lazy from snakemake.utils import update_config

from textdim.config.loading import apply_overrides, read_config_file
from textdim.errors import TextdimError
from textdim.shipped import workflow_root
lazy from textdim.cli.forecast import Forecast
lazy from textdim.config.checks import checked_config
lazy from textdim.models.cache import use_model_cache
lazy from textdim.pipeline.plan import Plan

OWN_CONFIG = "config.yaml"
_PACKAGE = Path(__file__).parents[1]
_PAPER = "config/paper.yaml"


def init(directory: Path) -> str:
    configs = workflow_root() / "config"
    sources = {
        OWN_CONFIG: _PACKAGE / "cli" / "templates" / OWN_CONFIG,
        _PAPER: configs / "config.yaml",
        **{
            f"config/{path.relative_to(configs)}": path
            for path in sorted(configs.rglob("*"))
            if path.is_file() and path not in (configs / "config.yaml", configs / "README.md")
        },
    }
    kept = [name for name in sources if (directory / name).exists()]
    for name in sources.keys() - kept:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(sources[name], directory / name)
    return "\n".join(
        [
            *([f"Kept as they were: {', '.join(kept)}."] if kept else []),
            f"Next: cd {shlex.quote(str(directory))}, then one of",
            f"  textdim run{'':32}your texts, once {OWN_CONFIG} names them",
            "  textdim run --configfile config/demo.yaml  the demo",
            f"  textdim run --configfile {_PAPER} the paper, which needs a large GPU",
        ]
    )


def plan(
    files: Sequence[Path] | None, say: Callable[[str], None], overrides: Sequence[str] = ()
) -> None:
    raw = read_config_file(workflow_root() / "config" / "config.yaml")
    for file in files or filter(Path.exists, [Path(OWN_CONFIG)]):
        update_config(raw, read_config_file(file))
    apply_overrides(raw, overrides)
    config = checked_config(raw)
    use_model_cache(config.compute.model_cache)  # Before `Forecast` loads the hub's client.
    forecast = Forecast(Plan(config, workflow_root() / "scripts"))
    say(forecast.describe())
    if forecast.problems:
        listed = "".join(f"\n- {problem}" for problem in forecast.problems)
        raise TextdimError(f"this run would not finish.{listed}")


def run(arguments: Sequence[str]) -> None:
    command = snakemake_command(arguments)
    # Jobs and plugins look for this environment's programs, and it may not be activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    os.execve(command[0], command, os.environ | {"PATH": path})


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    arguments = ["--snakefile", str(workflow_root() / "Snakefile"), *arguments]
    given = _snakemake_options(arguments)
    added = ["--cores", "all"] if given.cores is None and given.jobs is None else []
    if given.configfile:
        configs = [read_config_file(Path(file)) for file in given.configfile]
        named = any(entry.startswith("run=") for entry in given.config or [])
        if not (named or any("run" in config for config in configs)):
            raise TextdimError(
                f"{given.configfile[0]} sets no `run`, so it would start the paper's full run. Add "
                f"a line such as `run: mine`, or lay it over another: --configfile {OWN_CONFIG} "
                f"{given.configfile[0]}"
            )
    else:
        added += ["--configfile", str(_own_config(Path(given.directory or ".")))]
    return [sys.executable, "-m", "snakemake", *added, *arguments]


def _snakemake_options(arguments: Sequence[str]) -> Any:
    """As Snakemake will see them, with profiles applied."""
    said = io.StringIO()  # The real run says it all again.
    try:
        with redirect_stderr(said):
            return parse_args(arguments)[1]
    except CliException as error:
        raise TextdimError(str(error)) from error
    except SystemExit:
        sys.stderr.write(said.getvalue().rstrip().rpartition("\n")[2] + "\n")
        raise


def _own_config(directory: Path) -> Path:
    file = directory / OWN_CONFIG
    if not file.exists():
        raise TextdimError(
            f"There is no {file}. Write one with `textdim init {directory}`, or name a config "
            "with --configfile."
        )
    config = read_config_file(file)
    data = config.get("data")
    corpus = data.get("corpus") if isinstance(data, dict) else None
    has_texts = isinstance(corpus, dict) and (corpus.get("path") or corpus.get("url"))
    if not (has_texts and "run" in config):
        raise TextdimError(
            f"{file} must set `run` and `data.corpus.path`. For the paper's own run, use "
            f"--configfile {_PAPER}."
        )
    return file
