"""Sort a parsed text's words into the classes that the cohesion indices compare."""

from dataclasses import dataclass

from textdim.language.columns import WORD_CLASSES
from textdim.language.document import NON_WORD_TAGS, Paragraph, Sentence, Token

DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})

# Adverbs are content words, except linking and degree adverbs with no adjective behind them.
# The list is model-written from that rule.
_LINKING_ADVERBS = """
    also anyhow anyway besides furthermore hence however indeed instead likewise meanwhile moreover
    nevertheless nonetheless perhaps thereafter thereby therefore therein thereof thus whereby yet
"""
_DEGREE_ADVERBS = "almost altogether as quite rather somewhat too"
FUNCTION_ADVERBS = frozenset(f"{_LINKING_ADVERBS} {_DEGREE_ADVERBS}".split())

_CLASSES_BY_TAG = {
    **dict.fromkeys(("NN", "NNS", "NNP", "NNPS"), ("all", "cw", "noun", "argument")),
    **dict.fromkeys(("JJ", "JJR", "JJS"), ("all", "cw", "adj")),
    **dict.fromkeys(("RB", "RBR", "RBS"), ("all", "cw", "adv")),
    **dict.fromkeys(("VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD"), ("all", "cw", "verb")),
    **dict.fromkeys(("PRP", "PRP$"), ("all", "fw", "pronoun", "argument")),
}
_FUNCTION_WORD = ("all", "fw")

type Lemmas = dict[str, list[str]]  # by word class, in text order


@dataclass(frozen=True)
class ClassifiedText:
    words: list[Token]
    lemmas: Lemmas
    sentences: list[Lemmas]
    paragraphs: list[Lemmas]


def classify(paragraphs: list[Paragraph]) -> ClassifiedText:
    words: list[Token] = []
    by_sentence: list[Lemmas] = []
    by_paragraph: list[Lemmas] = []
    for paragraph in paragraphs:
        sentences = [
            [token for token in sentence if token.tag not in NON_WORD_TAGS]
            for sentence in paragraph
        ]
        lemmas = [_lemmas_by_class(sentence) for sentence in sentences]
        words.extend(word for sentence in sentences for word in sentence)
        by_sentence.extend(lemmas)
        by_paragraph.append(_concatenate(lemmas))
    return ClassifiedText(words, _concatenate(by_paragraph), by_sentence, by_paragraph)


def is_unattended_demonstrative(word: Token) -> bool:
    """A demonstrative that determines no noun. As in TAACO, the conjunction "that" is one."""
    return word.form in DEMONSTRATIVES and word.dependency != "det"


def classes_of(word: Token) -> tuple[str, ...]:
    classes: tuple[str, ...] = _CLASSES_BY_TAG.get(word.tag, _FUNCTION_WORD)
    if word.pos == "AUX" and "verb" in classes:
        classes = _FUNCTION_WORD
    elif word.lemma in FUNCTION_ADVERBS and "adv" in classes:
        classes = (*_FUNCTION_WORD, "adv")
    if is_unattended_demonstrative(word) and "pronoun" not in classes:
        classes = (*classes, "pronoun")
    return classes


def _lemmas_by_class(words: Sentence) -> Lemmas:
    lemmas: Lemmas = {name: [] for name in WORD_CLASSES}
    for word in words:
        for name in classes_of(word):
            lemmas[name].append(word.lemma)
    return lemmas


def _concatenate(parts: list[Lemmas]) -> Lemmas:
    return {name: [lemma for part in parts for lemma in part[name]] for name in WORD_CLASSES}
