"""PEFT adapters give the values of the merged model, or an error that names peft."""

import json
import shutil
import sys

import pytest
import torch
import transformers
from huggingface_hub import constants
from polars.testing import assert_frame_equal
from safetensors.torch import load_file, save_file
from tiny import random_text, save_tiny_model

import textdim
from textdim.models.hub import fetched_files, model_files, pin_model, size_before_download, size_of

TEXTS = [random_text(length) for length in (70, 64)]


@pytest.fixture
def peft():
    return pytest.importorskip("peft")


def measure_texts(model, **settings):
    return textdim.measure(TEXTS, model, "float32", **settings)


def save_adapter(peft, base_directory, directory, class_name="LlamaForCausalLM", base_id=None):
    """Save a LoRA adapter with non-zero weights, and return the PeftModel."""
    torch.manual_seed(1)
    network = getattr(transformers, class_name).from_pretrained(base_directory)
    targets = ["q_proj", "v_proj", "query", "value"]
    adapted = peft.get_peft_model(
        network, peft.LoraConfig(target_modules=targets, init_lora_weights=False)
    )
    adapted.active_peft_config.base_model_name_or_path = base_id or str(base_directory)
    adapted.save_pretrained(directory, save_embedding_layers=False)
    return adapted


@pytest.mark.parametrize(
    ("architecture", "class_name"),
    [("llama", "LlamaForCausalLM"), ("bert", "BertForMaskedLM"), ("bert", "BertModel")],
)
def test_adapter_equals_merged_model(architecture, class_name, peft, tiny_model, tmp_path):
    base = tiny_model(architecture)
    adapted = save_adapter(peft, base, tmp_path / "adapter", class_name)
    shutil.copytree(base, tmp_path / "both")
    shutil.copytree(tmp_path / "adapter", tmp_path / "both", dirs_exist_ok=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    frames = [measure_texts(tmp_path / "adapter"), measure_texts(tmp_path / "both")]
    frames.append(measure_texts(adapted, tokenizer=tokenizer))
    expected = measure_texts(adapted.merge_and_unload(), tokenizer=tokenizer)
    assert expected["mle"][0] != pytest.approx(measure_texts(base)["mle"][0], rel=1e-2)
    for frame in frames:
        assert_frame_equal(frame, expected, rel_tol=1e-3)


def test_hub_adapter_pins_its_base_model(peft, fake_hub, tmp_path, monkeypatch):
    base = fake_hub.repositories["tiny/base"] = save_tiny_model("llama", tmp_path / "base")
    fake_hub.repositories["tiny/adapter"] = tmp_path / "adapter"
    adapted = save_adapter(peft, base, tmp_path / "adapter", base_id="tiny/base")
    expected = measure_texts(adapted, tokenizer=transformers.AutoTokenizer.from_pretrained(base))
    pinned = pin_model("tiny/adapter")
    assert pinned.version == f"{fake_hub.commit}+{fake_hub.commit}"
    assert size_before_download(pinned)[0] == size_of(base)
    assert_frame_equal(measure_texts("tiny/adapter"), expected, rel_tol=1e-3)
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        assert pin_model("tiny/adapter") == pinned
        assert fetched_files(pinned) == model_files(pinned)
    fake_hub.repositories["tiny/both"] = shutil.copytree(base, tmp_path / "both")
    shutil.copytree(tmp_path / "adapter", tmp_path / "both", dirs_exist_ok=True)
    assert pin_model("tiny/both").version == fake_hub.commit
    assert_frame_equal(measure_texts("tiny/both"), expected, rel_tol=1e-3)


def test_changed_local_base_model_invalidates_the_pin(peft, tmp_path):
    save_adapter(peft, save_tiny_model("llama", tmp_path / "base"), tmp_path / "adapter")
    pinned = pin_model(str(tmp_path / "adapter"))
    save_tiny_model("llama", tmp_path / "base", seed=1)
    assert pin_model(pinned.id).version != pinned.version
    with pytest.raises(textdim.TextdimError, match="changed during the run"):
        model_files(pinned)
    shutil.rmtree(tmp_path / "base")
    with pytest.raises(textdim.TextdimError, match=r"base_model_name_or_path.*does not exist"):
        pin_model(pinned.id)


@pytest.mark.parametrize("file_name", ["model.safetensors", "adapter_model.safetensors"])
def test_missing_base_or_adapter_weights_are_rejected(file_name, peft, tmp_path):
    save_adapter(peft, save_tiny_model("llama", tmp_path), tmp_path)
    weights = load_file(tmp_path / file_name)
    kept = {name: tensor.clone() for name, tensor in weights.items() if "q_proj" not in name}
    save_file(kept, tmp_path / file_name)
    with pytest.raises(textdim.TextdimError, match=r"q_proj.*would be random"):
        measure_texts(tmp_path)


def test_prompt_tuning_is_rejected(peft, tiny_model, tmp_path):
    network = transformers.AutoModelForCausalLM.from_pretrained(tiny_model("llama"))
    config = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=4)
    adapted = peft.get_peft_model(network, config)
    adapted.save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model("llama"))
    for model, settings in [(tmp_path, {}), (adapted, {"tokenizer": tokenizer})]:
        with pytest.raises(textdim.TextdimError, match="PROMPT_TUNING"):
            measure_texts(model, **settings)


@pytest.mark.parametrize("has_base_weights", [True, False])
def test_adapter_without_peft_names_the_package(has_base_weights, tmp_path, monkeypatch):
    if has_base_weights:
        save_tiny_model("llama", tmp_path)
    (tmp_path / "adapter_config.json").write_text(json.dumps({"base_model_name_or_path": "./base"}))
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(textdim.TextdimError, match="pip install peft"):
        measure_texts(tmp_path)
