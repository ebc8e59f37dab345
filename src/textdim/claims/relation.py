"""How a run's models and data relate to the paper's."""

from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import PurePath
from typing import Any

import yaml

from textdim.claims.claim import Claim
from textdim.config.data import Data
from textdim.conventions import DEFAULT_CONVENTION, get_overrides, select_fields
from textdim.geometry.settings import EstimatorSettings
from textdim.shipped import workflow_root

REPRODUCTION, REPLICATION, NO_EVIDENCE = "reproduction", "replication", "no evidence"
PAPER_PRIMARY = "gemma-2-2b"
PAPER_ENCODERS: tuple[str, ...] = (PAPER_PRIMARY, "Qwen2.5-1.5B", "roberta-base")
PAPER_ESTIMATORS = ("phd", "mle", "tle", "twonn")
PAPER_TEXTS = 261_758
_PAPER_CLOUD = {"layer": -1, "max_tokens": 2048, "window": None}
_PAPER_PREPROCESSING = {"add_special_tokens": True} | {
    key: get_overrides("paper")[key]
    for key in ("whitespace", "max_unknown_fraction", "unwrap_lines")
}
_PAPER_FILTER = {"min_tokens": 150, "phd_range": [2, 18]}
_PAPER_SETTINGS = {"transformations": {"homoglyph_rate": 0.2}}
# What each study reads besides the corpus, and the format that the paper's copy has.
_OTHER_DATA = {
    "reading_level": ("levels", "onestopenglish"),
    "steering": ("prompts", "raid"),
    "temperature": ("prompts", "raid"),
}


@dataclass(frozen=True)
class Setup:
    config: dict[str, Any]
    """The run's resolved config, as stored with its results."""
    texts: int | None
    """How many texts the corpus has."""
    exclusions: dict[str, dict[str, str]] = field(default_factory=dict)
    """By study and model, why the study ran without that model."""

    @property
    def convention(self) -> str:
        """A run stored by version 0.1.0 names none, and used the default one."""
        return str(self.config.get("convention", DEFAULT_CONVENTION))

    def paper_name(self, name: str) -> str:
        """The last part of a model's id, which a local copy of it shares."""
        return PurePath(self.config["models"][name]["id"]).name.lower()

    def model(self, paper_model: str, claim: Claim) -> str | None:
        """The run's name for one of the paper's models. The primary one stands in for Gemma."""
        names = [*self.config["encoders"], *self.study_models(claim.study)]
        own = next((name for name in names if self.paper_name(name) == paper_model.lower()), None)
        primary = str(self.config["primary"])
        if paper_model != PAPER_PRIMARY:
            return own
        if not claim.differs_by_model:
            return primary
        has_its_own_claim = self.paper_name(primary) in map(str.lower, PAPER_ENCODERS)
        return own or (None if has_its_own_claim else primary)

    def study_models(self, study: str) -> list[str]:
        settings = self.config["studies"].get(study, {})
        named = [*settings.get("models", []), settings.get("base"), settings.get("instruct")]
        return [name for name in named if name and name not in self.exclusions.get(study, {})]

    def list_excluded_models(self, claim: Claim) -> list[str]:
        """Return the paper's models that `claim` needs and that did not fit in memory."""
        excluded = {self.paper_name(name) for name in self.exclusions.get(claim.study, {})}
        return [name for name in claim.uses if name.lower() in excluded]

    @cached_property
    def differences(self) -> list[str]:
        """What makes this run a replication."""
        config, wanted = self.config, {name.lower() for name in PAPER_ENCODERS}
        used = {self.paper_name(name): config["models"][name] for name in config["encoders"]}
        same_models = wanted <= used.keys() and self.paper_name(config["primary"]) == PAPER_PRIMARY
        is_coling = config["data"]["corpus"]["format"] == "coling"
        sample = config["data"]["corpus"]["sample"]
        is_whole = (self.texts or min(sample or PAPER_TEXTS, PAPER_TEXTS)) == PAPER_TEXTS
        keeping = config["filter"]
        filtering = {self.paper_name(name) for name in keeping["encoders"]}
        paper_settings = get_overrides("paper") | {"reruns": config["estimators"]["reruns"]}
        method = asdict(EstimatorSettings(**select_fields(EstimatorSettings, paper_settings)))
        same_preprocessing = all(
            _PAPER_PREPROCESSING.items() <= (config["scores"] | used[name]).items()
            for name in (used.keys() & wanted if same_models else used)
        )
        checks = {
            "other models": same_models,
            "another corpus": is_coling,
            "a part of the corpus": not is_coling or is_whole,
            "other labels": not is_coling or _paper_labels().items() <= config["data"].items(),
            "other layers or lengths": all(
                _PAPER_CLOUD.items() <= used[name].items() for name in wanted & used.keys()
            ),
            "other estimator settings": config["estimators"] == method,
            "other preprocessing": same_preprocessing,
            "another filter": _PAPER_FILTER.items() <= keeping.items()
            and (filtering == wanted or not same_models),
        }
        return [difference for difference, same in checks.items() if not same]

    @property
    def kind(self) -> str:
        if self.config["data"]["model_written"]:
            return NO_EVIDENCE
        return REPLICATION if self.differences else REPRODUCTION

    @property
    def own_corpus(self) -> bool:
        return self.kind != NO_EVIDENCE and self.config["data"]["corpus"]["format"] != "coling"

    def kind_for(self, claim: Claim) -> str:
        """A study can depart from the paper in a run that otherwise follows it."""
        data_set, published = _OTHER_DATA.get(claim.study, ("corpus", "coling"))
        used = {self.paper_name(name) for name in self.study_models(claim.study)}
        same_data = self.config["data"][data_set]["format"] == published
        same_models = {name.lower() for name in claim.uses} <= used
        settings = _PAPER_SETTINGS.get(claim.study, {})
        same_settings = settings.items() <= self.config["studies"].get(claim.study, {}).items()
        departs = not (same_data and same_models and same_settings)
        return REPLICATION if self.kind == REPRODUCTION and departs else self.kind


@cache
def _paper_labels() -> dict[str, Any]:
    paper = yaml.safe_load((workflow_root() / "config" / "config.yaml").read_bytes())
    return Data(**paper["data"]).model_dump(include={"human", "groups"})
