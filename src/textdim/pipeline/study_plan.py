"""From the config to the inputs and recipes of the rules that analyse and draw."""

from typing import Any

from textdim.pipeline.plan import Plan
from textdim.pipeline.recipes import Recipe
from textdim.pipeline.sae_plan import SaePlan

MODEL_WRITTEN = (
    'Model-written sample, its "human" texts too: no evidence about the paper or people.'
)


class StudyPlan:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.config = plan.config
        self.saes = SaePlan(plan)
        self.names = list(plan.studies)

    def inputs(self, wildcards: Any) -> dict[str, str]:
        return self.inputs_of(wildcards.study)

    def inputs_of(self, study: str) -> dict[str, str]:
        """A study that is switched off still runs, on nothing, to clear its earlier results."""
        if not self.plan.studies[study].enabled or self._lacks_required_models(study):
            return {}
        inputs = {"texts": f"{self.plan.results}/texts.parquet"}
        if study in ("features", "linear_model"):
            inputs |= self.saes.results()
        if study == "steering" and self.saes.saes:
            writers = self.config.studies.steering.writers
            inputs |= {
                f"fit_{role}": self.saes.calibration(name)
                for role, name in writers.items()
                if name not in self.plan.get_exclusions(study)
            }
        return inputs | {
            name: f"{self.plan.results}/sets/{name}.parquet"
            for name, text_set in self.plan.sets.items()
            if (text_set.study or name) == study
        }

    def analyse(self, wildcards: Any) -> Recipe:
        config, name = self.config, wildcards.study
        study = self.plan.studies[name]
        exclusions = self.plan.get_exclusions(name)
        models = dict.fromkeys([*config.encoders, *study.model_names(), *exclusions])
        return self.plan.recipes.make(
            "analyse",
            name,
            loads=[f"textdim.analysis.{name}"],
            title=type(config.studies).model_fields[name].description,
            notice=MODEL_WRITTEN if config.data.model_written else None,
            exclusions=exclusions,
            lacks_required_models=self._lacks_required_models(name),
            context={
                "settings": study,
                "encoders": config.encoders,
                "primary": config.primary,
                "labels": {model: config.label(model) for model in models},
                "groups": [group.name for group in config.data.groups],
                "filter": self.plan.filter,
                "matched_points": config.scores.matched_points,
                "convention": config.convention,
                "seed": config.seed,
                "numeric": config.data.corpus.numeric_columns,
            },
        )

    def plot(self, wildcards: Any) -> Recipe:
        module = f"textdim.report.figures.{wildcards.study}"
        return self.plan.recipes.make("plot", wildcards.study, loads=[module])

    def _lacks_required_models(self, study: str) -> bool:
        """Whether all the study's own models are excluded, or the one that selects its features."""
        excluded = self.plan.get_exclusions(study).keys()
        lacks_features = self.saes.has_dependant(study) and self.plan.get_exclusions("features")
        own_models = set(self.plan.studies[study].model_names())
        return bool(lacks_features or (own_models and own_models <= excluded))
