"""Undo hard wrapping, which would otherwise make every line a paragraph."""

import re
from itertools import pairwise, starmap
from statistics import median_high

_MIN_WIDTH, _MAX_WIDTH = 30, 200
# A text is hard-wrapped if at least this many lines, and this fraction, end inside a sentence.
_MIN_CONTINUED_LINES, _MIN_CONTINUED_FRACTION = 2, 0.2
# Lines from a proportional font or a careful typist can fall this far short of the median.
_WIDTH_TOLERANCE = 0.15

_LINE_BREAK = re.compile(r"\r\n?|\n")
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’)\]]*$")
_LIST_MARKER = re.compile(r"\s*(?:[-*•#>]+|\d{1,2}[.)])\s")
_WORD_BREAK = re.compile(r"\w--?$")


def unwrap_text(text: str) -> str:
    """Join the lines of each hard-wrapped paragraph. Any other text is returned unchanged.

    A line is joined to the next if the next word would not have fitted the wrapping width.
    Blank lines, short lines such as headings, and list items keep their line breaks.
    """
    lines = _LINE_BREAK.split(text)
    if (width := _estimate_width(lines)) is None:
        return text
    paragraphs = [[lines[0]]]
    for line, next_line in pairwise(lines):
        if _is_wrapped(line, next_line, width):
            parts = paragraphs[-1]
            parts[-1] = parts[-1].rstrip()
            parts += ["" if _WORD_BREAK.search(parts[-1][-3:]) else " ", next_line.lstrip()]
        else:
            paragraphs.append([next_line])
    return "\n".join(map("".join, paragraphs))


def _estimate_width(lines: list[str]) -> int | None:
    """Estimate the wrapping width from the lines that end inside a sentence, if they are common."""
    continued = [
        (line, next_line)
        for line, next_line in pairwise(map(str.rstrip, lines))
        if _MIN_WIDTH <= len(line) <= _MAX_WIDTH
        and next_line.lstrip()[:1].islower()
        and not _SENTENCE_END.search(line)
    ]
    line_count = sum(bool(line.strip()) for line in lines)
    if len(continued) < max(_MIN_CONTINUED_LINES, _MIN_CONTINUED_FRACTION * line_count):
        return None
    lengths = [len(line) for line, _ in continued]
    # A fixed width is at least the longest line, and less than any line with its next word.
    width = min(max(lengths), min(starmap(_count_with_next_word, continued)) - 1)
    return max(width, round((1 - _WIDTH_TOLERANCE) * median_high(lengths)))


def _count_with_next_word(line: str, next_line: str) -> int:
    return len(line.rstrip()) + 1 + len(next_line.split(maxsplit=1)[0])


def _is_wrapped(line: str, next_line: str, width: int) -> bool:
    if not (line.strip() and next_line.strip()) or _LIST_MARKER.match(next_line):
        return False
    return len(line.rstrip()) <= 2 * width and _count_with_next_word(line, next_line) > width
