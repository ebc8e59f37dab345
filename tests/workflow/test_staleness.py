from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import polars as pl
import pytest
from tiny_run import ROOT

from textdim import TextdimError
from textdim.config.checks import checked_config
from textdim.pipeline.plan import Plan
from textdim.pipeline.reuse import make_unless_unchanged
from textdim.pipeline.shards import gather_shards
from textdim.pipeline.stamps import write_table


def test_a_text_that_is_edited_behind_a_link_or_moved_changes_the_recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("corpus/news", "elsewhere"):
        Path(folder).mkdir(parents=True)
    Path("corpus/fiction").symlink_to(tmp_path / "elsewhere")
    config = {
        "run": "mine",
        "models": {"main": {"id": "some/model"}},
        "encoders": ["main"],
        "data": {"corpus": {"format": "table", "path": "corpus"}},
    }

    def state():
        plan = Plan(checked_config(config), ROOT / "scripts")
        return plan.build_texts(SimpleNamespace(set="corpus"))["state"]

    text = Path("elsewhere/a.txt")
    text.write_text("first")
    first = state()
    assert state() == first
    text.write_text("and second")
    second = state()
    text.rename("corpus/news/a.txt")
    assert len({first, second, state()}) == 3


def test_a_shard_that_is_damaged_inside_is_named_and_made_again(tmp_path):
    shard, table = tmp_path / "0.parquet", pl.DataFrame({"id": map(str, range(1000))})
    make = Mock(side_effect=lambda: write_table(shard, table, shard=0))
    for _ in range(2):
        shard.unlink(missing_ok=True)
        make_unless_unchanged(str(shard), {"shard": 0}, make)
    assert make.call_count == 1
    with shard.open("r+b") as file:
        file.seek(4)
        file.write(bytes(100))
    with pytest.raises(TextdimError, match=r"0\.parquet is damaged"):
        gather_shards([str(shard)], {})
    shard.unlink()
    make_unless_unchanged(str(shard), {"shard": 0}, make)
    assert gather_shards([str(shard)], {}).equals(table)
