"""Agreement with TAACO's own values and with the plain recipes, on real texts."""

import gzip
import re
from itertools import chain

import numpy as np
import polars as pl
import pytest
import spacy
from lexicalrichness import LexicalRichness

from textdim.language import linguistics
from textdim.language.columns import CONNECTIVE_COLUMNS, TAACO_COLUMNS
from textdim.language.document import split_paragraphs
from textdim.language.parser import fetch_spacy_model
from textdim.language.pipeline import load_pipeline

LIST_FREE_CONNECTIVES = re.compile("junctions|subordinators|determiners|demonstratives")
OWN_CONNECTIVES = [name for name in CONNECTIVE_COLUMNS if not LIST_FREE_CONNECTIVES.search(name)]
CONTENT_OR_FUNCTION = [
    name for name in TAACO_COLUMNS if re.search("_cw_|_fw_|content|function|lexical_density", name)
]
EXACT = [name for name in TAACO_COLUMNS if name not in OWN_CONNECTIVES + CONTENT_OR_FUNCTION]
# What the lists reach where they fall short of 0.9.
LOWER_CORRELATIONS = {
    "all_causal": 0.87,
    "all_positive": 0.89,
    "all_temporal": 0.88,
    "positive_causal": 0.87,
    "positive_logical": 0.75,
    "reason_and_purpose": 0.89,
}


@pytest.fixture(scope="module")
def taaco(shared):
    return pl.read_parquet(shared / "reference" / "taaco-values.parquet")


@pytest.fixture(scope="module")
def ours(taaco):
    return linguistics(taaco["text"])


def correlations(ours, taaco, names):
    return {name: np.corrcoef(ours[name], taaco[name])[0, 1] for name in names}


def test_tokens_equal_those_of_spacy_as_it_comes(taaco):
    stock = spacy.load(fetch_spacy_model(), exclude=["ner", "senter"])
    for text in taaco["text"].head(20):
        docs = stock.pipe(split_paragraphs(text))
        expected = [(t.text, t.tag_, t.pos_, t.dep_, t.head.i - t.i) for doc in docs for t in doc]
        sentences = chain.from_iterable(load_pipeline().parse(text))
        assert [(t.text, *t[3:]) for t in chain.from_iterable(sentences)] == expected


def test_columns_are_taacos(taaco):
    assert tuple(taaco.drop("id", "text").columns) == TAACO_COLUMNS


def test_indices_without_a_private_list_are_exact(ours, taaco):
    assert len(EXACT) == 103
    np.testing.assert_allclose(ours[EXACT].to_numpy(), taaco[EXACT].to_numpy(), rtol=0, atol=1e-9)


def test_content_and_function_word_indices_are_close(ours, taaco):
    found = correlations(ours, taaco, CONTENT_OR_FUNCTION)
    assert {name: r for name, r in found.items() if not r >= 0.99} == {}


def test_connective_indices_correlate(ours, taaco):
    found = correlations(ours, taaco, OWN_CONNECTIVES)
    assert {n: r for n, r in found.items() if not r >= LOWER_CORRELATIONS.get(n, 0.9)} == {}


def test_syntactic_diversity_matches_the_worked_example(ours, taaco, shared):
    page = (shared / "reference" / "linguistic-metrics.md").read_text(encoding="utf-8")
    name, expected = re.search(r"Text `(.+)`: syntactic diversity ([\d.]+),", page).groups()
    value = ours.filter(taaco["id"] == name)["syntactic_diversity"].item()
    assert value == pytest.approx(float(expected), abs=1e-9)


def test_richness_equals_lexicalrichness(ours, taaco):
    peers = [LexicalRichness(text) for text in taaco["text"]]
    np.testing.assert_allclose(ours["mtld"], [peer.mtld() for peer in peers], rtol=1e-12)
    np.testing.assert_allclose(ours["summer"], [peer.Summer for peer in peers], rtol=1e-12)


def test_pos_compression_is_close_to_tagging_the_whole_text(ours, taaco):
    unused = ["parser", "attribute_ruler", "lemmatizer"]
    docs = load_pipeline().nlp.pipe(taaco["text"][::4], disable=unused, batch_size=2)
    tags = [" ".join(token.tag_ for token in doc).encode() for doc in docs]
    expected = [len(data) / (len(gzip.compress(data)) + 34) for data in tags]
    np.testing.assert_allclose(ours["pos_compression"][::4], expected, rtol=0.02)
