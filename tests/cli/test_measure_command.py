"""`textdim measure` and `textdim.measure`."""

import csv
import gc
import json
import random
import resource
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import get_args

import pandas as pd
import polars as pl
import pytest
import torch
import transformers
from polars.testing import assert_frame_equal
from tiny import random_text, save_tiny_model

import textdim
from textdim.cli import measure_file
from textdim.cli.checkpoint import Checkpoint, open_checkpoint
from textdim.cli.main import main
from textdim.conventions import Convention, get_overrides
from textdim.reading.files import open_table
from textdim.reading.table import Hints

TEXTS = [random_text(70), None, "short", random_text(70), random_text(90), " ", random_text(80)]
INPUT = pl.DataFrame({"Nr": [f"00{n}" for n in range(7)], "Essay": TEXTS, "phd": ["1.50"] * 7})


@pytest.fixture
def command(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(measure_file._TEXTS_PER_PART, "cpu", 2)
    INPUT.write_csv("in.csv", separator=";")

    def run(*more, file="in.csv", out="out.parquet"):
        model = ["--model", tiny_model("llama"), "--dtype", "float32"]
        main(["measure", file, "--out", out, "--quiet", *model, *more])

    return run


@pytest.fixture
def interrupted(command, monkeypatch):
    append = Checkpoint.append

    def append_and_stop(self, values):
        append(self, values)
        if self.count == 4:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "append", append_and_stop)
        with pytest.raises(SystemExit, match="130"):
            command()


def test_the_input_is_kept_and_the_values_are_those_of_the_function(command, tiny_model, capsys):
    command("--layer", "2", "--window", "60", "--seed", "3")
    written = pl.read_parquet("out.parquet")
    assert_frame_equal(written[:, :3], INPUT)
    expected = textdim.measure(TEXTS, tiny_model("llama"), "float32", layer=2, window=60, seed=3)
    assert_frame_equal(written[:, 3:].rename({"textdim_phd": "phd"}), expected, rel_tol=1e-4)
    assert (expected["phd"].is_null() == expected["reason"].is_not_null()).all()
    printed = capsys.readouterr().out
    assert "Measured 4 of 7 texts (column Essay)" in printed
    assert f"mean {expected['phd'].mean():.2f}" in printed
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.parquet"]


def test_typed_values_stay_typed(command):
    typed = pl.DataFrame(
        {"text": ["a"], "day": [date(2020, 1, 2)], "tags": [["x"]], "price": [Decimal("1.50")]}
    )
    typed = typed.with_columns(
        kind=pl.lit("k", pl.Categorical), at=pl.lit(10**18 + 1).cast(pl.Datetime("ns", "UTC"))
    )
    typed.write_parquet("in.parquet")
    command(file="in.parquet")
    assert_frame_equal(pl.read_parquet("out.parquet")[:, :6], typed)
    records = [{"text": "a", "id": 2**60, "x": {"y": 1}}, {"text": "b", "id": "007", "x": 1.5}]
    Path("in.json").write_text(json.dumps(records))
    command(file="in.json", out="out.json")
    written = json.loads(Path("out.json").read_text())
    assert [dict(list(record.items())[:3]) for record in written] == records
    command(file="in.json")
    assert pl.read_parquet("out.parquet")["id"].to_list() == [str(2**60), "007"]


@pytest.mark.parametrize("out", ["o.csv", "o.tsv.gz", "o.jsonl", "o.json.zst", "o.xlsx"])
def test_every_output_format_reads_back(command, out):
    command("--prefix", "tiny_", out=out)
    table = open_table(Path(out), Hints())
    assert table.columns[:4] == [*INPUT.columns, "tiny_phd"]
    assert [tuple(row[:3]) for row in table.rows()] == INPUT.rows()


def test_text_never_becomes_a_formula(command):
    cells = ["=1+1", "@home", "-5", "<r>a & b</r>", "{=A1}"]
    pl.DataFrame({"text": cells}).write_csv("in.csv")
    command(out="out.xlsx")
    assert [row[0] for row in open_table(Path("out.xlsx"), Hints()).rows()] == cells
    for options, expected in (([], ["'=1+1", "'@home", *cells[2:]]), (["--raw-csv"], cells)):
        command(*options, out="out.csv")
        rows = csv.DictReader(Path("out.csv").read_text().splitlines())
        assert [row["text"] for row in rows] == expected


def test_an_output_is_measured_again_without_its_apostrophes(command):
    texts = [f"{start} {random_text(70)}" for start in ("@bob", "'=quoted", "'tis")]
    pl.DataFrame({"id": ["-wt", "b", "c"], "text": texts}).write_csv("in.csv")
    command(out="first.csv")
    command("--prefix", "again_", file="first.csv")
    written = pl.read_parquet("out.parquet")
    assert written["id", "text"].rows() == list(zip(["-wt", "b", "c"], texts, strict=True))
    assert written["again_phd"].to_list() == pytest.approx(written["phd"].cast(float).to_list())


def test_dates_that_a_date_cell_cannot_store_become_text(command):
    days = [date(1850, 3, 4), date(1900, 1, 1), date(1900, 3, 1)]
    times = [datetime(1899, 12, 31, 8), datetime(2020, 1, 2, 3, 4, 5, 6), datetime(2020, 1, 2, 3)]
    pl.DataFrame({"day": days, "time": times, "text": "a"}).write_parquet("in.parquet")
    command(file="in.parquet", out="out.xlsx")
    assert [row[:2] for row in open_table(Path("out.xlsx"), Hints()).rows()] == [
        ["1850-03-04", "1899-12-31 08:00:00"],
        ["1900-01-01", "2020-01-02 03:04:05.000006"],
        [days[2], times[2]],
    ]


def test_read_options_are_flags(command):
    Path("data").mkdir()
    Path("data/train.tsv").write_text('id\ttext\na\t"One \\"\n\ttwo"\n')
    Path("data/test.tsv").write_text("id\ttext\nb\tthree\n")
    command("--file-pattern", "train*", "--escape-character", "\\", "--quoting", file="data")
    assert pl.read_parquet("out.parquet")["text"].to_list() == ['One "\n\ttwo']


def test_summary_counts_skipped_files(command, capsys):
    Path("a.txt").write_text(TEXTS[0])
    Path("b.pdf").touch()
    command(file=".")
    assert "Skipped 2 file(s) (1 .pdf, 1 .csv): b.pdf, in.csv." in capsys.readouterr().out
    assert pl.read_parquet("out.parquet")["id"].to_list() == ["a.txt"]


def test_partitioned_input_is_measured_and_cannot_contain_the_output(command):
    frame = pl.DataFrame({"text": [TEXTS[0], TEXTS[3]], "genre": ["news", "story"]})
    frame.to_pandas().to_parquet("data", partition_cols=["genre"])
    command(file="data")
    assert_frame_equal(pl.read_parquet("out.parquet")[:, :2], frame)
    with pytest.raises(SystemExit, match="would become part of the input"):
        command(file="data", out="data/out.parquet")


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("out", "max_bytes", "row_count"),
    [
        *((f"out.{suffix}", 20_000, 7) for suffix in ("xlsx", "csv", "jsonl.zst", "parquet")),
        ("out.csv", 2000, 0),
    ],
)
def test_full_disk_gives_one_message_and_keeps_finished_rows(command, out, max_bytes, row_count):
    padding = [random.Random(index).randbytes(8000).hex() for index in range(7)]
    INPUT.rename({"Essay": "text"}).with_columns(padding=pl.Series(padding)).write_csv("in.csv")
    command(out="warm-up.csv")  # Compiled kernels are cached on disk before the limit applies.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        with pytest.raises(SystemExit, match=f"Cannot write {out}: File too large") as raised:
            command(out=out)
        message = str(raised.value)
        del raised
        gc.collect()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (f"The 7 finished rows are kept in {out}.partial" in message) == bool(row_count)
    kept_files = {path.name.partition("-")[0] for path in Path().glob("out.*/*")} - {"lock"}
    assert kept_files == ({"rows", "recipe.json"} if row_count else set())
    command(out=out)
    assert [row[3] for row in open_table(Path(out), Hints()).rows()] == padding


def test_long_ids_stay_whole_numbers(command):
    Path("in.jsonl").write_text('{"id": 1234567890123456789, "text": "a"}\n{"id": 1, "text": "b"}')
    command(file="in.jsonl")
    assert pl.read_parquet("out.parquet")["id"].to_list() == [1234567890123456789, 1]


def test_an_oversized_text_costs_its_own_row(command):
    pl.DataFrame({"text": ["a " * 3_000_000, TEXTS[0]]}).write_csv("in.csv")
    command()
    written = pl.read_parquet("out.parquet")
    assert written["reason"].to_list() == ["over 5,000,000 characters", None]
    with pytest.raises(SystemExit, match=r"data row 1 .* too many for xlsx"):
        command(out="out.xlsx")


@pytest.mark.usefixtures("interrupted")
def test_an_interrupted_run_measures_only_the_rest(command, monkeypatch):
    assert not Path("out.parquet").exists()
    command(out="whole.parquet")
    starts, append = [], Checkpoint.append
    monkeypatch.setattr(Checkpoint, "append", lambda s, v: (starts.append(s.count), append(s, v)))
    command()
    assert starts == [4, 6]
    assert_frame_equal(pl.read_parquet("out.parquet"), pl.read_parquet("whole.parquet"))


@pytest.mark.usefixtures("interrupted")
def test_a_changed_run_is_not_continued(command):
    save_tiny_model("llama", "other", seed=1)
    for option, value in (("dtype", "bfloat16"), ("seed", "1"), ("model", "other")):
        with pytest.raises(SystemExit, match=f"4 rows of a run that differs in: {option}\\."):
            command(f"--{option}", value)
    INPUT.reverse().write_csv("in.csv", separator=";")
    with pytest.raises(SystemExit, match="differs in: input"):
        command()
    command("--restart")
    assert pl.read_parquet("out.parquet")["n_tokens"][0] == 80


def test_refusals_leave_the_files_alone(command):
    before = Path("in.csv").read_bytes()
    Path("link.csv").hardlink_to("in.csv")
    for names, message in (
        ({"out": "link.csv"}, "is the input"),
        ({"out": "out.doc"}, "must be a file that ends in"),
        ({"file": "none.csv"}, "none.csv does not exist"),
    ):
        with pytest.raises(SystemExit, match=message):
            command(**names)
    other_run = open_checkpoint(Path("out.parquet"), restart=False)
    with other_run, pytest.raises(SystemExit, match="Another textdim is writing"):
        command()
    assert Path("in.csv").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "link.csv"]


def test_a_quiet_command_prints_its_summary_alone(command, tiny_model):
    line = ["measure", "in.csv", "--out", "out.csv", "--quiet", "--model", tiny_model("llama")]
    done = subprocess.run(
        [sys.executable, "-m", "textdim.cli", *line], capture_output=True, text=True, check=True
    )
    assert "out.csv" in done.stdout
    assert not done.stderr


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "textdim.cli", "measure", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "--text-column" in done.stdout
    assert not {"torch", "polars", "numpy", "snakemake", "pydantic"} & set(done.stderr.split())


@pytest.mark.parametrize(
    ("architecture", "auto", "has_entropy"),
    [
        ("gemma2", "AutoModelForCausalLM", True),
        ("gpt2", "AutoModel", False),
        ("roberta", "AutoModelForMaskedLM", False),
    ],
)
def test_a_loaded_model_gives_the_same_values_and_is_left_as_it_was(
    tiny_model, architecture, auto, has_entropy
):
    folder = tiny_model(architecture)
    network = getattr(transformers, auto).from_pretrained(folder).train()
    next(network.children()).eval()

    def state():
        modes = [module.training for module in network.modules()]
        config = network.config
        return modes, network.dtype, config._attn_implementation, config.to_dict()

    before, tokenizer = state(), transformers.AutoTokenizer.from_pretrained(folder)
    values = textdim.measure(pd.Series(TEXTS), network, tokenizer=tokenizer)
    assert state() == before
    expected = textdim.measure(pl.Series(TEXTS), folder, "float32", entropy=has_entropy)
    assert_frame_equal(values, expected, rel_tol=1e-4)
    with pytest.raises(textdim.TextdimError, match="needs its tokenizer"):
        textdim.measure(TEXTS, network)
    with pytest.raises(textdim.TextdimError, match=f"is in {torch.float32}, not bfloat16"):
        textdim.measure(TEXTS, network, "bfloat16", tokenizer=tokenizer)


def test_the_function_is_quiet_unless_asked(tiny_model, capfd):
    folder = tiny_model("llama")
    capfd.readouterr()
    textdim.measure(TEXTS, folder)
    assert capfd.readouterr() == ("", "")
    textdim.measure(TEXTS, folder, progress=True)
    assert "7/7" in capfd.readouterr().err


def test_convention_and_overriding_flags_equal_keywords(command, tiny_model, capsys):
    flags = ["--reruns", "5", "--merge", "0.02", "--max-relative-error", "null"]
    command("--convention", "paper", *flags, "--drop-largest-size", "--prefix", "m.")
    settings = {"reruns": 5, "merge": 0.02, "max_relative_error": None, "drop_largest_size": True}
    expected = textdim.measure(
        TEXTS, tiny_model("llama"), "float32", convention="paper", **settings
    )
    actual = pl.read_parquet("out.parquet").select(
        pl.col(f"m.{n}").alias(n) for n in expected.columns
    )
    assert_frame_equal(actual, expected, rel_tol=1e-3)
    output = capsys.readouterr().out
    assert "in the paper convention" in output
    assert "4 with fewer than 100 tokens: their PHD is biased upward" in output


def test_every_setting_of_a_convention_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        main(["measure", "--help"])
    usage = capsys.readouterr().out
    names = {name for convention in get_args(Convention) for name in get_overrides(convention)}
    assert [name for name in names if f"--{name.replace('_', '-')}" not in usage] == []


def test_linguistic_metrics_cover_the_measured_span(command):
    words = random_text(90).split()
    pl.DataFrame({"text": [" ".join(words), " ".join(words[:60])]}).write_csv("in.csv")
    command("--linguistics", "--max-tokens", "60")
    long, short = pl.read_parquet("out.parquet")["gzip_ratio", "mtld", "n_words"].rows()
    assert long == short
