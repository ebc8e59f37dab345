"""The public function: inputs, nulls, limits and values worked out from the definitions."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import spacy
from polars.testing import assert_frame_equal

from textdim.errors import TextdimError
from textdim.language import document, linguistics, metrics, pipeline
from textdim.language.columns import METRIC_COLUMNS, OVERLAP_COLUMNS, TAACO_COLUMNS
from textdim.language.parser import fetch_spacy_model

PETS = "The dog chased the cat. The cat climbed a tree.\nIt stayed there because the dog barked."
TEXTS = [PETS, "She hoped that the leaves would fall.\n\nHowever, they did not.", "We ran home."]
SURFACE = {"gzip_ratio", "mtld", "summer"}


def measured(text):
    return linguistics([text]).row(0, named=True)


def defined(text):
    return {name for name, value in measured(text).items() if value is not None}


@pytest.mark.parametrize("texts", [[], [None], TEXTS])
def test_schema(texts):
    frame = linguistics(texts)
    expected = [*((name, pl.Float64) for name in METRIC_COLUMNS), ("n_words", pl.Int64)]
    assert list(frame.schema.items()) == expected
    assert frame.height == len(texts)


def test_values_follow_the_definitions():
    row = measured(PETS)
    expected = {
        "n_words": 17,
        "lemma_ttr": 12 / 17,
        "noun_ttr": 3 / 5,
        "determiners": 5 / 17,
        "lexical_subordinators": 1 / 17,
        "reason_and_purpose": 1 / 17,
        "opposition": 0,
        "pronoun_noun_ratio": 1 / 5,
        "repeated_content_lemmas": 4 / 17,
        "adjacent_overlap_noun_sent": 1 / 4,
        "adjacent_overlap_binary_noun_sent": 1 / 2,
        "adjacent_overlap_2_noun_sent_div_seg": 2,
        "adjacent_overlap_noun_para": 1 / 3,
        "pos_compression_inverse": 1 / row["pos_compression"],
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_a_word_counts_as_a_subordinator_only_where_it_opens_a_clause():
    assert measured("We left after lunch.")["all_temporal"] == 0
    assert measured("We left after we ate.")["all_temporal"] == 1 / 5


def test_lemmas_do_not_depend_on_the_spacy_release():
    [[sentence]] = pipeline.load_pipeline().parse("The children raked the leaves.")
    assert [token.lemma for token in sentence] == ["the", "child", "rake", "the", "leaf", "."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, set()),
        ("", {"n_words"}),
        (" \n\t", {"n_words", "gzip_ratio"}),
        ("Hello", {"n_words", "gzip_ratio"}),
        ("Hello !", {"n_words", "gzip_ratio"}),
        ("😀 🎉 😀 🚀", {"n_words", "gzip_ratio"}),
        ("12 34 56", {"gzip_ratio"}),
        ("今天天气很好。我们去公园散步。", {"gzip_ratio"}),
        ("Сегодня хорошая погода, и мы идём в парк.", SURFACE),
        ("Le chat dort sur le canapé et le chien mange.", SURFACE),
        ("Der Hund schläft auf dem Sofa und die Katze frisst.", SURFACE),
        ("El perro duerme en el sofá y el gato come.", SURFACE),
    ],
)
def test_texts_without_english_words_get_only_what_is_defined(text, expected):
    assert defined(text) == expected


@pytest.mark.parametrize(
    "text",
    ["apples pears plums", "Rio de Janeiro", "She said “c'est la vie” and left for the day."],
)
def test_unusual_english_is_measured(text):
    assert "lemma_ttr" in defined(text)


def test_zero_denominators_are_null_and_zero_counts_are_zero():
    row = measured("The dog barked. A bird sang.")
    no_adjective_adverb_or_pronoun = {"adj_ttr", "adv_ttr", "prp_ttr"} | {
        f"adjacent_overlap_{name}_sent" for name in ("adj", "adv", "pronoun")
    }
    too_few_units = {name for name in OVERLAP_COLUMNS if "_para" in name or "_2_" in name}
    nulls = {name for name, value in row.items() if value is None}
    assert nulls == no_adjective_adverb_or_pronoun | too_few_units
    assert row["adjacent_overlap_noun_sent"] == row["adjacent_overlap_adj_sent_div_seg"] == 0


def test_one_sentence_has_no_syntactic_diversity():
    assert measured("We ran home.")["syntactic_diversity"] is None


@pytest.mark.parametrize(
    "column",
    [
        iter([PETS, None]),
        [PETS, float("nan")],
        np.array([PETS, np.float32("nan")], dtype=object),
        pl.Series([PETS, None]),
        pd.Series([PETS, None], index=[7, 3]),
        pd.Series([PETS, pd.NA], dtype="string"),
    ],
)
def test_columns_and_iterators_are_read_like_lists(column):
    assert_frame_equal(linguistics(column), linguistics([PETS, None]))


@pytest.mark.parametrize(
    "texts", [PETS, b"a b", None, {"a": PETS}, pd.DataFrame({"t": TEXTS}), pl.DataFrame(TEXTS)]
)
def test_anything_but_a_collection_of_texts_is_refused(texts):
    with pytest.raises(TextdimError, match="list or a column"):
        linguistics(texts)


def test_a_row_that_is_no_text_is_named():
    with pytest.raises(TextdimError, match="Text 1 has type int"):
        linguistics([PETS, 5])


@pytest.mark.parametrize("odd", ["\ud83d", "\x00", "\ufeff", "\u2028", "\r", "!" * 1000])
def test_odd_characters_are_measured(odd):
    assert "pos_compression" in defined(f"{odd}The d{odd}og barked. {odd} It ran.{odd}")


def test_a_row_does_not_depend_on_the_others():
    alone = pl.concat(linguistics([text]) for text in TEXTS)
    assert_frame_equal(linguistics(TEXTS[::-1]).reverse(), alone, check_exact=True)


def test_a_full_vocabulary_is_dropped_without_changing_values(monkeypatch):
    expected, before = linguistics([PETS]), pipeline.load_pipeline()
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "MAX_VOCABULARY", 0)
        assert_frame_equal(linguistics([PETS]), expected, check_exact=True)
    assert pipeline.load_pipeline() is not before


def test_a_text_past_the_limit_costs_only_its_row():
    with pytest.warns(UserWarning, match="Text 0 has over 2,000,000 characters"):
        frame = linguistics(["a " * metrics.MAX_CHARACTERS, PETS])
    assert_frame_equal(frame, linguistics([None, PETS]))


def test_a_paragraph_parsed_in_passages_stays_one_paragraph(monkeypatch):
    text = " ".join([PETS.replace("\n", " ")] * 5) + "\nThe dog slept."
    whole = linguistics([text]).select(TAACO_COLUMNS)
    monkeypatch.setattr(document, "MAX_PASSAGE_CHARACTERS", 100)
    monkeypatch.setattr(document, "BATCH_CHARACTERS", 150)
    assert_frame_equal(linguistics([text]).select(TAACO_COLUMNS), whole)


def test_a_model_can_be_given_by_its_folder():
    assert_frame_equal(linguistics(TEXTS), linguistics(TEXTS, spacy_model=fetch_spacy_model()))


def test_an_unusable_model_is_explained(tmp_path):
    with pytest.raises(TextdimError, match="Could not load"):
        linguistics(TEXTS, spacy_model=tmp_path / "absent")
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(TextdimError, match="has no tagger"):
        linguistics(TEXTS, spacy_model=tmp_path)


def test_column_names_and_the_download_import_without_spacy():
    code = "import sys, textdim.language.columns, textdim.language.parser; print(*sys.modules)"
    assert "spacy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
