"""Type-token, overlap and givenness indices, defined as in TAACO (Crossley et al., 2019)."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from textdim.language.columns import WORD_CLASSES, overlap_columns
from textdim.language.values import Values, ratio
from textdim.language.word_classes import ClassifiedText, is_unattended_demonstrative

MATTR_WINDOW = 50

# TAACO leaves out "itself", "hers" and "theirs".
THIRD_PERSON_PRONOUNS = frozenset(
    {"he", "him", "his", "himself", "she", "her", "herself", "it", "its"}
    | {"they", "them", "their", "themselves"}
)


def type_token_indices(text: ClassifiedText) -> Values:
    lemmas = text.lemmas
    words, content = lemmas["all"], lemmas["cw"]
    return {
        "lemma_ttr": ttr(words),
        "lemma_mattr": moving_average_ttr(words),
        "lexical_density_tokens": ratio(len(content), len(words)),
        "lexical_density_types": ratio(len(set(content)), len(set(words))),
        "content_ttr": ttr(content),
        "function_ttr": ttr(lemmas["fw"]),
        "function_mattr": moving_average_ttr(lemmas["fw"]),
        "prp_ttr": ttr(lemmas["pronoun"]),
        **{f"{name}_ttr": ttr(lemmas[name]) for name in ("noun", "verb", "adj", "adv", "argument")},
        "bigram_lemma_ttr": ttr(list(pairwise(words))),
        "trigram_lemma_ttr": ttr(list(zip(words, words[1:], words[2:], strict=False))),
    }


def ttr(items: Sequence[Hashable]) -> float | None:
    return ratio(len(set(items)), len(items))


def moving_average_ttr(items: Sequence[str], window: int = MATTR_WINDOW) -> float | None:
    """Mean TTR over all windows, or the plain TTR of fewer items than a window holds."""
    if len(items) <= window:
        return ttr(items)
    counts = dict.fromkeys(items, 0) | Counter(items[:window])
    distinct = total = len(set(items[:window]))
    for leaving, entering in zip(items, items[window:], strict=False):
        counts[leaving] -= 1
        distinct += (counts[entering] == 0) - (counts[leaving] == 0)
        counts[entering] += 1
        total += distinct
    return total / (window * (len(items) - window + 1))


def overlap_indices(text: ClassifiedText) -> Values:
    values: Values = {}
    for unit, segments in (("sent", text.sentences), ("para", text.paragraphs)):
        for name in WORD_CLASSES:
            sets = [set(segment[name]) for segment in segments]
            in_next = [this & following for this, following in pairwise(sets)]
            in_next_two = [
                shared | (this & second)
                for this, shared, second in zip(sets, in_next, sets[2:], strict=False)
            ]
            for reach, recurring in ((1, in_next), (2, in_next_two)):
                columns = overlap_columns(name, unit, reach)
                values.update(zip(columns, _overlap_rates(sets, recurring), strict=True))
    return values


def _overlap_rates(sets: list[set[str]], recurring: list[set[str]]) -> list[float | None]:
    compared = len(recurring)
    shared = list(map(len, recurring))
    total = sum(shared)
    return [
        ratio(total, sum(map(len, sets[:compared]))),
        ratio(total, compared),
        ratio(compared - shared.count(0), compared),
    ]


def givenness_indices(text: ClassifiedText) -> Values:
    pronouns = [lemma for lemma in text.lemmas["all"] if lemma in THIRD_PERSON_PRONOUNS]
    demonstratives = [word.form for word in text.words if is_unattended_demonstrative(word)]
    referring = len(pronouns) + len(demonstratives)
    repeated_content = _repeated(text.lemmas["cw"])
    repeated = repeated_content + _repeated(pronouns) + _repeated(demonstratives)
    return {
        "pronoun_density": ratio(referring, len(text.words)),
        "pronoun_noun_ratio": ratio(referring, len(text.lemmas["noun"])),
        "repeated_content_lemmas": ratio(repeated_content, len(text.words)),
        "repeated_content_and_pronoun_lemmas": ratio(repeated, len(text.words)),
    }


def _repeated(items: list[str]) -> int:
    return sum(count for count in Counter(items).values() if count > 1)
