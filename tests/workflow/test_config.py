import pytest
import yaml
from snakemake.utils import update_config
from tiny_run import ROOT

from textdim import TextdimError
from textdim.config.checks import checked_config
from textdim.config.reference import reference_page


def over_the_paper(overlay):
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
    update_config(config, yaml.safe_load(overlay))
    return checked_config(config)


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_configs_are_valid(path):
    config = over_the_paper(path.read_text(encoding="utf-8"))
    assert config.primary in config.encoders


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("estimators: {rerun: 3}", "estimators.rerun: no such key. Did you mean reruns?"),
        ("models: {qwen: {dumps: true}}", "models.qwen.dumps: no such key. Did you mean dump?"),
        ("data: {groups: [{name: a, member: [b]}]}", "Did you mean members?"),
        ("studies: {genre: false}", "studies.genre: no such key. Did you mean genres?"),
        ("filter: {min_tokens: many}", "filter.min_tokens: should be a valid integer"),
        ("filter: 3", "filter: should be a mapping of settings"),
        ("models: {qwen: {dtype: half}}", "'auto', 'float32' or 'bfloat16', not 'half'"),
        ("models: {mine: {layer: 3}}", "models.mine.id: this key is required"),
        ("models: {a/b: {id: x}}", "only letters, digits"),
        ("estimators: {reruns: 0}", "estimators: reruns must be a whole number of 1 or more"),
        ("encoders: [gema, qwen]", "encoders: `models` defines no gema. Did you mean gemma?"),
        ("encoders: [gemma, gemma, qwen, roberta]", "listed twice"),
        ("primary: qwen3-4b", "primary: qwen3-4b is not in `encoders`"),
    ],
)
def test_a_mistake_names_its_key_and_the_fix(overlay, message):
    with pytest.raises(TextdimError) as raised:
        over_the_paper(overlay)
    assert message in str(raised.value)


def test_values_from_the_command_line_arrive_as_strings():
    config = over_the_paper("{estimators: {reruns: '8'}, studies: {layers: 'false'}}")
    assert (config.estimators.reruns, config.studies.layers.enabled) == (8, False)


def test_the_reference_page_is_current():
    assert (ROOT / "docs/config.md").read_text(encoding="utf-8") == reference_page(), "make docs"
