"""No row becomes a header, and no row is dropped without a message."""

import io

import polars as pl
import pytest
import xlsxwriter
from reader_helpers import PROSE, write_and_read

from textdim.errors import TextdimError
from textdim.reading.files import open_table
from textdim.reading.table import Hints
from textdim.reading.text_column import text_position


@pytest.mark.parametrize(
    "first_row",
    [
        "pos,Lovely little film.",
        "neg,Great film",
        "neg,Great.",
        "pos,Great",
        "17,Great",
        "essay,A short one.",
        "text,A short one.",
        "neg,这部电影很好。",
    ],
)
def test_missing_header_raises(tmp_path, first_row):
    content = f'{first_row}\npos,"{PROSE}"\ntext,"{PROSE}"\n'
    with pytest.raises(TextdimError, match=r"has no header.* line 1,"):
        write_and_read(tmp_path, "a.csv", content)


@pytest.mark.parametrize(
    ("header", "label", "options"),
    [
        ("kind,answer", "story", {}),
        ("Author name,answer", "Ann", {}),
        ("Timestamp,What did you do last summer?", "2024-05-01 10:00", {}),
        ("id,Describe your summer.", "a", {}),
        ("Author name,Student answer", "Ann", {"text_column": "student answer"}),
        ("Author name,Student answer", "Ann", {"other_columns": ("Author name",)}),
    ],
)
def test_header_is_recognised(tmp_path, header, label, options):
    content = f'{header}\n{label},"{PROSE}"\n'
    expected = [header.split(","), [label, PROSE]]
    assert write_and_read(tmp_path, "a.csv", content, **options) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\r\n", "\n\n"])
@pytest.mark.parametrize("label", ["essay", "text", "id"])
def test_label_that_equals_a_column_name_stays_data(tmp_path, line_end, label):
    rows = [["kind", "answer"], ["story", "One"], [label, "Two"], ["story", "Three"]]
    content = "".join(",".join(row) + line_end for row in rows)
    assert write_and_read(tmp_path, "a.csv", content) == rows


@pytest.mark.parametrize("delimiter", [",", "\t", ";"])
@pytest.mark.parametrize("names", [["genre", "review"], ["genre", "text"], ["review"], ["text"]])
def test_r_row_names_become_an_unnamed_column(tmp_path, delimiter, names):
    rows = [[str(n), *["film", text][-len(names) :]] for n, text in enumerate(["Good.", PROSE], 1)]
    content = "".join(delimiter.join(f'"{cell}"' for cell in row) + "\n" for row in [names, *rows])
    assert write_and_read(tmp_path, "a.csv", content) == [["", *names], *rows]


@pytest.mark.parametrize("rows", [[["text"], [",text"]], [["kind", "answer"], ["a", ",text"]]])
def test_known_name_inside_a_value_does_not_change_the_delimiter(tmp_path, rows):
    assert write_and_read(tmp_path, "a.tsv", "\n".join(map("\t".join, rows))) == rows


def test_unquoted_commas_are_not_taken_for_row_names(tmp_path):
    with pytest.raises(TextdimError, match=r"line 2 has 3 cell\(s\)"):
        write_and_read(tmp_path, "a.csv", "id,text\n1,one, two\n2,three, four\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Essays\nid,text\n1,a\n2,b\n", "1 row(s) above the header on line 2, starting with 'Es"),
        ("id,text\n1,a\n,\n\n2,b\n\n", "skipped 2 empty row(s)"),
        ("id,text\n1,a\nid,text\n2,b\n", "skipped 1 row(s) that repeat the header"),
    ],
)
def test_skipped_rows_are_reported(tmp_path, caplog, content, message):
    assert write_and_read(tmp_path, "a.csv", content) == [["id", "text"], ["1", "a"], ["2", "b"]]
    assert caplog.text.count(message) == 1


@pytest.mark.parametrize("text", ['"Never closed', '"No," she said', 'A 5" disk'])
def test_tsv_without_quoting_keeps_its_quotes(tmp_path, text):
    rows = [["id", "text"], ["a", "one"], ["b", text], ["c", "three"]]
    assert write_and_read(tmp_path, "a.tsv", "\n".join(map("\t".join, rows))) == rows
    column = [row[1:] for row in rows]
    assert write_and_read(tmp_path, "a.tsv", "\n".join(row[0] for row in column)) == column


def test_ambiguous_tsv_quoting_requires_the_option(tmp_path):
    content = 'id\ttext\na\t"One\n\tTwo"\n'
    with pytest.raises(TextdimError, match=r"1 row\(s\) if quotes .* and 2 if .*--no-quoting"):
        write_and_read(tmp_path, "a.tsv", content)
    assert write_and_read(tmp_path, "a.tsv", content, quoting=True)[1:] == [["a", "One\n\tTwo"]]
    unquoted_rows = write_and_read(tmp_path, "a.tsv", content, quoting=False)
    assert unquoted_rows[1:] == [["a", '"One'], [None, 'Two"']]


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_backslash_escapes_require_the_option_that_the_error_names(tmp_path, delimiter):
    content = r"id|text|path" + "\n" + r'a|"Say \"no\" to \alpha and \\"|C:\data'
    content = content.replace("|", delimiter)
    with pytest.raises(TextdimError, match=r"--escape-character '\\' .*`escape_character: '\\'`"):
        write_and_read(tmp_path, "a.csv", content)
    rows = write_and_read(tmp_path, "a.csv", content, escape_character="\\")
    assert rows[1:] == [["a", 'Say "no" to \\alpha and \\', "C:\\data"]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (r'"He said \"no\", then left, sat, ate, and slept."', "line 2 .*--escape-character"),
        ("He said no, then left, sat, ate, and slept.", "line 2 has 6 cell"),
    ],
)
def test_row_much_wider_than_its_header_is_named(tmp_path, cell, message):
    with pytest.raises(TextdimError, match=message):
        write_and_read(tmp_path, "a.csv", f"id,text\na,{cell}\n")


@pytest.mark.parametrize("character", ["", "\\\\", '"', ","])
def test_invalid_escape_character_raises(tmp_path, character):
    with pytest.raises(TextdimError, match="escape_character must be one character"):
        write_and_read(tmp_path, "a.csv", "text\na\n", escape_character=character)


CHAT = '{"id": "c0", "messages": [{"role": "user", "content": "Write a poem."}]}'


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", CHAT), ("a.jsonl", CHAT * 2), ("a.json", f"[{CHAT}]")]
)
def test_chat_records_name_the_list_column(tmp_path, name, content):
    assert write_and_read(tmp_path, name, content)[0] == ["id", "messages"]
    with pytest.raises(TextdimError, match="messages, holds lists or objects") as raised:
        text_position(open_table(tmp_path / name, Hints()), None, "--text-column {}")
    assert "--text-column" not in str(raised.value)


def test_binary_column_is_named_and_must_be_utf8(tmp_path):
    frame = pl.DataFrame({"id": ["a"], "review": [PROSE.encode()], "image": [b"\xff\xd8"]})
    frame.write_parquet(tmp_path / "a.parquet")
    table = open_table(tmp_path / "a.parquet", Hints())
    with pytest.raises(TextdimError, match=r"review, is binary.*--text-column review"):
        text_position(table, None, "--text-column {}")
    assert text_position(table, "review", "{}") == 1
    with pytest.raises(TextdimError, match="image holds binary data that is not UTF-8"):
        text_position(table, "image", "{}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "a"},\n{"text": "b", "text": "c"}]', "line 2 .* key 'text' more than once"),
        ('{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several keys: train, test"),
        (f'{{"text": "a", "id": {"9" * 5000}}}', "line 1 is invalid"),
        ('```json\n["a"]\n```', "line 1: Expecting value, near '```json'"),
    ],
    ids=["repeated key", "two lists", "long integer", "code fence"],
)
def test_json_that_cannot_be_read_completely_raises(tmp_path, content, message):
    with pytest.raises(TextdimError, match=message):
        write_and_read(tmp_path, "a.json", content)


def test_skipped_json_keys_are_reported(tmp_path, caplog):
    content = '{"body": "A post", "comments": [{"text": "a"}]}'
    assert write_and_read(tmp_path, "a.json", content) == [["text"], ["a"]]
    assert "skipped the keys ['body']" in caplog.text


def test_hidden_sheet_is_reported(tmp_path, caplog):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for name in ("shown", "archive"):
            book.add_worksheet(name).write_column(0, 0, ["text", name])
        book.get_worksheet_by_name("archive").hide()
    assert write_and_read(tmp_path, "a.xlsx", content.getvalue()) == [["text"], ["shown"]]
    assert "skipped archive" in caplog.text
