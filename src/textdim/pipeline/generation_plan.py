"""From the config to the inputs and recipes of the rules that generate texts."""

from typing import Any

from textdim.config.studies import GenerationStudy
from textdim.pipeline.plan import Plan
from textdim.pipeline.recipes import Recipe
from textdim.pipeline.sae_plan import Inputs, SaePlan, as_sources, running_settings
from textdim.pipeline.text_sets import generation_shards

_SCRIPTS = {"steering": "steer", "temperature": "sweep_temperature"}
# Only the analyses read these, or they are resolved to a model.
_NOT_FOR_WRITING = {"enabled", "base", "instruct", "coherence", "low"}


class GenerationPlan:
    """Methods that take `wildcards` are Snakemake input or params functions."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.saes = SaePlan(plan)
        self.studies: dict[str, GenerationStudy] = {name: plan.studies[name] for name in _SCRIPTS}

    def inputs(self, wildcards: Any) -> Inputs:
        return self._inputs(wildcards.set, wildcards.role)

    def recipe(self, wildcards: Any) -> Recipe:
        return self._recipe(wildcards.set, wildcards.role)

    def joined(self, wildcards: Any) -> Inputs:
        name, inputs = wildcards.set, {}
        for role in self._list_roles(name):
            folder = f"{self.plan.work}/generations/{name}/{role}"
            inputs[role] = [f"{folder}/{shard}.parquet" for shard in range(self._shards(name))]
            inputs |= as_sources(self._inputs(name, role), f"{role}_")
        return inputs

    def join_generations(self, wildcards: Any) -> Recipe:
        name = wildcards.set
        roles = {role: self._recipe(name, role) for role in self._list_roles(name)}
        return self.plan.recipes.make("join_generations", name, roles=roles)

    def _list_roles(self, name: str) -> list[str]:
        """Shard counts ignore exclusions, so that adding a role later reruns no other."""
        excluded = self.plan.get_exclusions(name)
        return [role for role, model in self.studies[name].writers.items() if model not in excluded]

    def _shards(self, name: str) -> int:
        return generation_shards(self.plan.config, name)

    def _inputs(self, name: str, role: str) -> Inputs:
        model = self.studies[name].writers[role]
        inputs = {"prompts": f"{self.plan.work}/sets/prompts.parquet"}
        if name == "steering":
            inputs |= {"calibration": self.saes.calibration(model), **self.saes.pins()}
            if not self.saes.named:  # Steering named features does not depend on any PHD.
                inputs["selection"] = self.saes.results()["selection"]
        return inputs | self.plan.model_inputs(model)

    def _recipe(self, name: str, role: str) -> Recipe:
        study = self.studies[name]
        return self.plan.recipes.make(
            _SCRIPTS[name],
            role,
            generator=study.writers[role],
            model=running_settings(self.plan, study.writers[role]),
            named=self.saes.named if name == "steering" else None,
            shards=self._shards(name),
            seed=self.plan.config.seed,
            **study.model_dump(exclude=_NOT_FOR_WRITING),
        )
