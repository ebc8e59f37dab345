"""The parts of a text: paragraphs, the passages they are parsed in, sentences and tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

BYTE_ORDER_MARK = "\ufeff"
WHITESPACE_TAG = "_SP"
NON_WORD_TAGS = frozenset({".", ",", ":", "-LRB-", "-RRB-", "SYM", WHITESPACE_TAG})

# spaCy's time and memory grow faster than the length of a passage, or of a run without spaces.
MAX_PASSAGE_CHARACTERS = 20_000
MAX_RUN_CHARACTERS = 300
BATCH_CHARACTERS = 5_000

_BLANKS = re.compile("[ \t\xa0]{2,}|[\t\xa0]")
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_RUN_CHARACTERS + 1},}}")
_UP_TO_LAST_SENTENCE_END = re.compile(r".*[.!?][\"'”’)]? (?=[\"'“‘(]?[A-Z])")
_UP_TO_LAST_SPACE = re.compile(r".*\s")


class Token(NamedTuple):
    text: str
    form: str  # lower case
    lemma: str  # lower case
    tag: str  # Penn Treebank
    pos: str  # universal
    dependency: str
    head_offset: int  # from this token to its head; 0 for the root


type Sentence = list[Token]
type Paragraph = list[Sentence]


def split_paragraphs(text: str) -> list[str]:
    """Every line is a paragraph. As in TAACO, a blank first or last line counts too."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace(BYTE_ORDER_MARK, "")
    lines = _BLANKS.sub(" ", text).split("\n")
    ends = (0, len(lines) - 1)
    return [line for number, line in enumerate(lines) if line and (line != " " or number in ends)]


def split_passages(paragraph: str) -> Iterator[str]:
    """Pieces that spaCy parses in linear time. An ordinary paragraph is one piece, unchanged."""
    paragraph = _LONG_RUN.sub(_break_run, paragraph)
    start = 0
    while len(paragraph) - start > MAX_PASSAGE_CHARACTERS:
        window = paragraph[start : start + MAX_PASSAGE_CHARACTERS]
        cut = _UP_TO_LAST_SENTENCE_END.match(window) or _UP_TO_LAST_SPACE.match(window)
        passage = cut.group() if cut else window
        yield passage
        start += len(passage)
    yield paragraph[start:]


def _break_run(match: re.Match[str]) -> str:
    run, step = match.group(), MAX_RUN_CHARACTERS
    return " ".join(run[start : start + step] for start in range(0, len(run), step))


def passage_batches(lines: list[str]) -> Iterator[list[tuple[int, str]]]:
    """Passages with their paragraph's number, in batches that stay in the processor's cache."""
    batch: list[tuple[int, str]] = []
    size = 0
    for number, line in enumerate(lines):
        for passage in split_passages(line):
            if size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
            batch.append((number, passage))
            size += len(passage)
    if batch:
        yield batch
