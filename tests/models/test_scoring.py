"""From texts to rows: conventions, length matching, measured spans and null values."""

import polars as pl
import pytest
import torch
import transformers
from polars.testing import assert_frame_equal
from tiny import random_text

import textdim
from textdim.models.dumps import read_dump, write_dump
from textdim.models.embedded import Embedded
from textdim.models.embedding import embed
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings
from textdim.models.tokens import tokenize_windows
from textdim.models.whitespace import normalize_whitespace
from textdim.scoring.reduction import reduce
from textdim.scoring.settings import ScoreSettings

ESTIMATORS = ["phd", "mle", "tle", "twonn"]
MATCHED = [f"{name}_matched" for name in ESTIMATORS]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("collapse", "a b c d"), ("halve", " a  b\tc d"), ("keep", " a\n\n\nb\tc  d")],
)
def test_whitespace_rules(rule, expected):
    assert normalize_whitespace(" a\n\n\nb\tc  d", rule) == expected
    assert normalize_whitespace(" \n\t", rule) == ""


@pytest.mark.parametrize("convention", ["paper", "gptid", "token_geometry"])
def test_convention_equals_plain_forward_pass(convention, tiny_model):
    directory, first, second = tiny_model("gemma2"), random_text(70), random_text(50)
    text = f"{first}\n\n\n{second}"
    is_raw = convention == "token_geometry"
    ids = transformers.AutoTokenizer.from_pretrained(directory)(
        text if is_raw else f"{first}  {second}", add_special_tokens=not is_raw, return_tensors="pt"
    ).input_ids
    network = transformers.AutoModel.from_pretrained(directory, attn_implementation="eager")
    cloud = network(ids).last_hidden_state[0, 0 if is_raw else 1 :]
    expected = textdim.estimate(cloud, convention=convention)
    row = textdim.measure([text], directory, "float32", convention=convention).row(0, named=True)
    assert (row["convention"], row["n_points"]) == (convention, len(cloud))
    for name in ESTIMATORS:
        assert row[name] == pytest.approx(getattr(expected, name), rel=2e-3)


def make_embedding(token_ids, **fields):
    points = torch.randn(len(token_ids), 8, generator=torch.Generator().manual_seed(0))
    return Embedded(0, 1, 2, len(token_ids), token_ids, points, **fields)


def test_outliers_are_kept_without_norm_ratio():
    text = make_embedding(list(range(100)))
    text.points[0] *= 300
    assert reduce([text], ScoreSettings(outlier_norm_ratio=None))["n_outliers"].item() == 0


def test_literal_columns_use_paper_estimators():
    text = make_embedding(list(range(200)))
    text.points[100:105] = text.points[:5] + 1e-3
    row = reduce([text], ScoreSettings(literal=True)).row(0, named=True)
    expected = textdim.estimate(text.points, convention="paper")
    assert row["n_merged"] == 5
    for name in ESTIMATORS:
        assert row[f"{name}_literal"] == pytest.approx(getattr(expected, name), rel=1e-9)


@pytest.mark.parametrize("architecture", ["roberta", "t5", "llama"])
@pytest.mark.parametrize("layer", [2, -1])
def test_matched_estimates_do_not_depend_on_later_tokens(architecture, layer, tiny_model):
    prefix = random_text(100)
    texts = [prefix, f"{prefix} {random_text(30)}", f"{prefix} {random_text(140, vocabulary=9)}"]
    frame = textdim.measure(
        texts, tiny_model(architecture), "float32", layer=layer, matched_points=100
    )
    for row in frame[MATCHED].rows():
        assert row == pytest.approx(frame[ESTIMATORS].row(0), rel=1e-3)


def test_dump_keeps_prefix_states(tiny_model, tmp_path):
    model = load_model(ModelSettings(tiny_model("roberta"), dtype="float32"))
    texts = [random_text(150), None, random_text(80), random_text(60)]
    items = list(embed(model, texts, [3], matched_points=80))
    write_dump(tmp_path / "dump.parquet", items, list("abcd"), {})
    settings = ScoreSettings(matched_points=80)
    stored = reduce(read_dump(tmp_path / "dump.parquet"), settings)
    assert_frame_equal(stored, reduce(items, settings), rel_tol=1e-3)
    assert stored["phd_matched"].is_null().to_list() == [False, True, False, True]


def test_matched_points_beyond_truncation_have_reason(tiny_model):
    frame = textdim.measure([random_text(400)], tiny_model("gpt2"), matched_points=300)
    assert frame["phd_matched", "reason"].row(0) == (
        None,
        "first 300 tokens: the cloud has fewer points",
    )


@pytest.mark.parametrize(("unknown_count", "is_null"), [(0, False), (20, False), (21, True)])
def test_text_with_many_unknown_tokens_is_null(unknown_count, is_null):
    token_ids = [3] * unknown_count + [7] * (100 - unknown_count)
    text = make_embedding(token_ids, unknown_token_id=3, cross_entropy=1.0)
    settings = ScoreSettings(spectrum=True, literal=True, matched_points=100)
    row = reduce([text], settings).row(0, named=True)
    assert (row["unknown_token_fraction"], row["n_points"]) == (unknown_count / 100, 100)
    for name in [*ESTIMATORS, *MATCHED, "mle_literal", "mev", "cross_entropy"]:
        assert (row[name] is None) == is_null
    assert (row["reason"] or "").startswith("over 20% of the tokens are unknown") == is_null
    assert reduce([text], ScoreSettings(max_unknown_fraction=None))["phd"].item() > 0


def test_unknown_tokens_are_counted_from_the_tokenizer(tiny_model):
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ba", "ce", "di", "fo"]
    tokenizer = transformers.BertTokenizer(vocab={name: n for n, name in enumerate(vocabulary)})
    network = transformers.AutoModel.from_pretrained(tiny_model("roberta"))
    frame = textdim.measure(["ba 山 ce 水 " * 20, "ba ce " * 40], network, tokenizer=tokenizer)
    assert frame["unknown_token_fraction"].to_list() == [0.5, 0]
    assert frame["mle"].is_null().to_list() == [True, False]


@pytest.mark.parametrize("options", [{"max_tokens": 102}, {"window": 50}])
def test_n_characters_locates_truncation_in_original_text(options, tiny_model):
    words = random_text(130).split()
    texts = [" ".join(words), "\n " + " \n\t".join(words), " ".join(words[:50]), None]
    frame = textdim.measure(texts, tiny_model("roberta"), **options)
    spans = frame.select(pl.Series(texts).str.head(frame["n_characters"])).to_series().to_list()
    assert spans == [" ".join(words[:100]), "\n " + " \n\t".join(words[:100]), texts[2], None]


def test_end_offset_needs_no_fast_tokenizer():
    ((tokens,),) = tokenize_windows(transformers.ByT5Tokenizer(), ["déjà vu encore"], 10, None)
    assert tokens.end_offset == len("déjà vu")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": "all"}, "layer must be a whole number, got 'all'"),
        ({"max_tokens": None}, "max_tokens must be a whole number of 8 or more"),
        ({"matched_points": "150"}, "matched_points must be a whole number"),
        ({"matched_points": 150, "max_tokens": 128}, r"must not exceed max_tokens \(128\)"),
        ({"convention": None}, "convention must be one of"),
        ({"whitespace": "strip"}, "whitespace must be one of collapse, halve, keep"),
    ],
)
def test_invalid_setting_raises_textdim_error(options, message, tiny_model):
    with pytest.raises(textdim.TextdimError, match=message):
        textdim.measure(["ba"], tiny_model("llama"), **options)
