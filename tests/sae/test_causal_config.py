"""Which models the causal studies run, under overlays that users write."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from snakemake.utils import update_config

from textdim.config.checks import checked_config
from textdim.errors import TextdimError
from textdim.pipeline.generation_plan import GenerationPlan
from textdim.pipeline.plan import Plan
from textdim.pipeline.sae_plan import SaePlan
from textdim.pipeline.text_sets import text_sets

ROOT = Path(__file__).parents[2]


def laid_over(overlay):
    config = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
    update_config(config, yaml.safe_load(overlay))
    return checked_config(config)


def test_the_paper_steers_its_14_features_without_waiting_for_any_phd():
    plan = Plan(laid_over("{}"), ROOT / "scripts")
    signs = [feature["paper_r"] > 0 for feature in SaePlan(plan).named]
    assert (signs.count(True), signs.count(False)) == (7, 7)
    inputs = GenerationPlan(plan).inputs(SimpleNamespace(set="steering", role="instruct"))
    assert "selection" not in inputs
    assert inputs["calibration"].endswith("gemma-it.parquet")
    assert plan.config.filter_encoders == ["gemma", "qwen", "roberta"]


@pytest.mark.parametrize(
    "overlay",
    [
        "encoders: [roberta, qwen]",
        "primary: qwen",
        "data: {corpus: {format: table, path: mine.csv}}",
    ],
)
def test_another_primary_or_corpus_runs_none_of_the_papers_further_models(overlay):
    config = laid_over(overlay)
    assert not any(study.model_names() for _, study in config.studies)
    assert not {"steering", "temperature", "model_size"} & set(text_sets(config))
    assert config.filter_encoders == [config.primary]
    assert {sae.model for sae in config.used_saes.values()} <= {config.primary}


@pytest.mark.parametrize("name", ["small", "demo"])
def test_the_small_configs_inherit_no_published_sae(name):
    config = laid_over((ROOT / "config" / f"{name}.yaml").read_text())
    assert [bool(sae.train) for sae in config.used_saes.values()] == [True]
    assert config.studies.steering.writers == {"base": "smollm"}
    assert (config.primary, config.filter_encoders) == ("smollm", ["smollm", "roberta"])


def test_own_keys_win_over_the_preset_one_by_one():
    config = laid_over(
        "{encoders: [qwen, gemma], studies: {temperature: {prompts: 3, instruct: null}, "
        "steering: false, model_size: true}}"
    )
    assert config.filter_encoders == ["gemma", "qwen"]
    studies = config.studies
    assert (studies.temperature.prompts, studies.temperature.writers) == (3, {"base": "qwen3-8b"})
    assert not studies.steering.enabled
    assert len(studies.model_size.models) == 6


def test_without_the_features_study_no_sae_runs():
    config = laid_over("studies: {features: false}")
    assert not config.used_saes
    assert "steering" not in text_sets(config)


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("studies: {steering: {base: gema}}", "defines no gema. Did you mean gemma?"),
        ("studies: {features: {saes: [gemma166]}}", "Did you mean gemma16?"),
        ("studies: {steering: {strenghts: [1]}}", "Did you mean strengths?"),
        ("studies: {temperature: {temperatures: [1, 1]}}", "listed twice"),
        ("studies: {steering: {new_tokens: 100}}", "too short to compare on their first 150"),
        ("saes: {mine: {model: qwn, path: x}}", "Did you mean qwen?"),
        ("saes: {mine: {model: qwen, train: {}}}", "training needs a `block`"),
        ("saes: {mine: {model: qwen}}", "give either"),
        (
            "{saes: {a: {model: qwen, path: x}}, studies: {features: {saes: [a, gemma16]}}}",
            "those of one model",
        ),
    ],
)
def test_mistakes_are_explained(overlay, message):
    with pytest.raises(TextdimError) as error:
        laid_over(overlay)
    assert message in str(error.value)


def test_rewriting_a_local_sae_changes_its_pin(tmp_path):
    config = laid_over(f"saes: {{gemma16: {{path: {tmp_path}}}}}")
    saes, wildcards = SaePlan(Plan(config, ROOT / "scripts")), SimpleNamespace(sae="gemma16")
    with pytest.raises(TextdimError, match=r"no folder with a cfg\.json"):
        saes.pin_sae(wildcards)
    (tmp_path / "cfg.json").write_text("{}")
    before = saes.pin_sae(wildcards)
    (tmp_path / "sae_weights.safetensors").write_text("new")
    assert saes.pin_sae(wildcards) != before
