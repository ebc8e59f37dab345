import textwrap

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tiny_run import ROOT

import textdim
from textdim.language.unwrapping import unwrap_text

DEMO_TEXTS = pl.read_ndjson(ROOT / "config/demo/texts.jsonl").filter(generator="model-written")
PARAGRAPHS = [" ".join(text.split()) for text in DEMO_TEXTS["text"][::12]]
PROSE = "\n\n".join(["A heading", *PARAGRAPHS])


def wrap_text(text, width, **options):
    return "\n".join(textwrap.fill(line, width, **options) for line in text.split("\n"))


@pytest.mark.parametrize("width", [40, 60, 72, 80, 132])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_unwrap_inverts_wrapping(width, line_end):
    wrapped = wrap_text(PROSE, width, subsequent_indent="  ").replace("\n", line_end)
    assert [line.rstrip() for line in unwrap_text(wrapped).split("\n")] == PROSE.split("\n")


def test_lines_of_uneven_width_are_joined():
    words, lines = PARAGRAPHS[0].split(), []
    while words:
        lines.append(
            textwrap.wrap(" ".join(words), 70 + 8 * (len(lines) % 2), break_on_hyphens=False)[0]
        )
        words = words[len(lines[-1].split()) :]
    assert unwrap_text("\n".join(lines)) == PARAGRAPHS[0]


def test_headings_and_list_items_keep_their_lines():
    text = "\n".join(["Methods", f"- {PARAGRAPHS[0]}", f"- {PARAGRAPHS[1]}", f"3. {PARAGRAPHS[2]}"])
    assert unwrap_text(wrap_text(text, 72)) == text


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        "\r\n".join(PARAGRAPHS),
        PARAGRAPHS[0].replace(". ", ".\n"),
        "flour\nsugar\ntwo eggs\na pinch of salt",
        "The tide goes out beyond the harbour wall\nAnd leaves the boats asleep upon the sand\n"
        * 4,
        "",
    ],
)
def test_other_texts_are_unchanged(text):
    assert unwrap_text(text) == text


def test_wrapped_prose_has_metrics_of_unwrapped_prose():
    texts = [PROSE, wrap_text(PROSE, 72)]
    metrics = textdim.linguistics(texts)
    assert_frame_equal(metrics[0], metrics[1])
    by_line = textdim.linguistics(texts, convention="paper")
    assert_frame_equal(by_line[0], metrics[0])
    assert by_line["adjacent_overlap_all_sent"][1] < metrics["adjacent_overlap_all_sent"][1]
    assert_frame_equal(textdim.linguistics(texts, unwrap_lines=False), by_line)
