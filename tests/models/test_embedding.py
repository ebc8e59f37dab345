import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import torch
import transformers
from polars.testing import assert_frame_equal
from tiny import ARCHITECTURES, random_text, save_tiny_model

import textdim
from textdim.models.dumps import read_dump, write_dump
from textdim.models.embedded import Embedded
from textdim.models.embedding import embed, layers_to_measure
from textdim.models.loading import load_model
from textdim.models.residual import hooked
from textdim.models.settings import ModelSettings
from textdim.scoring.reduction import reduce
from textdim.scoring.settings import ScoreSettings

TEXTS = [random_text(length) for length in (60, 200, 55, 190, 3)]


def embedded(folder, texts, **settings):
    model = load_model(ModelSettings(folder, dtype="float32", **settings))
    return sorted(embed(model, texts, layers_to_measure(model)), key=lambda item: item.row)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@torch.no_grad()
def test_batches_equal_one_plain_forward_pass_per_text(architecture, tiny_model):
    folder = tiny_model(architecture)
    class_name = "T5EncoderModel" if architecture == "t5" else ARCHITECTURES[architecture][0]
    plain = getattr(transformers, class_name).from_pretrained(folder, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    for text, ours in zip(TEXTS, embedded(folder, TEXTS), strict=True):
        ids = tokenizer(text, return_tensors="pt").input_ids
        own = torch.isin(ids[0], torch.tensor([0, 2]), invert=True)
        output = plain(input_ids=ids, output_hidden_states=True)
        assert own.sum() > 2
        expected = output.hidden_states[-1][0, own]
        torch.testing.assert_close(ours.points.cpu(), expected, atol=1e-3, rtol=0)
        if architecture in ("roberta", "t5"):
            assert ours.entropy is None
            assert ours.cross_entropy is None
            continue
        predictions = torch.distributions.Categorical(logits=output.logits[0, :-1])
        loss = -predictions.log_prob(ids[0, 1:]).mean().item()
        assert ours.cross_entropy == pytest.approx(loss, 1e-4)
        assert ours.entropy == pytest.approx(predictions.entropy().mean().item(), 1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_an_inner_layer_is_the_same_without_the_later_blocks(architecture, tiny_model):
    model = load_model(ModelSettings(tiny_model(architecture), dtype="float32", entropy=False))
    whole = [text.points for text in embed(model, TEXTS, [0, 2, 3]) if text.layer < 3]
    ran = []
    with hooked(model, 2, lambda state: ran.append(True) or state):
        torch.testing.assert_close([text.points for text in embed(model, TEXTS, [0, 2])], whole)
    assert not ran


@pytest.mark.parametrize(
    ("architecture", "max_tokens", "points"),
    [("roberta", 2048, 254), ("gpt2", 2048, 256), ("gemma2", 100, 99), ("llama", 2048, 300)],
)
def test_long_texts_are_cut_and_say_so(architecture, max_tokens, points, tiny_model):
    frame = textdim.measure([random_text(300)], tiny_model(architecture), max_tokens=max_tokens)
    assert frame.select("n_points", "n_tokens", "truncated").row(0) == (points, 300, points < 300)


def test_every_row_keeps_its_place(tiny_model):
    texts = [TEXTS[1], None, " \n", "ba", "x" * 5_000_001, "\t" + TEXTS[1].replace(" ", " \r\n")]
    frame = textdim.measure(pd.Series(texts), tiny_model("llama"), "float32")
    assert frame["reason"].to_list() == [
        *(None, "empty text", "empty text", "too few points", "over 5,000,000 characters", None)
    ]
    assert frame.drop("n_characters").row(0) == frame.drop("n_characters").row(5)
    assert textdim.measure([], tiny_model("llama")).schema == frame.schema


def test_a_special_token_typed_in_a_text_is_text(tiny_model):
    (item,) = embedded(tiny_model("roberta"), ["w1 </s> w2"])
    assert 2 not in item.token_ids


def test_order_and_company_change_nothing(tiny_model):
    together = textdim.measure(pl.Series(TEXTS), tiny_model("roberta"), "float32", spectrum=True)
    alone = [textdim.measure([t], tiny_model("roberta"), "float32", spectrum=True) for t in TEXTS]
    assert_frame_equal(together, pl.concat(alone), rel_tol=1e-3)


def test_measure_equals_estimate_on_the_chosen_layer(tiny_model):
    folder = tiny_model("llama")
    ids = transformers.AutoTokenizer.from_pretrained(folder)(
        TEXTS[1], return_tensors="pt"
    ).input_ids
    states = transformers.AutoModel.from_pretrained(folder)(ids, output_hidden_states=True)
    cloud = states.hidden_states[2][0]
    frame = textdim.measure([TEXTS[1]], folder, "float32", layer=2, seed=4, matched_points=150)
    assert frame["phd"][0] == pytest.approx(textdim.estimate(cloud, seed=4).phd, rel=1e-3)
    assert frame["phd_matched"][0] == pytest.approx(textdim.estimate(cloud[:150], seed=4).phd, 1e-3)


def test_huge_tokens_are_dropped_from_inner_layers_only():
    points = torch.randn(100, 8, generator=torch.Generator().manual_seed(0))
    points[0] *= 300
    layers = [Embedded(0, layer, 2, 100, list(range(100)), points) for layer in (1, 2)]
    frame = reduce(layers, ScoreSettings())
    assert frame["n_outliers"].to_list() == [1, 0]
    assert frame["phd"][0] == textdim.estimate(points[1:]).phd


def test_neighbour_distances_are_split_by_token_type():
    points = torch.tensor([[0.0], [1.0], [10.0], [14.0]])
    frame = reduce(
        [Embedded(0, 1, 1, 4, [7, 7, 7, 8], points)], ScoreSettings(token_neighbours=True)
    )
    assert frame.select("^nn_.*$").row(0) == pytest.approx((1, 4, 0.5))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_dump_gives_the_values_of_the_direct_route(dtype, tiny_model, tmp_path):
    model = load_model(ModelSettings(tiny_model("gemma2"), dtype=dtype))
    items = list(embed(model, [*TEXTS, None], layers_to_measure(model, spread=2)))
    write_dump(tmp_path / "dump.parquet", items, list("abcdef"), {})
    settings = ScoreSettings(spectrum=True, literal=True, matched_points=150, token_neighbours=True)
    stored = read_dump(tmp_path / "dump.parquet")
    assert_frame_equal(
        reduce(stored, settings),
        reduce(items, settings),
        rel_tol=1e-3 if torch.cuda.is_available() else 1e-5,
    )
    table = pl.read_parquet(tmp_path / "dump.parquet").filter(id="b", layer=3)
    assert table["points"][0].to_numpy().shape == (200, 32)


def test_remote_code_never_runs_unasked(tmp_path):
    folder = save_tiny_model("llama", tmp_path / "model")
    marker = tmp_path / "ran"
    (folder / "custom.py").write_text(f"open({str(marker)!r}, 'w')")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(textdim.TextdimError, match="trust_remote_code: true"):
        textdim.measure(TEXTS, folder)
    assert not marker.exists()


def test_no_kernels_are_taken_from_the_hub(tiny_model):
    assert not load_model(ModelSettings(tiny_model("llama"))).network.use_kernels


def test_a_model_with_missing_parts_is_refused(tmp_path):
    folder = save_tiny_model("llama", tmp_path)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 4}))
    with pytest.raises(textdim.TextdimError, match="would be random"):
        textdim.measure(TEXTS, folder)
    for path in Path(folder).glob("tokenizer*"):
        path.unlink()
    with pytest.raises(textdim.TextdimError, match="tokenizer"):
        textdim.measure(TEXTS, folder)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, r"pass \[text\]"),
        ([3], {}, "Text 0 has type int"),
        (TEXTS, {"dtype": "float16"}, "dtype must be"),
        (TEXTS, {"layer": 9}, "layers 0 to 3"),
        (TEXTS, {"rerun": 3}, "no setting rerun"),
    ],
)
def test_bad_arguments_are_named(texts, options, message, tiny_model):
    with pytest.raises(textdim.TextdimError, match=message):
        textdim.measure(texts, tiny_model("llama"), **options)


def test_windows_are_measured_alone_and_averaged(tiny_model):
    words = random_text(350).split()
    folder, options = tiny_model("roberta"), {"dtype": "float32"}
    whole = textdim.measure([" ".join(words), TEXTS[0]], folder, window=100, **options)
    assert whole["n_windows", "n_points", "truncated"].rows() == [(3, 100, True), (1, 60, False)]
    model = load_model(ModelSettings(folder, window=100, **options))
    windows = sorted(embed(model, [" ".join(words)], [3]), key=lambda item: item.window)
    assert [model.tokenizer.decode(item.token_ids).split() for item in windows] == [
        words[start : start + 100] for start in (0, 100, 200)
    ]
    alone = [textdim.estimate(item.points, seed=item.window) for item in windows]
    assert whole["phd"][0] == pytest.approx(sum(one.phd for one in alone) / 3, rel=1e-3)
    assert whole["phd_se"][0] == pytest.approx(sum(one.phd_se**2 for one in alone) ** 0.5 / 3, 1e-2)
    with pytest.raises(textdim.TextdimError, match="takes 254 tokens"):
        textdim.measure(TEXTS, folder, window=300)
