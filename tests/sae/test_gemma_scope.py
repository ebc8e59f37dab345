"""sae-lens's own Gemma Scope loader, on tiny arrays in a hub cache, with a tiny Gemma 2."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save_file
from tiny import random_text

from textdim.errors import TextdimError
from textdim.models.hardware import default_device
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings
from textdim.sae.activations import feature_values, token_pieces
from textdim.sae.calibration import calibrate, require_fit
from textdim.sae.reading import Reader, States, read
from textdim.sae.sources import load_local, load_published
from textdim.sae.store import describe, direction, read_about, write_about

RELEASE, COMMIT, OLDER = "gemma-scope-2b-pt-res-canonical", "a" * 40, "b" * 40
FOLDERS = {16: "average_l0_78", 25: "average_l0_116"}
TEXTS = [random_text(length) for length in (70, 1, 60, 9)] + ["", None]


def arrays(layer, commit=COMMIT):
    """It reconstructs well: each direction and its opposite are a feature."""
    random = np.random.default_rng([layer, int(commit, 16)])
    basis = np.linalg.qr(random.normal(size=(32, 32)))[0]
    decoder = np.concatenate([basis, -basis])
    return {
        "W_enc": decoder.T,
        "W_dec": decoder,
        "b_enc": random.normal(0, 0.1, 64),
        "b_dec": random.normal(0, 0.1, 32),
        "threshold": random.uniform(0.5, 2, 64),
    }


@pytest.fixture(scope="module", autouse=True)
def hub(tmp_path_factory):
    from sae_lens.saes import sae

    cache = tmp_path_factory.mktemp("hub")
    repo = cache / "models--google--gemma-scope-2b-pt-res"
    for commit in (COMMIT, OLDER):
        for layer, name in FOLDERS.items():
            folder = repo / "snapshots" / commit / f"layer_{layer}" / "width_16k" / name
            folder.mkdir(parents=True)
            np.savez(folder / "params.npz", **arrays(layer, commit))
    (repo / "refs").mkdir()
    (repo / "refs" / "main").write_text(COMMIT)
    real, sizes = sae.get_config_overrides, {"d_in": 32, "d_sae": 64}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(cache))
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        patch.setattr(sae, "get_config_overrides", lambda *names: real(*names) | sizes)
        yield


@pytest.fixture(scope="module")
def abouts(hub, tmp_path_factory):
    paths = {}
    for layer in FOLDERS:
        sae, commit = load_published(RELEASE, f"layer_{layer}/width_16k/canonical", None)
        paths[layer] = tmp_path_factory.mktemp("sae") / "about.json"
        sae.save_model(paths[layer].parent)
        write_about(paths[layer], sae, RELEASE, commit, None)
    return paths


@pytest.fixture(scope="module")
def readers(abouts):
    device = str(default_device())
    return {str(n): Reader(load_local(p.parent, device), read_about(p)) for n, p in abouts.items()}


@pytest.fixture(scope="module")
def gemma(tiny_model, tmp_path_factory):
    """As deep as Gemma-2-2B, so that block 25 is the last."""
    small, folder = load_model(ModelSettings(tiny_model("gemma2"))), tmp_path_factory.mktemp("deep")
    sizes = small.network.config.to_dict() | {"num_hidden_layers": 26, "layer_types": None}
    torch.manual_seed(0)
    type(small.network)(type(small.network.config)(**sizes)).save_pretrained(folder)
    small.tokenizer.save_pretrained(folder)
    return load_model(ModelSettings(str(folder), dtype="float32"))


def by_hand(gemma, text, layer):
    """The states after BOS, from a model without its final norm, and their JumpReLU features."""
    with pytest.MonkeyPatch.context() as patch, torch.no_grad():
        patch.setattr(gemma.body.norm, "forward", lambda states: states)
        inputs = gemma.tokenizer(text, return_tensors="pt").to(gemma.network.device)
        output = gemma.body(**inputs, output_hidden_states=True)
    states, weights = output.hidden_states[layer + 1][0, 1:].cpu().numpy(), arrays(layer)
    before = states @ weights["W_enc"] + weights["b_enc"]
    return states, before * (before > weights["threshold"])


def test_the_pin_records_commit_block_and_link(abouts):
    about = read_about(abouts[25])
    assert (about.version, about.block, about.context) == (COMMIT, 25, 1024)
    assert about.neuronpedia == "gemma-2-2b/25-gemmascope-res-16k"
    np.testing.assert_allclose(direction(abouts[25], 7), arrays(25)["W_dec"][7], atol=1e-6)


def test_a_revision_is_followed():
    sae, commit = load_published(RELEASE, "layer_16/width_16k/canonical", OLDER)
    assert commit == OLDER
    np.testing.assert_allclose(sae.b_dec.detach().cpu(), arrays(16, OLDER)["b_dec"], atol=1e-6)


def test_features_of_a_batch_equal_those_by_hand_on_the_last_block_too(gemma, readers):
    found = list(read(gemma, readers, TEXTS))
    assert sorted(states.row for states in found) == [0, 1, 2, 3]
    for states in found:
        for layer in FOLDERS:
            expected = by_hand(gemma, TEXTS[states.row], layer)[1]
            found = readers[str(layer)].features(states, list(range(64)))
            np.testing.assert_allclose(found.cpu(), expected, atol=5e-3)


@pytest.mark.parametrize("kind", ["JumpReLU", "Standard", "TopK"])
def test_sums_and_chosen_features_equal_sae_lens(kind, abouts):
    import sae_lens

    torch.manual_seed(0)
    config = getattr(sae_lens, f"{kind}SAEConfig")(32, 2500, normalize_activations="layer_norm")
    sae = getattr(sae_lens, f"{kind}SAE")(config).requires_grad_(False)
    for parameter in sae.parameters():
        parameter.normal_()  # Some thresholds are negative.
    states, reader = torch.randn(40, 32), Reader(sae, read_about(abouts[16]))
    text, expected = States(0, 1, 0, {16: states}), sae.encode(states)
    totals, tokens = reader.totals(text)
    np.testing.assert_allclose(totals, expected.sum(dim=0), rtol=1e-4, atol=1e-4)
    assert tokens == 40
    chosen = [2499, 3, 1024]
    np.testing.assert_allclose(reader.features(text, chosen), expected[:, chosen], atol=1e-4)


def test_calibration_equals_the_definitions(gemma, readers):
    states, features = map(
        np.concatenate, zip(*(by_hand(gemma, text, 25) for text in TEXTS[:4]), strict=True)
    )
    error = features @ arrays(25)["W_dec"] + arrays(25)["b_dec"] - states
    calibration = calibrate(readers, read(gemma, readers, TEXTS))
    fit = calibration.row(1, named=True)
    unexplained = (error**2).mean(axis=0).sum() / states.var(axis=0).sum()
    assert 1 - fit["explained_variance"] == pytest.approx(unexplained, rel=1e-2)
    assert fit["l0"] == pytest.approx((features > 0).sum(axis=1).mean(), abs=0.05)
    np.testing.assert_allclose(fit["scales"], features.max(axis=0), atol=5e-3)
    require_fit(calibration, "gemma", 0.5)
    with pytest.raises(TextdimError, match="The SAE 16 does not fit gemma: it explains"):
        require_fit(calibration, "gemma", 1)


def test_stored_values_and_excerpts_line_up_with_the_text(gemma, readers):
    features = pl.DataFrame({"feature": ["25-3"], "sae": ["25"], "index": [3]})
    texts = pl.DataFrame({"id": list("abcdef"), "text": TEXTS})
    values = feature_values(readers, features, texts, read(gemma, readers, TEXTS), gemma.tokenizer)
    row, expected = values.filter(id="a").row(0, named=True), by_hand(gemma, TEXTS[0], 25)[1][:, 3]
    assert (row["sum"], row["mean"]) == pytest.approx((expected.sum(), expected.mean()), rel=1e-3)
    assert "".join(row["tokens"]) in TEXTS[0]
    peak = row["tokens"][np.argmax(row["activations"])]
    assert peak.strip() == TEXTS[0].split()[expected.argmax()]


def test_without_bos_the_first_token_is_shown_but_not_read(tiny_model, readers):
    llama = load_model(ModelSettings(tiny_model("llama"), dtype="float32"))
    moved = {"s": Reader(readers["16"].sae, replace(readers["16"].about, block=-1, context=6))}
    features = pl.DataFrame({"feature": ["s-3"], "sae": ["s"], "index": [3]})
    texts = pl.DataFrame({"id": ["a"], "text": [TEXTS[3]]})
    states = list(read(llama, moved, texts["text"].to_list()))
    embeddings = llama.body.embed_tokens.weight[llama.tokenizer(TEXTS[3])["input_ids"]]
    assert torch.equal(moved["s"].inputs(states[0]), embeddings[1:6])
    row = feature_values(moved, features, texts, states, llama.tokenizer).row(0, named=True)
    assert "".join(row["tokens"]).split() == TEXTS[3].split()[:6]
    assert row["activations"] == [0, *moved["s"].features(states[0], [3])[:, 0].tolist()]


def test_pieces_give_back_the_text_when_a_character_takes_several_tokens(gemma):
    text = "ba  日本 <s>\nco"
    assert "".join(token_pieces(gemma.tokenizer, text)) == text


def test_a_model_of_another_depth_is_refused(tiny_model, readers):
    with pytest.raises(TextdimError, match=r"SAE 16 does not fit .* blocks 0 to 2"):
        read(load_model(ModelSettings(tiny_model("gemma2"))), readers, TEXTS)


@pytest.mark.parametrize(
    ("release", "sae_id", "message"),
    [
        (RELEASE[:-1], "x", f"Did you mean {RELEASE}"),
        (RELEASE, "layer_16/width_16k/canonica", "Did you mean layer_16/width_16k/canonical"),
        (RELEASE, "layer_3/width_16k/canonical", "is not cached"),
    ],
)
def test_an_sae_that_cannot_be_had_is_explained(release, sae_id, message):
    with pytest.raises(TextdimError, match=message):
        load_published(release, sae_id, None)


def test_sparsify_directory_gives_top_k_features(tmp_path):
    directory = tmp_path / "layers.1"
    directory.mkdir()
    torch.manual_seed(0)
    shapes = {"encoder.weight": (64, 32), "encoder.bias": (64,), "W_dec": (64, 32), "b_dec": (32,)}
    weights = {name: torch.randn(shape) for name, shape in shapes.items()}
    save_file(weights, directory / "sae.safetensors")
    (directory / "cfg.json").write_text(json.dumps({"d_in": 32, "num_latents": 64, "k": 5}))
    load_local(directory).save_model(tmp_path / "copy")  # As the workflow stores it.
    sae, states = load_local(tmp_path / "copy"), torch.randn(10, 32)
    values = (states - weights["b_dec"]) @ weights["encoder.weight"].T + weights["encoder.bias"]
    top = values.relu().topk(5)
    expected = torch.zeros(10, 64).scatter(1, top.indices, top.values)
    torch.testing.assert_close(sae.encode(states), expected)
    assert describe(sae, "sparsify", "1", None).block == 1


def test_gemma_scope_2_loads_from_the_cache_or_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    release, sae_id = "gemma-scope-2-1b-pt-res", "layer_13_width_16k_l0_medium"
    with pytest.raises(TextdimError, match=f"{sae_id} of {release} is not cached"):
        load_published(release, sae_id, None)
    repository = tmp_path / "models--google--gemma-scope-2-1b-pt"
    directory = repository / "snapshots" / COMMIT / "resid_post" / sae_id
    directory.mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    weights = {
        name.lower(): torch.tensor(array, dtype=torch.float32).contiguous()
        for name, array in arrays(13).items()
    }
    save_file(weights, directory / "params.safetensors")
    sae, commit = load_published(release, sae_id, None)
    assert (commit, describe(sae, release, commit, None).block) == (COMMIT, 13)
    assert torch.equal(sae.W_dec, weights["w_dec"])


def test_hook_names_become_blocks_or_are_refused():
    from sae_lens.saes.sae import SAEMetadata

    def block_of(hook, block=None):
        sae = SimpleNamespace(cfg=SimpleNamespace(metadata=SAEMetadata(hook_name=hook)))
        return describe(sae, "it", "1", block).block

    hooks = ["blocks.0.hook_resid_pre", "blocks.8.hook_resid_pre", "model.layers.12"]
    assert [*map(block_of, hooks), block_of(None, 4)] == [-1, 7, 12, 4]
    for hook, block, message in [
        ("blocks.3.hook_mlp_out", None, "residual stream"),
        ("blocks.3.hook_resid_post", 4, "not the output of block 4"),
        (None, None, "Set its `block`"),
    ]:
        with pytest.raises(TextdimError, match=message):
            block_of(hook, block)
