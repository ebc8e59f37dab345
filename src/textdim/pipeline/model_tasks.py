"""A model's jobs for one text set or study, and whether they have finished."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import polars as pl

from textdim.errors import TextdimError
from textdim.pipeline.generation_plan import GenerationPlan
from textdim.pipeline.plan import Plan
from textdim.pipeline.recipes import Recipe
from textdim.pipeline.sae_plan import SaePlan
from textdim.pipeline.stamps import read_stamp
from textdim.pipeline.text_sets import CORPUS, generation_shards

_STUDY_BY_RULE = {"steer": "steering", "sweep_temperature": "temperature"}


@dataclass(frozen=True)
class ModelTask:
    model: str
    study: str | None
    """The study that can finish without this task. None for an encoder's task."""
    name: str
    settings_hash: str
    """Of the settings that decide the results. It ignores where the data is and its file times."""
    recipe: Recipe
    shard_paths: Sequence[str]
    intermediate_paths: Sequence[str] = ()
    joined_table: tuple[str, str] | None = None
    """The path of the table that the shards are joined to, and its column of model names."""

    def has_results(self) -> bool:
        with suppress(OSError, TextdimError, pl.exceptions.PolarsError):
            if self.joined_table and not Path(self.shard_paths[0]).parent.exists():
                # Snakemake does not rebuild deleted shards while the joined table is up to date.
                path, column = self.joined_table
                return self.model in pl.read_parquet(path, columns=[column], glob=False)[column]
            return all(Path(path).exists() for path in self.intermediate_paths) and all(
                read_stamp(path).get("recipe") == self.recipe for path in self.shard_paths
            )
        return False


class ModelTasks:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.saes = SaePlan(plan)
        self.generations = GenerationPlan(plan)

    def build_task(self, stage: str, model: str) -> ModelTask:
        """`stage` is the text set that `model` scores, or else the name of the rule."""
        if stage in self.plan.sets:
            return self._build_scoring_task(stage, model)
        if stage in _STUDY_BY_RULE:
            return self._build_generation_task(_STUDY_BY_RULE[stage], model)
        if model != self.saes.model and model in self.plan.config.studies.steering.model_names():
            return self._build_generation_task("steering", model)  # Its SAE calibration.
        return self._build_feature_task(model)

    def list_study_tasks(self, study: str) -> list[ModelTask]:
        """Return the tasks of models that `study` needs besides the encoders."""
        models = dict.fromkeys(self.plan.studies[study].model_names())
        features = (
            [self._build_feature_task(self.saes.model)] if self.saes.has_dependant(study) else []
        )
        if study not in self.plan.sets:
            return features
        stage = next((rule for rule, name in _STUDY_BY_RULE.items() if name == study), study)
        return features + [self.build_task(stage, model) for model in models]

    def _build_scoring_task(self, text_set: str, model: str) -> ModelTask:
        plan, wildcards = self.plan, SimpleNamespace(set=text_set, model=model)
        if plan.config.models[model].dump:
            recipe, directory = plan.embed(wildcards), f"{plan.results}/embeddings"
        else:
            recipe, directory = plan.score(wildcards), f"{plan.work}/scores"
        sources = [self._get_data_settings("levels" if text_set == "levels" else CORPUS)]
        if text_set in ("model_size", "layers", "transformations"):
            sources.append(plan.subset("draw_subset", text_set) | {"code": None})
        is_optional = text_set == "model_size"
        return ModelTask(
            model,
            text_set if is_optional else None,
            f"scores/{text_set}/{model}",
            self._hash_settings(model, recipe, *sources),
            recipe,
            _list_shard_paths(f"{directory}/{text_set}/{model}", plan.shards(text_set)),
            joined_table=(f"{plan.results}/sets/{text_set}.parquet", "model")
            if is_optional
            else None,
        )

    def _build_generation_task(self, study: str, model: str) -> ModelTask:
        plan = self.plan
        roles = [role for role, name in plan.studies[study].writers.items() if name == model]
        recipe = self.generations.recipe(SimpleNamespace(set=study, role=roles[0]))
        sources, calibration_paths = [self._get_data_settings("prompts")], []
        if study == "steering":
            sources += self._list_sae_settings(model, self.saes.has_dependant(study))
            calibration_paths = [self.saes.calibration(model)]
        shard_paths, *other_shard_paths = (
            _list_shard_paths(
                f"{plan.work}/generations/{study}/{role}", generation_shards(plan.config, study)
            )
            for role in roles
        )
        return ModelTask(
            model,
            study,
            f"generations/{study}/{model}",
            self._hash_settings(model, recipe, *sources),
            recipe,
            shard_paths,
            [*calibration_paths, *(path for paths in other_shard_paths for path in paths)],
            (f"{plan.results}/sets/{study}.parquet", "generator"),
        )

    def _build_feature_task(self, model: str) -> ModelTask:
        recipe = self.saes.activate_features(None)
        return ModelTask(
            model,
            "features",
            f"features/{model}",
            self._hash_settings(model, recipe, *self._list_sae_settings(model, True)),
            recipe,
            self.saes.activations(None)["shards"],
            [self.saes.calibration(model), *self.saes.moments(None)["shards"]],
        )

    def _list_sae_settings(self, model: str, uses_selection: bool) -> list[Recipe]:
        saes = self.saes
        settings = [
            self._get_data_settings(CORPUS),
            saes.calibrate_saes(SimpleNamespace(model=model)),
            *(sae.model_dump(exclude={"path", "features"}) for sae in saes.saes.values()),
        ]
        if uses_selection:
            settings += [saes.draw_feature_texts(None), saes.select_features(None)]
        return settings

    def _get_data_settings(self, data_set: str) -> Recipe:
        settings = self.plan.get_data_settings(data_set)
        return settings | {"source": settings["source"] | dict.fromkeys(["path", "url", "sha256"])}

    def _hash_settings(self, model: str, *recipes: Recipe) -> str:
        content = json.dumps([self.plan.config.models[model].revision, *recipes], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def _list_shard_paths(directory: str, shard_count: int) -> list[str]:
    return [f"{directory}/{shard}.parquet" for shard in range(shard_count)]
