"""Each architecture equals a plain forward pass of the text alone, or is rejected by name."""

from contextlib import contextmanager

import pytest
import torch
import transformers
from tiny import ARCHITECTURES, OTHER_ARCHITECTURES, random_text

import textdim
from textdim.generation.decode import Request, generate
from textdim.models.embedding import embed
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings
from textdim.models.wrapping import wrap_loaded_model

SPECIFICATIONS = ARCHITECTURES | OTHER_ARCHITECTURES
CAUSAL_WITH_HEAD = [
    *("gemma2", "qwen2", "qwen3", "llama", "granite", "gpt2", "opt", "mistral", "mixtral"),
    *("gpt_oss", "gpt_neox", "bloom", "falcon", "cohere", "phi3_longrope", "mamba", "mamba2"),
    *("rwkv", "openai_gpt", "roberta_decoder", "gemma3_text", "gemma3n_text", "llama4_text"),
    *("gemma3", "gemma4", "llama4", "llava", "mistral3", "qwen2_5_vl", "qwen3_5"),
]
UNSUPPORTED = {"funnel_base": "funnel", "clip": "clip", "vit": "vit", "whisper": "whisper"}
LAST_LAYER_ONLY = {"funnel": "funnel", "gemma3n_text": "gemma3n_text"}
PADDING_SENSITIVE = ["fnet", "convbert", "big_bird", "funnel", "phi3_longrope"]
SUPPORTED = [name for name in SPECIFICATIONS if name not in UNSUPPORTED]
# The first three share a padded batch, and lie on both sides of the 56 tokens at which BigBird
# and LongRoPE switch.
TEXTS = [random_text(length) for length in (60, 51, 57, 9)]
LAST_LAYER = 3


def load_plain_network(architecture, directory):
    network_class = getattr(transformers, SPECIFICATIONS[architecture][0])
    return network_class.from_pretrained(directory, attn_implementation="eager")


@contextmanager
def open_model(architecture, directory, source, **settings):
    settings = ModelSettings(directory, dtype="float32", **settings)
    if source == "directory":
        yield load_model(settings)
        return
    tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    network = load_plain_network(architecture, directory)
    with wrap_loaded_model(network, tokenizer, settings) as model:
        yield model


@torch.no_grad()
def run_plain_pass(architecture, directory, text):
    """Return the text's states by layer, and its loss and entropy, from a newly loaded model."""
    network = load_plain_network(architecture, directory)
    ids = transformers.AutoTokenizer.from_pretrained(directory)(text, return_tensors="pt").input_ids
    module = network.get_encoder() if network.config.is_encoder_decoder else network
    output = module(input_ids=ids, output_hidden_states=True)
    indices = torch.isin(ids[0], torch.tensor([0, 2]), invert=True).nonzero()[:, 0]
    layers = [LAST_LAYER] if architecture in LAST_LAYER_ONLY else range(LAST_LAYER + 1)
    states = {layer: output.hidden_states[layer] for layer in layers}
    if architecture in LAST_LAYER_ONLY:
        states[LAST_LAYER] = network.base_model(input_ids=ids).last_hidden_state
    states = {layer: state[0, indices] for layer, state in states.items()}
    if architecture not in CAUSAL_WITH_HEAD:
        return states, None
    predictions = torch.distributions.Categorical(logits=output.logits[0, :-1])
    loss = -predictions.log_prob(ids[0, 1:]).mean()
    return states, (loss.item(), predictions.entropy().mean().item())


def assert_states_equal(actual, expected):
    torch.testing.assert_close(actual.cpu(), expected, atol=1e-3 * expected.std().item(), rtol=1e-3)


@pytest.mark.parametrize("architecture", SUPPORTED)
def test_batch_equals_plain_forward_pass(architecture, tiny_model):
    directory = tiny_model(architecture)
    expected = [run_plain_pass(architecture, directory, text) for text in TEXTS]
    layers = list(expected[0][0])
    for source in ("directory", "loaded"):
        with open_model(architecture, directory, source) as model:
            results = list(embed(model, TEXTS, layers))
        assert len(results) == len(TEXTS) * len(layers)
        for result in results:
            states, entropies = expected[result.row]
            assert_states_equal(result.points, states[result.layer])
            expected_entropies = pytest.approx(entropies, rel=1e-4) if entropies else (None, None)
            assert (result.cross_entropy, result.entropy) == expected_entropies
    if architecture not in LAST_LAYER_ONLY:
        # Without entropy, the pass may stop after the last block that is read.
        with open_model(architecture, directory, "directory", entropy=False) as model:
            for result in embed(model, TEXTS, [0, 2]):
                assert_states_equal(result.points, expected[result.row][0][result.layer])


@pytest.mark.parametrize("architecture", SUPPORTED)
def test_matched_states_do_not_depend_on_following_tokens(architecture, tiny_model):
    directory, prefix = tiny_model(architecture), random_text(20)
    expected = run_plain_pass(architecture, directory, prefix)[0][LAST_LAYER]
    with open_model(architecture, directory, "directory") as model:
        texts = [f"{prefix} {text}" for text in TEXTS]
        results = list(embed(model, texts, [LAST_LAYER], matched_points=20))
    is_causal = architecture in [*CAUSAL_WITH_HEAD, "llama_headless"]
    needs_second_pass = not is_causal or architecture in PADDING_SENSITIVE
    assert [result.prefix_points is not None for result in results] == [needs_second_pass] * 4
    for result in results:
        actual = result.prefix_points if needs_second_pass else result.points[:20]
        assert_states_equal(actual, expected)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("architecture", SUPPORTED)
def test_probe_detects_causality_and_padding(architecture, dtype, tiny_model):
    if architecture in ("fnet", "xlnet") and dtype == "bfloat16":
        with pytest.raises(textdim.TextdimError, match=f"{architecture}.*dtype: float32"):
            load_model(ModelSettings(tiny_model(architecture), dtype=dtype))
        return
    model = load_model(ModelSettings(tiny_model(architecture), dtype=dtype))
    assert model.has_head == (architecture in CAUSAL_WITH_HEAD)
    assert model.behavior.allows_padding == (architecture not in PADDING_SENSITIVE)


@pytest.mark.parametrize("architecture", CAUSAL_WITH_HEAD)
@torch.no_grad()
def test_greedy_generation_equals_plain_forward_passes(architecture, tiny_model):
    directory = tiny_model(architecture)
    model = load_model(ModelSettings(directory, dtype="float32"))
    network = load_plain_network(architecture, directory)
    texts = [random_text(length, seed) for seed, length in enumerate([7, 4, 7, 7, 2])]
    prompts = model.tokenizer(texts).input_ids
    expected = []
    for prompt in prompts:
        ids = list(prompt)
        for _ in range(6):
            ids.append(network(input_ids=torch.tensor([ids])).logits[0, -1].argmax().item())
        expected.append(ids[len(prompt) :])
    # The first row reaches this end token early, and so leaves its batch.
    end_ids = model.network.generation_config.eos_token_id = [2, expected[0][3]]
    expected = [
        ids[: next((index for index, id_ in enumerate(ids) if id_ in end_ids), None)]
        for ids in expected
    ]
    completions = generate(model, [Request(prompt, 0, 1.0) for prompt in prompts], 6, top_k=1)
    assert [completion.ids for completion in completions] == expected


@pytest.mark.parametrize("source", ["directory", "loaded"])
@pytest.mark.parametrize(("architecture", "model_type"), UNSUPPORTED.items())
def test_unsupported_architecture_is_rejected_by_name(architecture, model_type, source, tiny_model):
    with (
        pytest.raises(textdim.TextdimError, match=f"architecture {model_type}"),
        open_model(architecture, tiny_model(architecture), source),
    ):
        pass


@pytest.mark.parametrize(("architecture", "model_type"), LAST_LAYER_ONLY.items())
def test_unsupported_inner_layer_is_rejected_by_name(architecture, model_type, tiny_model):
    with pytest.raises(textdim.TextdimError, match=f"architecture {model_type}.*layer: -1"):
        textdim.measure(TEXTS, tiny_model(architecture), layer=1)
