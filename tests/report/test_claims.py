from importlib.util import find_spec
from pkgutil import iter_modules

import polars as pl
import pytest
from planted import SMALL, PlantedRun

from textdim.claims import relation, rules
from textdim.claims.claim import Claim, read_claims
from textdim.claims.judge import judge
from textdim.config.studies import Studies
from textdim.errors import TextdimError
from textdim.pipeline.stamps import read_json, write_json
from textdim.report import figures
from textdim.report.compare import compare_runs
from textdim.report.run_folder import RunFolder

STUDIES = ["genres", "matched_length", "entropy", "compression", "length", "neighbours", "syntax"]
STUDIES += ["reading_level", "model_size", "transformations"]
DIRECTIONS = ["genre-order", "genre-order-matched", "entropy-raw", "gzip", "length-threshold"]
DIRECTIONS += ["neighbours", "reading-level", "model-size", "transformations-raise-gemma"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return {
        effect: PlantedRun(tmp_path_factory.mktemp("planted"), effect).analyse(*STUDIES)
        for effect in (1, -1, 0)
    }


def claims_of(run):
    return RunFolder(run.folder).claims.rows_by_key("id", named=True, unique=True)


@pytest.mark.parametrize(
    ("effect", "verdict"), [(1, "reproduced"), (-1, "not reproduced"), (0, "inconclusive")]
)
def test_an_effect_its_opposite_and_noise(runs, effect, verdict):
    claims = claims_of(runs[effect])
    assert {name: claims[name]["verdict"] for name in DIRECTIONS} == dict.fromkeys(
        DIRECTIONS, verdict
    )


def test_claims_of_no_relation_hold_for_noise_alone(runs):
    assert claims_of(runs[0])["entropy-partial"]["verdict"] == "reproduced"
    assert claims_of(runs[1])["entropy-partial"]["verdict"] == "not reproduced"
    assert claims_of(runs[1])["syntax-weak"]["verdict"] == "reproduced"
    assert claims_of(runs[-1])["syntax-weak"]["verdict"] == "not reproduced"


def test_a_replication_shows_absolute_values_but_does_not_judge_them(runs):
    claims = claims_of(runs[1])
    assert {claim["evidence"] for claim in claims.values()} == {"replication"}
    assert claims["genre-ranges"]["verdict"] == "not tested"
    assert 7 < claims["genre-ranges"]["value"] < 11
    assert claims["transformations-raise-qwen"]["reason"] == "The run does not use Qwen2.5-1.5B."
    assert claims["steering"]["reason"] == "Not run."
    assert claims["entropy-raw"]["value_within_domain"] > claims["entropy-raw"]["value"]


def test_a_model_written_sample_is_no_evidence(tmp_path):
    run = PlantedRun(tmp_path, 1, SMALL | {"data": {"model_written": True}}, 300).analyse("genres")
    claims = RunFolder(run.folder).claims
    assert claims["verdict", "evidence"].unique().rows() == [("not tested", "no evidence")]
    assert "no evidence" in (run.folder / "tables/genres/groups.csv").read_text()


def test_the_papers_values_are_judged_by_its_literal_method(tmp_path, monkeypatch):
    run = PlantedRun(tmp_path, 1, {}, 700).analyse("genres", "filter", "model_size")
    assert RunFolder(run.folder).setup.differences == ["a part of the corpus"]
    monkeypatch.setattr(relation, "PAPER_TEXTS", 700)
    claims = claims_of(run)
    ranges = claims["genre-ranges"]  # Our values are the paper's, and the literal ones 2 higher.
    assert (ranges["evidence"], ranges["method"]) == ("reproduction", "literal")
    assert ranges["verdict"] == "not reproduced"
    assert ranges["value"] - ranges["value_default_method"] == pytest.approx(2, abs=0.05)
    assert claims["texts-kept"]["verdict"] == "not reproduced"
    assert claims["model-size-medians"]["reason"].startswith("Of 5 values")
    changes = run.table("model_size", "changes").filter(measure="phd", to="qwen3-14b")
    assert (
        claims["model-size"]["value"] == changes.filter(pl.col("from") == "qwen3-0_6b")["value"][0]
    )


@pytest.mark.parametrize(
    ("data", "difference"),
    [
        ({"human": {"values": ["gpt4"]}}, "other labels"),
        ({"groups": [{"name": "News & Info", "members": ["wp"]}]}, "other labels"),
        ({"corpus": {"sample": 100}}, "a part of the corpus"),
    ],
)
def test_other_data_settings_make_a_replication(tmp_path, data, difference):
    config = RunFolder(PlantedRun(tmp_path, 1, {"data": data}, 100).folder).config
    assert relation.Setup(config, None).differences == [difference]


def test_roberta_does_not_stand_in_where_the_paper_tells_it_from_gemma(tmp_path):
    alone = SMALL | {"encoders": ["roberta"], "primary": "roberta"}
    claims = claims_of(PlantedRun(tmp_path, 1, alone, 700).analyse("genres", "transformations"))
    assert claims["transformations-raise-gemma"]["reason"] == "The run does not use gemma-2-2b."
    assert claims["genre-order"]["verdict"] == "reproduced"


@pytest.mark.parametrize(
    ("rule", "target", "interval", "verdict"),
    [
        ("uncorrelated", None, (-0.09, 0.05), "reproduced"),
        ("uncorrelated", None, (0.05, 0.11), "inconclusive"),
        ("weak", None, (-0.5, -0.31), "not reproduced"),
        ("correlation", 0.5, (0.41, 0.59), "reproduced"),
        ("correlation", 0.5, (0.61, 0.7), "not reproduced"),
        ("mean", (7.5, 8), (7.01, 8.49), "reproduced"),
        ("mean", 9.5, (9.9, 10.1), "inconclusive"),
        ("count", 1000, (951, 951), "reproduced"),
        ("count", 1000, (1051, 1051), "not reproduced"),
        ("sign", -0.3, (-0.02, -0.01), "reproduced"),
        ("positive", None, (0, 0), "inconclusive"),
        ("positive", None, (None, None), "inconclusive"),
        ("bounds", (0.45, None), (0.46, 0.9), "reproduced"),
    ],
)
def test_rules(rule, target, interval, verdict):
    assert rules.verdict(*interval, rules.region(rule, target)) == verdict


def test_one_failure_fails_a_claim_about_several_values():
    assert rules.overall(["reproduced", "inconclusive", "not reproduced"]) == "not reproduced"
    assert rules.overall(["reproduced", "inconclusive"]) == "inconclusive"


def test_claims_have_unique_ids_and_real_studies():
    claims = read_claims()
    assert len({claim.id for claim in claims}) == len(claims)
    assert {claim.study for claim in claims} <= set(Studies.model_fields)


def test_every_study_has_a_title_and_an_analysis_and_every_figure_a_study():
    for name, field in Studies.model_fields.items():
        assert field.description, name
        assert find_spec(f"textdim.analysis.{name}"), name
    assert {module.name for module in iter_modules(figures.__path__)} <= set(Studies.model_fields)


def test_a_rule_without_its_target_is_refused():
    entry = read_claims()[0].model_dump() | {"rule": "sign", "paper": None}
    with pytest.raises(ValueError, match="texts-kept needs a value"):
        Claim(**entry)


def test_a_misspelt_column_names_its_claim(runs):
    claim = next(claim for claim in read_claims() if claim.id == "gzip")
    misspelt, run = claim.model_copy(update={"rows": {"scop": "pooled"}}), RunFolder(runs[1].folder)
    with pytest.raises(TextdimError, match="gzip needs 'scop'"):
        judge([misspelt], run.setup, run.path / "tables", {})


def test_a_further_estimator_has_no_say_in_the_papers_claims(tmp_path):
    run = PlantedRun(tmp_path, 1, size=300).analyse("agreement")
    table = run.table("agreement", "correlations")
    contrary = table.with_columns(other_estimator=pl.lit("new"), value=-0.5, low=-0.6, high=-0.4)
    pl.concat([table, contrary]).write_parquet(run.folder / "tables/agreement/correlations.parquet")
    assert claims_of(run)["estimators-agree"]["verdict"] == "reproduced"


def test_a_run_from_before_a_study_and_an_estimator_still_opens(runs, tmp_path):
    old = PlantedRun(tmp_path, 1, size=300)
    old.texts.drop("main.tle").write_parquet(old.folder / "texts.parquet")
    record = read_json(old.folder / "run.json")
    del record["titles"]["genres"], record["config"]["studies"]["genres"]
    write_json(old.folder / "run.json", record)
    assert claims_of(old)["genre-order"]["reason"] == "Not run."
    assert compare_runs(old.folder, runs[1].folder).count("main → main") == 3


def test_compare_shows_settings_values_and_verdicts(runs, tmp_path):
    other = PlantedRun(tmp_path, -1, SMALL | {"estimators": {"reruns": 3}}).analyse("genres")
    output = compare_runs(runs[1].folder, other.folder)
    assert "Settings\n  estimators.reruns: 30 → 3\n\n" in output
    both = pl.DataFrame({"a": runs[1].texts["main.phd"], "b": other.texts["main.phd"]})
    line = next(line for line in output.splitlines() if "main → main" in line)
    assert line.split()[3:6] == ["phd", "2,000", f"{both.select(pl.corr('a', 'b')).item():.2f}"]
    assert any(
        line.split()[:2] == ["genre-order", "reproduced"] and "not reproduced" in line
        for line in output.splitlines()
    )
    assert compare_runs(other.folder, other.folder).count("No difference.") == 2
