"""How much model work a config asks for. Job resources and `textdim plan` both read this."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from textdim.config.schema import Config
from textdim.models.size import ModelSize
from textdim.pipeline.text_sets import CORPUS, feature_shards, generation_shards, text_sets

_CHARACTERS_PER_TOKEN = 4.5
# Starting a job and loading its libraries; and per block and generated token, Python's share.
_START_SECONDS, _BLOCK_SECONDS = 12, 0.001
# Attention, norms, entropy and geometry, beside the products with the weights.
_OTHER_WORK = 1.3
PARSED_TOKENS_PER_SECOND = 5000


@dataclass(frozen=True)
class CorpusSize:
    """By default, COLING's dev split with a guess at its length."""

    texts: int = 261_758
    human: int = 98_328
    mean_characters: float = 1800

    @property
    def tokens(self) -> float:
        return self.mean_characters / _CHARACTERS_PER_TOKEN


@dataclass(frozen=True)
class Stage:
    name: str
    """The text set that is scored, or else the rule."""
    model: str
    texts: float
    tokens: float
    """Per text."""
    jobs: int
    setting: str
    """The config key that makes it smaller."""
    batch_rows: int | None = None
    """Set where the texts are generated."""
    stored_states: int = 0
    """Tokens whose states are held in main memory."""

    def job_seconds(self, size: ModelSize, operations_per_second: float) -> float:
        texts = self.texts / self.jobs
        seconds = _OTHER_WORK * 2 * size.parameters * texts * self.tokens / operations_per_second
        if self.batch_rows:
            steps = math.ceil(texts / self.batch_rows) * self.tokens
            seconds = 2 * seconds + steps * size.depth * _BLOCK_SECONDS
        return _START_SECONDS + seconds


def model_stages(config: Config, corpus: CorpusSize) -> list[Stage]:
    stages = [*_scoring(config, corpus), *_features(config, corpus), *_generation(config)]
    return [stage for stage in stages if stage.texts]


def texts_and_tokens(config: Config, corpus: CorpusSize, name: str) -> tuple[float, float]:
    """Of a text set, before any model cuts them."""
    size, studies = text_sets(config)[name].size, config.studies
    return {
        CORPUS: (corpus.texts, corpus.tokens),
        "levels": (size or 0, 800),
        "model_size": (min(size or math.inf, corpus.human), corpus.tokens),
        "layers": (min(size or math.inf, corpus.human), corpus.tokens),
        # Homoglyphs and shuffled letters break words into more tokens.
        "transformations": (min(size or math.inf, 3 * corpus.texts), 2 * corpus.tokens),
        "steering": (size or 0, studies.steering.new_tokens),
        "temperature": (size or 0, studies.temperature.new_tokens),
    }[name]


def _scoring(config: Config, corpus: CorpusSize) -> Iterator[Stage]:
    studies = dict(config.studies)
    for name, text_set in text_sets(config).items():
        study = text_set.study or name
        if name != CORPUS and not studies[study].enabled:
            continue
        texts, tokens = texts_and_tokens(config, corpus, name)
        setting = "data.corpus.sample" if name == CORPUS else f"studies.{study}"
        for model in text_set.models:
            settings = config.models[model]
            seen = tokens if settings.window else min(tokens, settings.max_tokens)
            yield Stage(name, model, texts, seen, text_set.shards(config.compute.shards), setting)


def _features(config: Config, corpus: CorpusSize) -> Iterator[Stage]:
    features, steering = config.studies.features, config.studies.steering
    readers = list({sae.model for sae in config.used_saes.values()})
    for name, sae in config.used_saes.items():
        if sae.train:
            tokens = int(min(sae.train.tokens, corpus.texts * corpus.tokens))
            texts, key = tokens / corpus.tokens, f"saes.{name}.train.tokens"
            yield Stage("train_sae", sae.model, texts, corpus.tokens, 1, key, stored_states=tokens)
    steered = steering.model_names() if readers and steering.enabled else []
    texts = min(features.reference_texts, features.held_out * corpus.texts)
    for model in dict.fromkeys([*readers, *steered]):
        key = "studies.features.reference_texts"
        yield Stage("calibrate_saes", model, texts, corpus.tokens, 1, key)
    for model in readers:
        for rule in ("correlate_features", "activate_features"):
            jobs = feature_shards(config)
            yield Stage(rule, model, corpus.human, corpus.tokens, jobs, "studies.features")


def _generation(config: Config) -> Iterator[Stage]:
    sets = text_sets(config)
    for name, rule in (("steering", "steer"), ("temperature", "sweep_temperature")):
        study = getattr(config.studies, name)
        for model in study.writers.values() if name in sets and study.enabled else ():
            texts, jobs = (
                (sets[name].size or 0) / len(study.writers),
                generation_shards(config, name),
            )
            key, rows = f"studies.{name}.prompts", config.compute.batch_rows
            yield Stage(rule, model, texts, study.new_tokens, jobs, key, batch_rows=rows)
