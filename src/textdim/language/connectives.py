"""Connective indices: matches per word."""

from collections import Counter
from collections.abc import Iterable

from textdim.language.connective_lists import AS_SUBORDINATOR, CONNECTIVES
from textdim.language.document import Token
from textdim.language.values import Values, ratio
from textdim.language.word_classes import DEMONSTRATIVES, is_unattended_demonstrative


class PhraseCounter:
    """Counts many phrases in one pass. Each is sought on its own, so nested phrases all count."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[tuple[str, list[str]]]] = {}
        for phrase in phrases:
            words = phrase.split()
            self._by_first_word.setdefault(words[0], []).append((phrase, words))

    def count(self, forms: list[str]) -> Counter[str]:
        counts: Counter[str] = Counter()
        last_end: dict[str, int] = {}
        for start, form in enumerate(forms):
            for phrase, words in self._by_first_word.get(form, ()):
                end = start + len(words)
                # As in TAACO, a phrase cannot match right after itself: "that that" counts once.
                if forms[start:end] == words and start > last_end.get(phrase, -1):
                    counts[phrase] += 1
                    last_end[phrase] = end
        return counts


_PHRASES = PhraseCounter(
    {
        entry
        for entries in CONNECTIVES.values()
        for entry in entries
        if not entry.endswith(AS_SUBORDINATOR)
    }
)


def connective_indices(words: list[Token]) -> Values:
    subordinators = [word.form + AS_SUBORDINATOR for word in words if word.dependency == "mark"]
    found = _PHRASES.count([word.form for word in words])
    found.update(subordinators)
    demonstratives = [word for word in words if word.form in DEMONSTRATIVES]
    unattended = sum(map(is_unattended_demonstrative, demonstratives))
    matches = {
        **{
            name: sum(found[entry] for entry in entries.intersection(found))
            for name, entries in CONNECTIVES.items()
        },
        "lexical_subordinators": len(subordinators),
        "attended_demonstratives": len(demonstratives) - unattended,
        "unattended_demonstratives": unattended,
    }
    return {name: ratio(count, len(words)) for name, count in matches.items()}
