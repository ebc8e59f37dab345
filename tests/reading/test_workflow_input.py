"""The workflow notices changes to a directory's data, and ignores its own output."""

import os
import subprocess
import sys
from compression import zstd

import polars as pl
from reader_helpers import write_files

from textdim.cli.workflow import init

TARGET = "results/mine/work/sets/corpus.parquet"


def test_working_directory_as_input_is_rebuilt_only_when_a_shard_changes(tmp_path):
    def write_shard(genre, text):
        content = zstd.compress(f'{{"text": "{text}"}}\n'.encode())
        write_files(tmp_path, {f"data/group={genre}/part-0.jsonl.zst": content})

    def build_corpus():
        command = [sys.executable, "-m", "textdim.cli", "run", TARGET, "--cores", "1"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
        corpus = tmp_path / TARGET
        return pl.read_parquet(corpus)["domain", "text"].rows(), corpus.stat().st_mtime_ns

    init(tmp_path)
    config = tmp_path / "config.yaml"
    config.write_text(config.read_text().replace("path: texts.csv", "path: ."))
    write_shard("news", "one")
    write_shard("story", "two")
    rows, modified_ns = build_corpus()
    assert rows == [("news", "one"), ("story", "two")]
    assert build_corpus() == (rows, modified_ns)
    write_shard("story", "three")
    assert build_corpus()[0] == [("news", "one"), ("story", "three")]
