import zipfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from textdim import TextdimError
from textdim.corpora.coling import read_coling
from textdim.corpora.onestopenglish import read_onestopenglish
from textdim.corpora.raid import read_raid


def test_coling_takes_any_ids(tmp_path):
    rows = {"id": [7, 7, 8], "source": "mage", "sub_source": "wp", "model": "7B", "text": "a"}
    pl.DataFrame(rows).write_parquet(tmp_path / "dev.parquet")
    table = read_coling(tmp_path / "dev.parquet")
    assert table["id"].to_list() == ["7", "7#2", "8"]
    assert table["domain", "generator"].row(0) == ("wp", "7B")


def test_coling_keeps_every_row_and_text(shared):
    path = shared / "data/coling-sample/dev.parquet"
    expected = pl.read_parquet(path).select("id", pl.col("text").str.replace_all("\r\n", "\n"))
    assert_frame_equal(read_coling(path)["id", "text"], expected)


def test_raid_pairs_a_documents_two_prompts(tmp_path):
    title = 'Two\nlines, "quoted"'
    rows = [("human", None), ("gpt2", "Go on"), ("mpt", "Go on"), ("mpt-chat", f"Write {title}")]
    table = pl.DataFrame(rows, schema=["model", "prompt"], orient="row")
    table.with_columns(domain=pl.lit("news"), title=pl.lit(title)).write_csv(tmp_path / "raid.csv")
    assert read_raid(tmp_path / "raid.csv").drop("id").rows() == [
        ("news", f"Write {title}", "Go on")
    ]


def test_raids_test_file_is_refused(tmp_path):
    (tmp_path / "test.csv").write_text("id,generation\n1,a\n")
    with pytest.raises(TextdimError, match="It has: id, generation"):
        read_raid(tmp_path / "test.csv")


def test_raids_real_prompts_are_of_the_right_kind(shared):
    path = shared / "data/raid-sample/train_none.csv"
    prompts = read_raid(path)
    assert {*prompts["chat"], *prompts["continuation"]} == set(pl.read_csv(path)["prompt"]) - {
        None,
        "",
    }
    assert prompts["chat"].str.starts_with("Write").all()
    assert not prompts["continuation"].str.starts_with("Write").any()


def test_onestopenglishs_traps(tmp_path):
    root = "Corpus-abc/Texts-SeparatedByReadingLevel"
    files = {
        f"{root}/Ele-Txt/Skydiver-ele.txt": "\ufeffThe ﬁrst jump".encode(),
        f"{root}/Ele-Txt/Royal Baby-ele.txt": "\ufeffThe ﬁrst jump".encode(),
        f"{root}/Ele-Txt/.DS_Store": b"\xff",
        f"{root}/Int-Txt/WNL Ships noise-int.txt": b"Intermediate\nwhats that",
        f"{root}/Int-Txt/Int-Txt/WNL Ships noise-int.txt": "what’s that".encode("cp1252"),
        f"{root}/Adv-Txt/climate change -adv.txt": b"Warmer",
        "Corpus-abc/Processed/Adv-Txt/Skydiver-adv.txt": b"Parsed",
    }
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        archive.extractall(tmp_path / "folder")
    for path in ("corpus.zip", "folder"):
        assert read_onestopenglish(tmp_path / path).drop("id").rows() == [
            ("The first jump", "Skydiver", "elementary"),
            ("what’s that", "WNL Ships noise", "intermediate"),
            ("Warmer", "climate change", "advanced"),
        ]


def test_the_real_onestopenglish_lacks_one_text(shared):
    texts = read_onestopenglish(shared / "data/onestopenglish/OneStopEnglishCorpus.zip")
    assert len(texts) == 3 * texts["article"].n_unique() - 1
    assert texts["text"].is_unique().all()
    assert not texts["text"].str.contains("^Intermediate|[\ufeff\ufb01\ufffd]").any()


def test_a_cut_archive_is_named(tmp_path):
    (tmp_path / "corpus.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(TextdimError, match="not a whole zip"):
        read_onestopenglish(tmp_path / "corpus.zip")
