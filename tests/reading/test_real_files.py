"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import csv
import gzip
import io
import json
import tracemalloc
import unicodedata

import polars as pl
import pytest
import xlsxwriter

from textdim.errors import TextdimError
from textdim.reading import records
from textdim.reading.files import open_table
from textdim.reading.table import Hints, key
from textdim.reading.text_column import text_position

HEADER = ["id", "genre", "text"]
ROWS = [
    ["007", "news", 'The café’s owner said "no"; then, later, yes.'],
    ["1e3", "story", "One line,\nand another – with 5 €."],
    ["NA", "story", None],
]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def read(folder, name, content, **hints):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    table = open_table(path, Hints(**hints))
    return list(map(key, table.columns)), list(map(list, table.rows()))


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return out.getvalue()


CLEAN = delimited()
LINES = "".join(json.dumps(record) + "\n" for record in OBJECTS)
SAME = {
    "semicolons.csv": delimited(delimiter=";"),
    "tabs.csv": delimited(delimiter="\t"),
    "tabs.tsv": delimited(delimiter="\t"),
    "crlf.csv": delimited(lineterminator="\r\n"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "utf16-no-bom.csv": CLEAN.encode("utf-16-le"),
    "cp1252.csv": CLEAN.encode("cp1252"),
    "names.csv": delimited([[" ID", "Genre ", "TEXT"], *ROWS]),
    "title.csv": "Essays, spring term\n\n" + CLEAN,
    "padded-title.csv": delimited([["Essays", "", ""], ["", "", ""], HEADER, *ROWS], delimiter=";"),
    "sep.csv": "sep=;\n" + delimited(delimiter=";"),
    "gaps.csv": delimited([HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], [" "]]),
    "margin.csv": delimited([[*row, ""] for row in (HEADER, *ROWS)]),
    "spaced.csv": delimited(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "résumé [1] v2.0.CSV.GZ": gzip.compress(CLEAN.encode("utf-16")),
    "lines.jsonl": LINES,
    "lines.json": LINES.encode("utf-8-sig"),
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "list.json": json.dumps(OBJECTS, indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"version": 1, "data": OBJECTS}),
    "book.xlsx": workbook(notes=[["Read me"]], essays=[["Essays"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", SAME)
def test_a_messy_file_gives_the_clean_rows(tmp_path, name):
    assert read(tmp_path, name, SAME[name]) == (HEADER, ROWS)


REFUSED = {
    "empty.csv": ("", "is empty"),
    "cut.csv": (CLEAN[: CLEAN.index("another")], "line 3 has a quote that never closes"),
    "stray.csv": ('id,text\n1,"He said "no" twice"\n', "line 2 has a stray quote"),
    "wide.csv": ("id,text\n1,a\n2,one, two\n3,b\n", r"line 3 has 3 cell\(s\)"),
    "short.csv": ("id,text\n1,a\nbroken line\n3,b\n", r"line 3 has 1 cell\(s\)"),
    "headless.csv": (f"1,{'word ' * 20}\n2,{'more ' * 20}\n", "has no header"),
    "fenced.csv": ("```csv\ntext\nfine\n```\n", "code fence"),
    "mixed.csv": (
        "text\né\n".encode() + (b"a" * 99 + b"\n") * 30_000 + b"\xe9\n",
        "mixed encodings.* line 30003",
    ),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
    "cut.jsonl": (LINES[:-9], "not valid JSON at line 3"),
    "cut.json": (json.dumps(OBJECTS)[:-1], "ends inside a list"),
    "columns.json": ('{"id": {"0": 1}, "text": {"0": "a"}}', 'orient="records"'),
    "cut.xlsx": (SAME["book.xlsx"][:900], "cannot be read as xlsx"),
    "two.xlsx": (workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), "several tables: a, b"),
    "cut.parquet": (b"PAR1 and no more", "cannot be read as Parquet"),
    "texts.docx": ("", "no known extension"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_broken_file_is_named_with_its_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(TextdimError, match=f"{name}.*{cause}"):
        read(tmp_path, name, content)


def test_hints_choose_the_encoding_and_the_sheet(tmp_path):
    polish = "text\nZażółć gęślą\n".encode("cp1250")
    assert read(tmp_path, "a.csv", polish, encoding="cp1250")[1] == [["Zażółć gęślą"]]
    book = workbook(a=[HEADER, *ROWS], b=[["id", "text"], [7, "seven"]])
    assert repr(read(tmp_path, "a.xlsx", book, sheet="B")[1]) == "[[7, 'seven']]"


def test_a_label_merged_over_rows_belongs_to_each(tmp_path):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:C2", "Essays")
        sheet.write("B3", "genre")
        sheet.merge_range("B4:B5", "news")
        sheet.write_column("C3", ["text", "a", "b"])
    assert read(tmp_path, "a.xlsx", out.getvalue())[1] == [["news", "a"], ["news", "b"]]


def test_cp1252_is_found_after_megabytes_of_ascii_and_is_announced(tmp_path, caplog):
    content = b"text\n" + (b"a" * 999 + b"\n") * 3000 + "café\n".encode("cp1252")
    assert read(tmp_path, "a.csv", content)[1][-1] == ["café"]
    assert "Windows-1252" in caplog.text


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("text\nOne, two, three\nFour, five\n", [["One, two, three"], ["Four, five"]]),
        ('text\na\n""\nb\n', [["a"], [None], ["b"]]),
        ("# Source: a survey\nanswer\na\n", [["a"]]),
        ('id\ttext\n1\t"No," she said\n2\tb\n', [["1", '"No," she said'], ["2", "b"]]),
        (",kind,answer\n0,essay,a\n1,text,b\n", [["0", "essay", "a"], ["1", "text", "b"]]),
        ("By,me,,\nid,text,a,b\n1,x,,\n2,y,,\n", [["1", "x", None, None], ["2", "y", None, None]]),
        ("Exported,Monday\n\nid,text\n1, a \n", [["1", " a "]]),
    ],
)
def test_narrow_and_unquoted_tables(tmp_path, content, rows):
    assert read(tmp_path, "a.csv", content)[1] == rows


@pytest.mark.parametrize("block", range(1, 12))
def test_json_values_may_span_blocks(tmp_path, monkeypatch, block):
    monkeypatch.setattr(records, "_BLOCK", block)
    content = '[{"a": -1.5e-3, "text": "\\ud83d\\ude00\\ud83d"},\n{"a": true, "text": null}]'
    assert read(tmp_path, "a.json", content)[1] == [[-1.5e-3, "😀?"], [True, None]]


@pytest.mark.parametrize("name", ["big.csv", "big.json"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    frame = pl.DataFrame({"id": range(15_000), "text": "word " * 400})
    getattr(frame, f"write_{name[4:]}")(tmp_path / name)
    tracemalloc.start()
    count = sum(1 for _ in open_table(tmp_path / name, Hints()).rows())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == len(frame)
    assert peak < (tmp_path / name).stat().st_size / 2


def test_a_folder_has_its_subfolders_as_groups(tmp_path):
    nested = unicodedata.normalize("NFC", "récits/old/b.MD")
    files = {"a.txt": b"one\r\n", nested: "é".encode("utf-16"), ".git/c.txt": b"", "d.pdf": b""}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "récits" / "loop").symlink_to(tmp_path)
    rows = list(open_table(tmp_path, Hints()).rows())
    assert rows == [("a.txt", None, "one"), (nested, "récits", "é")]


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ({"title": "short", "Answer": "word " * 30}, "Answer"),
        ({"notes": "word " * 30, "Text": "short"}, "Text"),
        ({"document": "a.pdf", "answer": "word " * 30}, "answer"),
        ({"question": "word " * 20, "answer": "word " * 30}, r"answer \(150\), question \(100\)"),
        ({"code": "a1"}, "no obvious text column"),
        ({"text": ["a", "b"]}, "holds lists"),
    ],
)
def test_the_text_column_is_found_or_the_candidates_are_listed(tmp_path, columns, found):
    pl.DataFrame([columns]).write_parquet(tmp_path / "a.parquet")
    table = open_table(tmp_path / "a.parquet", Hints())
    if found in columns:
        assert table.columns[text_position(table, None, "{}")] == found
    else:
        with pytest.raises(TextdimError, match=found):
            text_position(table, None, "{}")


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("plain.csv", "id,text\n1,hello\n", ["hello"]),
        ("index.csv", ",,text\n0,a,hello\n1,b,world\n2,c,again\n", ["hello", "world", "again"]),
        ("prose.csv", "text\none; two\nthree; four\n", ["one; two", "three; four"]),
        ("bare.tsv", 'id\ttext\n1\t"To be\n2\tor\n3\t11"\n', ['"To be', "or", '11"']),
        ("quoted.tsv", 'id\ttext\n1\t"To be\nor not"\n', ["To be\nor not"]),
        (
            "strings.json",
            '{"version": 1, "texts": ["one two", "and three"]}',
            ["one two", "and three"],
        ),
    ],
)
def test_no_text_is_lost_and_nothing_is_warned_of(tmp_path, caplog, name, content, texts):
    columns, rows = read(tmp_path, name, content)
    assert (columns[-1], [row[-1] for row in rows]) == ("text", texts)
    assert not caplog.records
