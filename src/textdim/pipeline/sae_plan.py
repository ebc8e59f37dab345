"""From the config to the inputs and recipes of the rules that run SAEs."""

from pathlib import Path
from typing import Any

from textdim.errors import TextdimError
from textdim.models.local import folder_state
from textdim.models.settings import ModelSettings
from textdim.pipeline.plan import Plan
from textdim.pipeline.recipes import Recipe
from textdim.pipeline.text_sets import feature_shards

Inputs = dict[str, Any]
SOURCE = "from_"
"""Starts the name of each input that a gathering job's shards were made from."""


def running_settings(plan: Plan, model: str) -> dict[str, Any]:
    """A model's settings, with those that only concern its clouds held fixed."""
    cloud_fields = ("layer", "entropy", "window", "whitespace", "add_special_tokens")
    defaults = {name: getattr(ModelSettings, name) for name in cloud_fields}
    return plan.config.models[model].settings() | defaults


def as_sources(inputs: Inputs, prefix: str = SOURCE) -> Inputs:
    return {prefix + name: path for name, path in inputs.items()}


class SaePlan:
    """Methods that take `wildcards` are Snakemake input or params functions."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.config = plan.config
        self.settings = plan.config.studies.features
        self.saes = plan.config.used_saes
        self.model = next((sae.model for sae in self.saes.values()), self.config.primary)
        self.fetched = [name for name, sae in self.saes.items() if not sae.train]
        self.folder = f"{plan.work}/features"
        self.corpus = f"{plan.work}/sets/corpus.parquet"
        self.shards = feature_shards(plan.config)
        self.split: dict[str, Any] = {"held_out": self.settings.held_out, "seed": self.config.seed}
        self.named = [
            {"sae": name, "index": index, "paper_r": r}
            for name, sae in self.saes.items()
            for index, r in (sae.features or {}).items()
        ]

    def trained(self, wanted: bool) -> str:
        """A wildcard constraint for the SAEs that are, or are not, trained here."""
        return "|".join(n for n, sae in self.saes.items() if bool(sae.train) == wanted) or "$^"

    def has_dependant(self, study: str) -> bool:
        """Whether `study` reads the SAE passes. Steering does only if no feature is named."""
        selects = study == "steering" and study in self.plan.sets and not self.named
        return bool(self.saes) and (selects or study in ("features", "linear_model"))

    def results(self) -> dict[str, str]:
        """What the studies read."""
        if not self.saes:
            return {}
        names = ("activations", "excerpts", "correlations", "selection")
        files = {name: f"{self.plan.results}/features/{name}.parquet" for name in names}
        return files | {"fit": self.calibration(self.model)}

    def calibration(self, model: str) -> str:
        return f"{self.folder}/calibration/{model}.parquet"

    def pins(self) -> Inputs:
        return {f"sae_{name}": f"{self.plan.work}/saes/{name}/about.json" for name in self.saes}

    def pin_sae(self, wildcards: Any) -> Recipe:
        """Without a code digest: an edit to the library must not move a run to a newer commit."""
        sae, state = self.saes[wildcards.sae], None
        if sae.path:
            folder = Path(sae.path).expanduser()
            if not (folder / "cfg.json").is_file():
                raise TextdimError(
                    f"saes.{wildcards.sae}.path: {sae.path} is no folder with a cfg.json. "
                    "Save an SAE with sae-lens's save_model."
                )
            state = folder_state(folder)
        source = sae.model_dump(include={"release", "id", "revision", "path", "block"})
        return {"name": f"pin_sae/{wildcards.sae}", "state": state, "source": source}

    def training_inputs(self, wildcards: Any) -> Inputs:
        return {"texts": self.corpus, **self.plan.model_inputs(self.saes[wildcards.sae].model)}

    def train_sae(self, wildcards: Any) -> Recipe:
        sae = self.saes[wildcards.sae]
        return self._recipe(
            "train_sae", sae.model, wildcards.sae, block=sae.block, train=sae.train, **self.split
        )

    def calibration_inputs(self, wildcards: Any) -> Inputs:
        return {"texts": self.corpus, **self.plan.model_inputs(wildcards.model), **self.pins()}

    def calibrate_saes(self, wildcards: Any) -> Recipe:
        return self._recipe(
            "calibrate_saes",
            wildcards.model,
            wildcards.model,
            saes=list(self.saes),
            texts=self.settings.reference_texts,
            min_explained_variance=self.settings.min_explained_variance,
            **self.split,
        )

    @property
    def _filtering(self) -> list[str]:
        """No other encoder's scores are read, so adding one reruns nothing here."""
        return list(dict.fromkeys([self.config.primary, *self.config.filter_encoders]))

    def filter_inputs(self, _: Any) -> Inputs:
        joined, kinds = self.plan.joined({}), ("scores", "model", "precision")
        names = ["texts", *(f"{kind}_{model}" for model in self._filtering for kind in kinds)]
        return {name: joined[name] for name in names}

    def draw_feature_texts(self, _: Any) -> Recipe:
        scores = self.plan.join_corpus(None)["scores"]
        return self.plan.recipes.make(
            "draw_feature_texts",
            scores={model: scores[model] for model in self._filtering},
            filter=self.plan.filter,
            **self.split,
        )

    def first_pass(self, _: Any) -> Inputs:
        return {
            "texts": f"{self.folder}/texts.parquet",
            "calibration": self.calibration(self.model),
            **self.plan.model_inputs(self.model),
            **self.pins(),
        }

    def second_pass(self, _: Any) -> Inputs:
        return self.first_pass(None) | {"selection": self.results()["selection"]}

    def correlate_features(self, _: Any) -> Recipe:
        return self._pass("correlate_features")

    def activate_features(self, _: Any) -> Recipe:
        return self._pass("activate_features")

    def moments(self, _: Any) -> Inputs:
        return {"shards": self._shard_files("moments"), **as_sources(self.first_pass(None))}

    def activations(self, _: Any) -> Inputs:
        return {"shards": self._shard_files("activations"), **as_sources(self.second_pass(None))}

    def select_features(self, _: Any) -> Recipe:
        return self.plan.recipes.make(
            "select_features",
            shards=self.correlate_features(None),
            per_sign=self.settings.per_sign,
            named=self.named,
        )

    def join_features(self, _: Any) -> Recipe:
        return self.plan.recipes.make("join_features", shards=self.activate_features(None))

    def _pass(self, script: str) -> Recipe:
        return self._recipe(script, self.model, saes=list(self.saes), shards=self.shards)

    def _shard_files(self, kind: str) -> list[str]:
        return [f"{self.folder}/{kind}/{shard}.parquet" for shard in range(self.shards)]

    def _recipe(self, script: str, model: str, *subject: str, **settings: Any) -> Recipe:
        settings["model"] = running_settings(self.plan, model)
        return self.plan.recipes.make(script, *subject, **settings)
