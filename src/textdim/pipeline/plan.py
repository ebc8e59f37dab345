"""From the config to the inputs and recipes of the rules that make and score texts."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from textdim.config.data import Source
from textdim.config.schema import Config
from textdim.corpora.sources import URLS
from textdim.errors import TextdimError
from textdim.file_state import file_state, files_under
from textdim.models.local import folder_state, local_folder
from textdim.pipeline.recipes import Recipe, Recipes
from textdim.pipeline.text_sets import CORPUS, text_sets
from textdim.pipeline.workload import CorpusSize, model_stages

DATA_SETS = (CORPUS, "levels", "prompts")


class Plan:
    """Methods that take `wildcards` are Snakemake input or params functions."""

    def __init__(self, config: Config, scripts: Path) -> None:
        self.config = config
        self.started = time.time()
        self.results = f"results/{config.run}"
        self.work = f"{self.results}/work"
        self.logs = f"{self.results}/logs"
        self.recipes = Recipes(scripts, Path(self.work, "recipes"))
        self.trigger = self.recipes.trigger
        self.sets = text_sets(config)
        self.studies = dict(config.studies)
        self.get_exclusions: Callable[[str], dict[str, str]] = lambda study: {}
        """Returns the reason for each model that a study runs without. The Snakefile sets it."""
        self.downloads = {
            download_name(source): source
            for source in map(self.source, DATA_SETS)
            if not source.path
        }

    def source(self, data_set: str) -> Source:
        source: Source = getattr(self.config.data, data_set)
        return source

    @property
    def used_data_sets(self) -> list[str]:
        stages = {stage.name for stage in model_stages(self.config, CorpusSize())}
        needed = {CORPUS: {CORPUS}, "levels": {"levels"}, "prompts": {"steer", "sweep_temperature"}}
        return [name for name in DATA_SETS if stages & needed[name]]

    def download(self, wildcards: Any) -> dict[str, str | None]:
        source = self.downloads[wildcards.name]
        return {"url": source_url(source), "sha256": source.sha256}

    def downloaded(self, wildcards: Any) -> dict[str, str]:
        source = self.source(wildcards.set)
        if source.path:
            return {}
        file = f"{self.config.compute.downloads}/{download_name(source)}"
        return {"file": file, "record": f"{file}.source.json"}

    def build_texts(self, wildcards: Any) -> Recipe:
        source = self.source(wildcards.set)
        state = None
        if source.path and not source.on_hub:
            path = Path(source.path).expanduser()
            if not path.exists():
                raise TextdimError(f"data.{wildcards.set}.path: {source.path} does not exist.")
            state = file_state(filter(Path.exists, files_under(path)))
        settings = self.get_data_settings(wildcards.set)
        return self.recipes.make("build_texts", wildcards.set, state=state, **settings)

    def get_data_settings(self, data_set: str) -> dict[str, Any]:
        is_corpus = data_set == CORPUS
        return {
            "source": self.source(data_set).model_dump(mode="json"),
            "human": self.config.data.human.model_dump(mode="json") if is_corpus else None,
            "seed": self.config.seed if is_corpus and self.config.data.corpus.sample else 0,
        }

    def subset(self, script: str, study: str) -> Recipe:
        unrelated_fields = {"enabled", "models", "layers", "outlier_norm_ratio"}
        settings = self.studies[study].model_dump(exclude=unrelated_fields)
        return self.recipes.make(script, study, seed=self.config.seed, **settings)

    def draw_subset(self, wildcards: Any) -> Recipe:
        return self.subset("draw_subset", wildcards.set)

    def transform_texts(self, _: Any) -> Recipe:
        return self.subset("transform_texts", "transformations")

    def pin_model(self, wildcards: Any) -> Recipe:
        """Without a code digest: an edit to the library must not move a run to a newer commit."""
        model = self.config.models[wildcards.model]
        folder = local_folder(model.id)
        return {
            "name": f"pin_model/{wildcards.model}",
            "id": model.id,
            "revision": model.revision,
            "state": folder and folder_state(folder),
        }

    @property
    def used_models(self) -> list[str]:
        return list(dict.fromkeys(stage.model for stage in model_stages(self.config, CorpusSize())))

    def model_inputs(self, model: str) -> dict[str, str]:
        return {
            "model": f"{self.work}/models/{model}.json",
            "precision": f"{self.work}/precision/{self.config.models[model].dtype}.json",
        }

    def shard_inputs(self, wildcards: Any) -> dict[str, str]:
        texts = f"{self.work}/sets/{wildcards.set}.parquet"
        return {"texts": texts, **self.model_inputs(wildcards.model)}

    def shards(self, text_set: str) -> int:
        return self.sets[text_set].shards(self.config.compute.shards)

    def dumped(self, kept: bool) -> str:
        """A wildcard constraint for the models with, or without, dumps."""
        return "|".join(n for n, model in self.config.models.items() if model.dump == kept) or "$^"

    def embed(self, wildcards: Any) -> Recipe:
        return self._embedding(wildcards.set, wildcards.model)

    def score(self, wildcards: Any) -> Recipe:
        return self._scores(wildcards.set, wildcards.model)

    def _embedding(self, text_set: str, model: str) -> Recipe:
        settings = self.config.models[model].settings()
        return self.recipes.make(
            "embed",
            text_set,
            model,
            model=settings | {"entropy": settings["entropy"] and text_set == CORPUS},
            layers=self.sets[text_set].layers,
            matched_points=self.config.scores.matched_points,
            shards=self.shards(text_set),
        )

    def _scores(self, text_set: str, model: str) -> Recipe:
        scores, corpus = self.config.scores, text_set == CORPUS
        outlier_section = self.config.studies.layers if text_set == "layers" else scores
        return self.recipes.make(
            "reduce" if self.config.models[model].dump else "score",
            text_set,
            model,
            embedding=self._embedding(text_set, model),
            estimators=self.config.estimators,
            values={
                "seed": self.config.seed,
                "literal": scores.literal,
                "matched_points": scores.matched_points,
                "spectrum": scores.spectrum and corpus,
                "token_neighbours": corpus,
                "outlier_norm_ratio": outlier_section.outlier_norm_ratio,
                "max_unknown_fraction": scores.max_unknown_fraction,
                "convention": self.config.convention,
            },
        )

    def parse(self, wildcards: Any) -> Recipe:
        return self._linguistics(wildcards.set)

    def _linguistics(self, text_set: str) -> Recipe:
        return self.recipes.make(
            "parse",
            text_set,
            shards=self.shards(text_set),
            span_model=self.config.primary,
            unwrap_lines=self.config.scores.unwrap_lines,
        )

    def joined(self, wildcards: Any) -> dict[str, str | list[str]]:
        name = wildcards.get("set", CORPUS)
        shards = range(self.shards(name))
        inputs: dict[str, str | list[str]] = {"texts": f"{self.work}/sets/{name}.parquet"}
        for model in self._list_scoring_models(name):
            folder = f"{self.work}/scores/{name}/{model}"
            inputs[f"scores_{model}"] = [f"{folder}/{shard}.parquet" for shard in shards]
            inputs |= {f"{key}_{model}": path for key, path in self.model_inputs(model).items()}
        if self.sets[name].linguistics:
            inputs["linguistics"] = [f"{self.work}/linguistics/{name}/{n}.parquet" for n in shards]
        return inputs

    def join_set(self, wildcards: Any) -> Recipe:
        return self.recipes.make("join_set", wildcards.set, **self._parts(wildcards.set))

    def join_corpus(self, _: Any) -> Recipe:
        data = self.config.data
        return self.recipes.make(
            "join_corpus",
            groups=data.groups,
            families=data.families,
            filter=self.filter,
            **self._parts(CORPUS),
        )

    @property
    def filter(self) -> dict[str, Any]:
        return {
            "primary": self.config.primary,
            "min_tokens": self.config.filter.min_tokens,
            "phd_range": self.config.filter.phd_range,
            "encoders": self.config.filter_encoders,
            # The range is the paper's way of cleaning its corpus, not a verdict on anyone's texts.
            "range_excludes": self.config.data.corpus.format == "coling",
        }

    def _list_scoring_models(self, text_set: str) -> list[str]:
        excluded = self.get_exclusions(text_set) if text_set == "model_size" else {}
        return [model for model in self.sets[text_set].models if model not in excluded]

    def _parts(self, name: str) -> dict[str, Any]:
        return {
            "scores": {
                model: self._scores(name, model) for model in self._list_scoring_models(name)
            },
            "linguistics": self._linguistics(name) if self.sets[name].linguistics else None,
        }


def source_url(source: Source) -> str:
    return source.url or URLS[source.format]


def download_name(source: Source) -> str:
    """Its own folder for each URL and checksum, so that runs with other sources never collide."""
    key = hashlib.sha256(f"{source_url(source)} {source.sha256}".encode()).hexdigest()[:12]
    return f"{source.format}-{key}/{Path(urlsplit(source_url(source)).path).name or 'file'}"
