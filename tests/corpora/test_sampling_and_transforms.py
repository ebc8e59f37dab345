from random import Random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textdim.corpora.sampling import stratified_sample, with_human
from textdim.corpora.transforms import homoglyphs, shuffled_letters, transformed, word_homoglyphs

CORPUS = pl.DataFrame({"id": map(str, range(203)), "domain": ["a"] * 150 + ["b"] * 50 + ["c"] * 3})
SENTENCE = "Quickly, the five boxing wizards jump; the wizards jump quickly in 2024. "


def drawn(table, size, seed=0):
    return set(stratified_sample(table, size, ["domain"], seed)["id"])


def test_strata_get_equal_shares_as_far_as_they_can():
    sample = stratified_sample(CORPUS, 43, ["domain"], 0)
    assert dict(sample["domain"].value_counts().rows()) == {"a": 20, "b": 20, "c": 3}


@given(st.integers(1, 250), st.integers(0, 99))
def test_a_sample_depends_on_ids_and_seed_and_grows_by_adding(size, seed):
    assert len(drawn(CORPUS, size, seed)) == min(size, len(CORPUS))
    assert drawn(CORPUS, size, seed) == drawn(CORPUS.reverse(), size, seed)
    assert drawn(CORPUS, size, seed) <= drawn(CORPUS, size + 7, seed)


def test_another_seed_draws_other_texts():
    assert drawn(CORPUS, 30, 0) != drawn(CORPUS, 30, 1)


def test_a_corpus_without_the_label_is_all_human():
    labels = pl.DataFrame({"generator": ["Human ", "gpt4", None]})
    assert with_human(labels, "generator", ["human"])["human"].to_list() == [True, False, False]
    assert with_human(labels[2:], "generator", ["human"])["human"].to_list() == [True]


def test_homoglyphs_replace_the_stated_share_of_letters():
    text = SENTENCE * 300
    changed = [a for a, b in zip(text, homoglyphs(text, 0.2, Random(0)), strict=True) if a != b]
    assert len(changed) / sum(map(str.isalpha, text)) == pytest.approx(0.2, abs=0.01)
    assert not any(char.isascii() for char in homoglyphs("".join(changed), 1, Random(0)))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: word_homoglyphs(text, 0.2, Random(0)),
        lambda text: shuffled_letters(text, Random(0)),
    ],
)
def test_equal_words_stay_equal(change):
    first, second = change(f"{SENTENCE}\n{SENTENCE}").split("\n")
    assert first == second != SENTENCE


@given(st.lists(st.text("abcdé", min_size=1), min_size=1))
def test_shuffling_keeps_each_words_letters_and_ends(words):
    for old, new in zip(words, shuffled_letters(" ".join(words), Random(0)).split(), strict=True):
        assert (new[0], new[-1], sorted(new)) == (old[0], old[-1], sorted(old))


def test_a_transformation_depends_on_seed_and_text_alone():
    texts = pl.DataFrame({"id": ["a", "b"], "text": [SENTENCE, SENTENCE.upper()]})
    assert transformed(texts, 0.2, 0)[3:].equals(transformed(texts[1:], 0.2, 0))
    assert not transformed(texts, 0.2, 0).equals(transformed(texts, 0.2, 1))
