"""Each fast computation against a plain one, on generated inputs."""

import gzip
import math
import random
from collections import Counter
from itertools import combinations
from statistics import mean

import pytest
import spacy
from hypothesis import assume, example, given
from hypothesis import strategies as st
from lexicalrichness import LexicalRichness

from textdim.language import document
from textdim.language.cohesion import moving_average_ttr
from textdim.language.compression import gzip_ratio, pos_compression, tag_sequence
from textdim.language.connectives import PhraseCounter
from textdim.language.document import Token, split_paragraphs, split_passages
from textdim.language.richness import lexical_richness
from textdim.language.syntax import syntactic_diversity

TOKENIZER = spacy.blank("en").tokenizer


def token(text="x", pos="X", head_offset=0):
    return Token(text, text, text, tag=text, pos=pos, dependency="dep", head_offset=head_offset)


def texts_of(*pieces):
    return st.lists(st.sampled_from(pieces), min_size=8, max_size=60).map("".join)


@st.composite
def trees(draw):
    labels = draw(st.lists(st.sampled_from(["NOUN", "VERB", "DET"]), min_size=1, max_size=7))
    return [
        token(pos=pos, head_offset=-draw(st.integers(min(i, 1), i))) for i, pos in enumerate(labels)
    ]


def plain_features(tree):
    edges = [(i, i + t.head_offset if t.head_offset else "top") for i, t in enumerate(tree)]
    edges += [(b, a) for a, b in edges]
    labels = {"top": "top"} | {i: t.pos for i, t in enumerate(tree)}
    features = Counter()
    for step in range(3):
        features.update((step, label) for label in labels.values())
        labels = {
            node: repr((label, sorted(labels[b] for a, b in edges if a == node)))
            for node, label in labels.items()
        }
    return features


def dot(a, b):
    return sum(a[label] * b[label] for label in a)


@given(st.lists(trees(), min_size=2, max_size=6))
def test_syntactic_diversity_is_the_mean_over_pairs(sentences):
    pairs = combinations(map(plain_features, sentences), 2)
    expected = mean(1 - dot(a, b) / math.sqrt(dot(a, a) * dot(b, b)) for a, b in pairs)
    assert syntactic_diversity([*sentences, [token(" ")]]) == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=30), st.integers(1, 8))
def test_moving_average_is_the_mean_over_windows(items, window):
    windows = [items[i : i + window] for i in range(max(1, len(items) - window + 1))]
    expected = mean(len(set(part)) / len(part) for part in windows)
    assert moving_average_ttr(items, window) == pytest.approx(expected)


@given(st.lists(st.sampled_from(["so", "that", "as"]), max_size=30))
@example(["that", "that", "that"])
def test_phrases_count_as_padded_substrings(forms):
    phrases = ["so", "that", "so that", "as so as"]
    expected = Counter({phrase: f" {' '.join(forms)} ".count(f" {phrase} ") for phrase in phrases})
    assert PhraseCounter(phrases).count(forms) == expected


@given(texts_of("a ", "B ", "b ", "cé", " ", "-", "—", "7", "’", ".", "_", "\n", "\ufeff"))
@example("no word is repeated")
def test_richness_equals_lexicalrichness_on_odd_texts(text):
    peer = LexicalRichness(text)
    assume(peer.terms > 1 and any(map(str.isalpha, text)))
    assert lexical_richness(text) == pytest.approx({"mtld": peer.mtld(), "summer": peer.Summer})


def test_one_repeated_word_has_no_summer_index():
    assert lexical_richness("go go go go") == {"mtld": 2, "summer": None}


@given(texts_of("dog", "ran", ".", " ", "  ", "\n", "\r\n", "\t", "\xa0"))
@example(" dog  ran \n")
def test_whitespace_tags_fall_where_spacy_puts_them_in_the_raw_text(text):
    tokens = [token(t.text) for line in split_paragraphs(text) for t in TOKENIZER(line)]
    expected = ["_SP" if t.is_space else t.text for t in TOKENIZER(text)]
    assert tag_sequence(text, tokens) == expected


def test_pos_compression_equals_gzipping_twice_into_a_named_file(tmp_path):
    tags = random.Random(0).choices(["DT", "NN", "VBZ", "JJ", "IN", ",", "."], k=300)
    data = " ".join(tags).encode()
    path = tmp_path / "compressed.gz"
    with gzip.GzipFile(path, "w") as file:
        file.write(gzip.compress(data, mtime=0))
    assert pos_compression(tags)["pos_compression"] == round(len(data) / path.stat().st_size, 3)


def test_gzip_ratio_counts_bytes():
    # 18 bytes of header and trailer, and 4 for a fixed-code block of two literals.
    assert gzip_ratio("é") == 22 / 2


def test_paragraphs_are_lines():
    text = " \n\ufeffa \t b\r\n\r\n \n c\rd\xa0\n\t"
    assert split_paragraphs(text) == [" ", "a b", " c", "d ", " "]


@pytest.mark.parametrize("unit", ["It ran. ", "word ", "!", "字"])
def test_passages_are_bounded_and_lose_nothing(unit):
    paragraph = unit * 50_000
    passages = list(split_passages(paragraph))
    assert max(map(len, passages)) <= document.MAX_PASSAGE_CHARACTERS
    assert max(map(len, " ".join(passages).split())) <= document.MAX_RUN_CHARACTERS
    assert "".join(passages).replace(" ", "") == paragraph.replace(" ", "")
    assert all(passage.startswith(unit) for passage in passages)
