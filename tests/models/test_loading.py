"""Checkpoints whose tokenizer, dtype or quantization is unusual."""

import json
import math

import pytest
import torch
import transformers
from huggingface_hub import constants
from polars.testing import assert_frame_equal
from safetensors.torch import load_file
from tiny import build_tokenizer, random_text, save_tiny_model

import textdim
from textdim.generation.prompts import prompt_ids
from textdim.models.hub import model_files, pin_model, size_before_download, size_of
from textdim.models.loading import load_model
from textdim.models.residual import residual_states
from textdim.models.settings import ModelSettings
from textdim.models.size import ModelSize
from textdim.models.tokens import pad_batch, tokenize

TEXTS = [random_text(length) for length in (70, 64)]


def update_config(directory, **changes):
    path = directory / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def measure_texts(model, **settings):
    return textdim.measure(TEXTS, model, "float32", **settings)


@pytest.mark.parametrize("architecture", ["t5", "bert", "llama", "gpt2", "gemma2", "deberta_v2"])
def test_directory_without_tokenizer_files_is_rejected(architecture, tmp_path):
    directory = save_tiny_model(architecture, tmp_path)
    for path in directory.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(textdim.TextdimError, match="has no tokenizer files"):
        measure_texts(directory)


def test_loaded_stub_tokenizer_is_rejected(tiny_model):
    network = transformers.T5EncoderModel.from_pretrained(tiny_model("t5"))
    with pytest.raises(textdim.TextdimError, match="has no tokenizer files"):
        measure_texts(network, tokenizer=transformers.T5Tokenizer())


@pytest.mark.parametrize("architecture", ["gemma2", "gemma4"])
def test_gemma_gets_bos_if_its_tokenizer_adds_none(architecture, tiny_model, tmp_path):
    directory, tokenizer = save_tiny_model(architecture, tmp_path), build_tokenizer("$A")
    tokenizer.save_pretrained(directory)
    expected = measure_texts(tiny_model(architecture), max_tokens=68)
    assert_frame_equal(measure_texts(directory, max_tokens=68), expected)
    model = load_model(ModelSettings(str(directory), dtype="float32"))
    assert_frame_equal(measure_texts(model.network, tokenizer=tokenizer, max_tokens=68), expected)
    ids = tokenizer("ba ce").input_ids
    assert prompt_ids(model, "ba ce", as_chat=False) == [0, *ids]
    model.tokenizer.chat_template = "<s>{{ messages[0].content }}"
    assert prompt_ids(model, "ba ce", as_chat=True) == [0, *ids]
    without_bos = load_model(ModelSettings(str(directory), add_special_tokens=False))
    assert tokenize(without_bos, ["ba ce"], 99)[0].ids == ids
    assert prompt_ids(without_bos, "ba ce", as_chat=False) == ids


@pytest.mark.parametrize("architecture", ["gpt2", "bert"])
def test_added_tokens_without_embeddings(architecture, tiny_model, tmp_path):
    directory = save_tiny_model(architecture, tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})
    tokenizer.add_tokens(["neologism"])
    tokenizer.save_pretrained(directory)
    expected = measure_texts(tiny_model(architecture))
    assert_frame_equal(measure_texts(directory), expected, rel_tol=1e-4)
    with pytest.raises(textdim.TextdimError, match="'neologism' the id 681"):
        textdim.measure(["ba neologism"], directory)


def test_loaded_model_is_probed_once_per_config(tiny_model):
    network = transformers.AutoModelForCausalLM.from_pretrained(tiny_model("llama"))
    tokenizer, passes = build_tokenizer("$A"), []
    assert not measure_texts(network, tokenizer=tokenizer)["entropy"].has_nulls()
    network.model.norm.register_forward_hook(lambda *_: passes.append(True))
    measure_texts(network, tokenizer=tokenizer)
    assert len(passes) == 1
    network.config.is_causal = False
    assert measure_texts(network, tokenizer=tokenizer)["entropy"].is_null().all()


def test_head_that_ignores_the_last_state_is_rejected_by_name(tmp_path):
    sizes = {"vocab_size": 680, "hidden_size": 32, "num_decoder_layers": 1, "decoder_ffn_dim": 8}
    config = transformers.ProphetNetConfig(num_encoder_layers=1, **sizes)
    transformers.ProphetNetForCausalLM(config).save_pretrained(tmp_path)
    build_tokenizer("$A").save_pretrained(tmp_path)
    with pytest.raises(textdim.TextdimError, match=r"architecture prophetnet.*entropy: false"):
        measure_texts(tmp_path)
    assert not measure_texts(tmp_path, entropy=False)["mle"].has_nulls()


def test_hooks_read_the_text_blocks_of_a_multimodal_model(tiny_model):
    model = load_model(ModelSettings(tiny_model("mistral3"), dtype="float32"))
    ids, mask = pad_batch(model, [list(range(300, 320))])
    expected = model.network(input_ids=ids, output_hidden_states=True).hidden_states[2]
    torch.testing.assert_close(residual_states(model, ids, mask, [1])[1], expected)
    model = load_model(ModelSettings(tiny_model("gemma3n_text")))
    with pytest.raises(textdim.TextdimError, match=r"architecture gemma3n_text.*SAEs"):
        residual_states(model, ids, mask, [1])


@pytest.mark.parametrize(
    ("quantization", "message"),
    [
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, "package.*bitsandbytes"),
        ({"quant_method": "awq", "bits": 4}, "package.*gptqmodel"),
        ({"quant_method": "exl3"}, "quantized with exl3"),
    ],
)
def test_missing_quantization_package_is_named(quantization, message, tmp_path):
    update_config(save_tiny_model("llama", tmp_path), quantization_config=quantization)
    with pytest.raises(textdim.TextdimError, match=message):
        measure_texts(tmp_path)


def test_git_lfs_pointer_is_explained(tmp_path):
    (save_tiny_model("llama", tmp_path) / "model.safetensors").write_text("version 1\nsize 99\n")
    with pytest.raises(textdim.TextdimError, match="Git LFS pointer"):
        measure_texts(tmp_path)


@pytest.mark.parametrize("max_shard_size", ["1GB", "50KB"])
def test_size_comes_from_safetensors_headers(max_shard_size, tiny_model, fake_hub, tmp_path):
    directory = fake_hub.repositories["tiny/mistral3"] = tmp_path / "model"
    network = transformers.AutoModelForImageTextToText.from_pretrained(tiny_model("mistral3"))
    network.bfloat16().save_pretrained(directory, max_shard_size=max_shard_size)
    update_config(directory, dtype=None)
    tensors = [
        tensor for path in directory.glob("*.safetensors") for tensor in load_file(path).values()
    ]
    expected = ModelSize(sum(math.prod(tensor.shape) for tensor in tensors), 32, 3)
    assert size_of(directory) == expected
    pinned = pin_model("tiny/mistral3")
    size, missing_bytes = size_before_download(pinned)
    assert size == expected
    assert missing_bytes > 2 * expected.parameters
    assert not list((tmp_path / "cache").rglob("*.safetensors"))
    cached_directory = model_files(pinned)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        assert size_before_download(pin_model("tiny/mistral3")) == (expected, 0)
    next(cached_directory.glob("*.safetensors")).resolve().unlink()
    assert size_before_download(pinned)[1] > 0


def test_size_of_bin_file_uses_dtype_of_text_config(tmp_path):
    (tmp_path / "config.json").write_text('{"text_config": {"dtype": "bfloat16"}}')
    (tmp_path / "pytorch_model.bin").write_bytes(bytes(1000))
    assert size_of(tmp_path).parameters == 500
