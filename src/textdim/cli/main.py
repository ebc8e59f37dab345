"""The commands and their options. Each imports its code when it runs, so `--help` is quick."""

import argparse
import logging
import sys
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import get_args

from textdim.conventions import DEFAULT_CONVENTION, Convention
from textdim.errors import TextdimError
from textdim.geometry.settings import Pooling
from textdim.models.settings import Dtype, WhitespaceRule
from textdim.startup import collect_garbage_rarely
lazy from textdim.cli.measure_file import measure_file
lazy from textdim.cli.workflow import init, plan, run
lazy from textdim.report.compare import compare_runs
lazy from textdim.report.page import build_report

_INTERRUPTED = 130
_RUN = """Run the workflow in this directory, on all cores, with ./config.yaml unless --configfile
names another. Every other argument goes to Snakemake, such as a target or -n for a dry run."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and options.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    collect_garbage_rarely()
    logger, console = logging.getLogger("textdim"), logging.StreamHandler()
    logger.addHandler(console)
    try:
        _dispatch(options, rest)
    except (TextdimError, OSError) as error:
        sys.exit(f"textdim: {error}")
    except KeyboardInterrupt:
        advice = " The same command continues from here." if options.command == "measure" else ""
        print(f"\nInterrupted.{advice}", file=sys.stderr)
        sys.exit(_INTERRUPTED)
    finally:
        logger.removeHandler(console)


def _dispatch(options: argparse.Namespace, rest: list[str]) -> None:
    match options.command:
        case "measure":
            _say(measure_file(options))
        case "init":
            _say(init(options.directory))
        case "run":
            run(rest)
        case "plan":
            plan(options.configfile, _say, options.config)
        case "report":
            _say(build_report(options.run_dir))
        case "compare":
            _say(compare_runs(options.run_a, options.run_b))


def _say(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, errors="replace").decode(encoding))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="textdim", description="Measure the intrinsic dimension of texts."
    )
    parser.add_argument("--version", action="version", version=version("textdim"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_measure(commands.add_parser("measure", help="add each text's values to a copy of a file"))
    init = commands.add_parser("init", help="write commented configs for the workflow")
    init.add_argument("directory", type=Path, metavar="DIR")
    commands.add_parser(
        "run",
        help="run the workflow",
        usage="textdim run [TARGET ...] [SNAKEMAKE OPTIONS]",
        description=_RUN,
        allow_abbrev=False,
    )
    plan = commands.add_parser("plan", help="check access, and estimate downloads, memory and time")
    plan.add_argument(
        "--configfile",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="default: ./config.yaml, else the paper's",
    )
    plan.add_argument(
        "--config", nargs="+", default=[], metavar="KEY=VALUE", help="override settings, as YAML"
    )
    report = commands.add_parser("report", help="rebuild a run's report from its tables")
    report.add_argument("run_dir", type=Path, metavar="RUN_DIR")
    compare = commands.add_parser("compare", help="show how two runs differ")
    for name in ("run_a", "run_b"):
        compare.add_argument(name, type=Path, metavar=name.upper())
    return parser


def _add_measure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("file", metavar="FILE", help="a table, a directory, or hf://datasets/owner/name")
    add("--text-column", metavar="NAME", help="default: the obvious one")
    add("--encoding", metavar="NAME", help="default: detected")
    add("--sheet", metavar="NAME", help="if a workbook has several tables")
    add("--escape-character", metavar="CHAR", help="precedes a quote inside a CSV value")
    add(
        "--quoting",
        action=argparse.BooleanOptionalAction,
        help="whether quotes enclose values (default: yes for CSV, detected for TSV)",
    )
    add("--file-pattern", metavar="GLOB", help="selects the files of a directory")

    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, required=True, help=".csv, .tsv, .json, .jsonl, .parquet or .xlsx")
    add("--prefix", default="", help="put before the name of each added column")
    add("--raw-csv", action="store_true", help="put no ' before cells that look like formulas")
    add("--restart", action="store_true", help="discard an interrupted run")
    add("--quiet", action="store_true", help="show no progress")

    add = partial(parser.add_argument_group("model").add_argument, default=argparse.SUPPRESS)
    add(
        "--model",
        default="FacebookAI/roberta-base",
        metavar="ID",
        help="a Hugging Face id or a folder (default: %(default)s)",
    )
    add("--revision", help="a branch, tag or commit")
    add("--dtype", choices=get_args(Dtype), help="default: auto, bfloat16 where it is native")
    add("--layer", type=int, metavar="N", help="the hidden state to measure (default: the last)")
    add("--max-tokens", type=int, metavar="N", help="cut texts here or at the model's limit")
    add("--window", type=int, metavar="N", help="average over windows of this many tokens")
    add("--trust-remote-code", action="store_true", help="run code that comes with the model")

    add = parser.add_argument_group("values").add_argument
    add("--linguistics", action="store_true", help="add the linguistic metrics (English)")
    add("--spectrum", action="store_true", help="add the isotropy measures")
    add("--matched-points", type=int, metavar="N", help="add the estimates of the first N tokens")
    add("--seed", type=int, default=0, metavar="N", help="seeds PHD's subsamples (default: 0)")
    _add_method_options(parser)


def _add_method_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "method",
        "A convention sets the defaults of the options after it, and one that you give wins. "
        "X is a number, or null to switch the rule off.",
    )
    group.add_argument(
        "--convention",
        choices=get_args(Convention),
        default=DEFAULT_CONVENTION,
        help="the published method to follow (default: %(default)s)",
    )
    # An option that is not given stays out of the namespace, since null is a value.
    add = partial(group.add_argument, default=argparse.SUPPRESS)
    add_switch = partial(add, action=argparse.BooleanOptionalAction)
    add_count = partial(add, type=int, metavar="N")
    add_limit = partial(add, type=_parse_limit, metavar="X")
    add("--whitespace", choices=get_args(WhitespaceRule), help="the rule for runs of whitespace")
    add_switch("--add-special-tokens", help="give the model its special tokens, such as BOS")
    add_switch("--unwrap-lines", help="join hard-wrapped lines before the linguistic metrics")
    add_limit("--max-unknown-fraction", help="give no values above this fraction of unknown tokens")
    add_limit("--max-relative-error", help="give no PHD if phd_se exceeds this fraction of it")
    add_limit("--outlier-norm-ratio", help="drop inner-layer tokens above X times the median norm")
    add_limit("--merge", help="merge points closer than this fraction of the median distance")
    add_count("--reruns", help="PHD's passes over the subsample sizes")
    add_count("--size-steps", help="the number of steps between PHD's subsample sizes")
    add_switch("--drop-largest-size", help="leave out PHD's largest subsample size")
    add_count("--draws", help="PHD's subsamples per size and rerun")
    add_count("--large-draws", help="the same, for sizes of half the cloud or more")
    add("--mle-pooling", choices=get_args(Pooling), help="the mean that pools MLE over points")
    add("--twonn-first-rank", type=int, choices=(0, 1), help="where TwoNN's ranks start")


def _parse_limit(text: str) -> float | None:
    try:
        return None if text.lower() in ("null", "none") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a number or null, got {text!r}") from None
