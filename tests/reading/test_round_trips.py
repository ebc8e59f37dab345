"""Random tables, written in each format and dialect, give the same rows or a clear error."""

import bz2
import csv
import gzip
import io
import json
import lzma
from compression import zstd
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from reader_helpers import read_rows, write_and_read, write_files

from textdim.errors import TextdimError

COMPRESSORS = {
    "": bytes,
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": zstd.compress,
}
FRAGMENTS = [*"ab1 ,;|\t\"'\n\\#.é語😀", "\r\n", '""', "text", "id", "essay", "sep=", "NA"]
CELLS = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=6).map("".join).filter(str.strip)
HEADERS = [["text"], ["id", "text"], ["text", "genre", "year"], ["kind", "answer"], ["essay"]]
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
SUFFIXES = st.sampled_from(list(COMPRESSORS))


@st.composite
def generate_table(draw):
    header = draw(st.sampled_from(HEADERS))
    rows = st.lists(CELLS | st.none(), min_size=len(header), max_size=len(header))
    body = st.lists(rows.filter(lambda row: any(row) and row != header), min_size=1, max_size=5)
    return [header, *draw(body)]


def read_content(name, content, **options):
    with TemporaryDirectory() as directory:
        return write_and_read(Path(directory), name, content, **options)


def is_header_ambiguous(table):
    return "text" not in table[0] or any("text" in (cell or "") for r in table[1:] for cell in r)


def format_csv(table, **dialect):
    csv.writer(output := io.StringIO(), **dialect).writerows(table)
    return output.getvalue()


def convert_to_frame(table):
    return pl.DataFrame(table[1:], dict.fromkeys(table[0], pl.String), orient="row")


@settings(max_examples=150)
@given(
    table=generate_table(),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    escape=st.sampled_from([None, "\\"]),
    encoding=ENCODINGS,
    suffix=SUFFIXES,
)
def test_csv_round_trip(table, delimiter, line_end, quoting, escape, encoding, suffix):
    dialect = {"delimiter": delimiter, "lineterminator": line_end, "quoting": quoting}
    content = format_csv(table, escapechar=escape, doublequote=not escape, **dialect)
    name = f"a.{'tsv' if delimiter == '\t' else 'csv'}{suffix}"
    encoded = COMPRESSORS[suffix](content.encode(encoding))
    try:
        assert read_content(name, encoded, escape_character=escape) == table
    except TextdimError as error:
        if not (is_header_ambiguous(table) or "is ambiguous" in str(error)):
            raise


@settings(max_examples=60)
@given(generate_table())
def test_unquoted_tsv_round_trip(table):
    table = [[cell and "_".join(cell.split()) for cell in row] for row in table]
    content = "".join("\t".join(cell or "" for cell in row) + "\n" for row in table)
    try:
        assert read_content("a.tsv", content, quoting=False) == table
    except TextdimError:
        if not is_header_ambiguous(table):
            raise


@given(generate_table(), st.sampled_from(["lines", "list", "key"]), ENCODINGS, SUFFIXES, st.data())
def test_json_round_trip(table, layout, encoding, suffix, data):
    records = convert_to_frame(table).to_dicts()
    encoder = json.JSONEncoder(
        ensure_ascii=data.draw(st.booleans()), indent=data.draw(st.sampled_from([None, 2]))
    )
    documents = {"lines": records, "list": [records], "key": [{"data": records}]}[layout]
    content = "\n".join(map(encoder.encode, documents)).encode(encoding)
    name = f"a.{'jsonl' if layout == 'lines' else 'json'}{suffix}"
    assert read_content(name, COMPRESSORS[suffix](content)) == table


@pytest.mark.parametrize("writer", ["write_parquet", "write_ipc", "write_ipc_stream"])
@given(table=generate_table(), shard_size=st.integers(1, 5))
def test_sharded_columnar_round_trip(writer, table, shard_size):
    suffix = "parquet" if writer == "write_parquet" else "arrow"
    with TemporaryDirectory() as directory:
        for index, shard in enumerate(convert_to_frame(table).iter_slices(shard_size)):
            getattr(shard, writer)(f"{directory}/part-{index}.{suffix}")
        assert read_rows(Path(directory)) == table


@given(generate_table(), st.integers(0, 2), st.integers(0, 2))
def test_xlsx_round_trip(table, top_margin, left_margin):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(table):
            sheet.write_row(top_margin + index, left_margin, row)
    try:
        assert read_content("a.xlsx", content.getvalue()) == table
    except TextdimError:
        if not is_header_ambiguous(table):
            raise


@given(st.lists(CELLS.map(str.rstrip), min_size=1, max_size=5), ENCODINGS, SUFFIXES)
def test_text_directory_round_trip(texts, encoding, suffix):
    names = [f"group/{index}.txt{suffix}" for index in range(len(texts))]
    contents = (COMPRESSORS[suffix](text.encode(encoding)) for text in texts)
    with TemporaryDirectory() as directory:
        rows = read_rows(write_files(Path(directory), dict(zip(names, contents, strict=True))))
    assert rows[1:] == [[name, "group", text] for name, text in zip(names, texts, strict=True)]


@settings(max_examples=100)
@given(generate_table(), st.sampled_from(["a.csv", "a.tsv", "a.json"]), CELLS, st.data())
def test_corrupt_file_gives_a_rectangular_table_or_a_textdim_error(table, name, noise, data):
    content = convert_to_frame(table).write_json()
    if name != "a.json":
        content = format_csv(table, delimiter="," if name == "a.csv" else "\t")
    start, end = sorted(data.draw(st.integers(0, len(content))) for _ in range(2))
    with suppress(TextdimError):
        columns, *rows = read_content(name, content[:start] + noise + content[end:])
        assert all(len(row) == len(columns) for row in rows)
