"""Directories of texts, sharded tables, and the paths that are never input."""

from pathlib import Path

import datasets
import polars as pl
import pyarrow.parquet as pq
import pytest
from reader_helpers import PROSE, read_rows, write_files

from textdim.config.data import Data
from textdim.corpora.download import verified_checksum
from textdim.corpora.formats import read_data_set
from textdim.errors import TextdimError
from textdim.file_state import file_state, files_under

FRAME = pl.DataFrame({"text": ["a", "b", "c"], "genre": ["news", "sci fi/x", None]})
EXPECTED_ROWS = [FRAME.columns, *map(list, FRAME.rows())]
GENERATED_FILES = [
    "results/mine/work/recipes/build_texts/corpus.json",
    "results/mine/summary.md",
    "resources/raid-0123456789ab/train_none.csv",
    ".snakemake/log/run.txt",
    "out.csv.gz.partial/rows-000000000000.parquet",
    "cache/models--lab--model/snapshots/abc/merges.txt",
    "cache/assets/textdim/en_core_web_sm/vocab.txt",
    "model/config.json",
    "model/model.safetensors",
    "model/vocab.txt",
    "venv/pyvenv.cfg",
    "venv/lib/entry_points.txt",
    "config/paper.yaml",
    "config/demo.yaml",
    "config/demo/texts.jsonl",
    "run.log",
]


def test_skipped_files_are_counted(tmp_path, caplog):
    skipped = dict.fromkeys(["b.docx", "c.pdf", "d.pdf", "e", "metadata.csv", ".f.txt"], "x")
    rows = read_rows(write_files(tmp_path, {"a.txt": "one", **skipped}))
    assert rows[1:] == [["a.txt", None, "one"]]
    assert "5 file(s) (2 .pdf, 1 .docx, 1 without extension, 1 .csv)" in caplog.text
    assert "1 hidden or generated path(s): .f.txt" in caplog.text


def test_clone_gives_its_table(tmp_path):
    write_files(tmp_path, {"README.md": PROSE, "LICENSE.txt": PROSE, "data/.keep": ""})
    for index in range(3):
        FRAME[index].write_parquet(tmp_path / f"data/train-{index:05}-of-00003.parquet")
    assert read_rows(tmp_path) == EXPECTED_ROWS
    (tmp_path / "data/train-00001-of-00003.parquet").unlink()
    with pytest.raises(TextdimError, match=r"has 2 shard\(s\).* announces 3"):
        read_rows(tmp_path)


@pytest.mark.parametrize(
    ("other_file", "other_pattern"),
    [("data/test-00000-of-00001.csv", r"data/test-\*.csv"), ("docs/notes.md", r"\*\*/\*.md")],
)
def test_ambiguous_clone_requires_a_file_pattern(tmp_path, other_file, other_pattern):
    contents = {"README.md": PROSE, "data/train-0.csv": "text\na\n", other_file: "text\nb\n"}
    write_files(tmp_path, contents)
    with pytest.raises(TextdimError, match=f"{other_pattern}.*--file-pattern"):
        read_rows(tmp_path)
    assert read_rows(tmp_path, file_pattern="data/train-*.csv") == [["text"], ["a"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("data.tar", "x", "no texts .* and no tables.*data.tar"),
        ("train.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
    ],
)
def test_clone_without_a_readable_table_raises(tmp_path, name, content, message):
    with pytest.raises(TextdimError, match=message):
        read_rows(write_files(tmp_path, {"README.md": PROSE, name: content}))


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_partitioned_parquet_has_its_partition_column(tmp_path, library):
    if library == "polars":
        FRAME.write_parquet(tmp_path, partition_by="genre")
    else:
        pq.write_to_dataset(FRAME.to_arrow(), tmp_path, partition_cols=["genre"])
    columns, *rows = read_rows(tmp_path)
    assert [columns, *sorted(rows)] == EXPECTED_ROWS


def test_spark_shards_are_read_in_numeric_order(tmp_path):
    name = "part-{}-5d2f1c9e-77ab-4c01-9e3f-0a1b2c3d4e5f-c000.json"
    contents = {name.format(index): f'{{"text": "{index}"}}' for index in range(11)}
    write_files(tmp_path, contents | {name.format(11): "", "_SUCCESS": ""})
    assert read_rows(tmp_path)[1:] == [[str(index)] for index in range(11)]


def test_save_to_disk_is_read_one_split_at_a_time(tmp_path):
    dataset = datasets.Dataset.from_dict(FRAME.to_dict(as_series=False))
    dataset.save_to_disk(tmp_path / "single", num_shards=2)
    datasets.load_from_disk(tmp_path / "single").map(lambda _: {"text": "cached"})
    assert read_rows(tmp_path / "single") == EXPECTED_ROWS
    datasets.DatasetDict(train=dataset, test=dataset).save_to_disk(tmp_path / "splits")
    with pytest.raises(TextdimError, match=r"test/data-\*.arrow, train/data-\*.arrow"):
        read_rows(tmp_path / "splits")
    assert read_rows(tmp_path / "splits/train") == EXPECTED_ROWS


def test_generated_paths_change_neither_rows_nor_state_nor_checksum(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"news/a.txt": "one"}))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "cache/assets"))

    def describe_input():
        state = file_state(files_under(Path()))
        return read_rows(Path()), state, verified_checksum(Path(), None, ".")

    expected = describe_input()
    write_files(tmp_path, dict.fromkeys(GENERATED_FILES, "generated"))
    assert describe_input() == expected


def test_group_named_results_is_input(tmp_path):
    rows = read_rows(write_files(tmp_path, {"methods/a.txt": "one", "results/b.txt": "two"}))
    assert [row[1] for row in rows[1:]] == ["methods", "results"]


def test_config_passes_the_read_options_and_records_a_checksum_of_every_shard(tmp_path):
    shard = 'Author name,Student answer\n{},"\\"No.\\" ' + PROSE + '"\n'
    contents = {"a/1.csv": shard.format("Ann"), "a/2.csv": shard.format("Bo"), "b.csv": ""}
    options = {"file_pattern": "a/*", "escape_character": "\\", "quoting": True}
    corpus = {"format": "table", "path": str(tmp_path), "unit_column": "Author name", **options}
    data = Data(corpus=corpus)

    def read_corpus():
        return read_data_set("corpus", data.corpus.model_dump(), data.human.model_dump())

    write_files(tmp_path, contents)
    texts, record = read_corpus()
    assert texts["unit", "text"].rows() == [(name, f'"No." {PROSE}') for name in ("Ann", "Bo")]
    write_files(tmp_path, {"a/2.csv": shard.format("Cy")})
    assert read_corpus()[1]["sha256"] != record["sha256"]
