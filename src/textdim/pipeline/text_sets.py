"""The text sets of a run. One set of rules scores them all."""

import math
from dataclasses import dataclass

from textdim.config.schema import Config

CORPUS = "corpus"
_TEXTS_PER_SHARD = 300
_ONESTOPENGLISH_TEXTS = 567


@dataclass(frozen=True)
class TextSet:
    models: list[str]
    size: int | None = None
    """About how many texts it has, where the config tells."""
    linguistics: bool = False
    layers: int | None = None
    study: str | None = None
    """The study that reads it, if that has another name."""

    def shards(self, most: int) -> int:
        return min(most, math.ceil(self.size / _TEXTS_PER_SHARD)) if self.size else most


def text_sets(config: Config) -> dict[str, TextSet]:
    studies, linguistics = config.studies, config.scores.linguistics
    transformed = studies.transformations.texts
    published_levels = config.data.levels.format == "onestopenglish"
    sets = {
        CORPUS: TextSet(config.encoders, linguistics=linguistics),
        "levels": TextSet(
            [config.primary],
            _ONESTOPENGLISH_TEXTS if published_levels else 1,
            linguistics,
            study="reading_level",
        ),
        "model_size": TextSet(studies.model_size.models, studies.model_size.texts),
        "transformations": TextSet(config.encoders, transformed and 3 * transformed),
        "layers": TextSet(config.encoders, studies.layers.texts, layers=studies.layers.layers),
    }
    steering, temperature = studies.steering, studies.temperature
    if steering.writers and config.used_saes:
        conditions = 1 + 4 * steering.per_sign * len(steering.strengths)  # Signs and controls.
        size = len(steering.writers) * steering.prompts * conditions
        sets["steering"] = TextSet([config.primary], size)
    if temperature.writers:
        size = len(temperature.writers) * temperature.prompts * len(temperature.temperatures)
        sets["temperature"] = TextSet([config.primary], size, linguistics)
    return {name: text_set for name, text_set in sets.items() if text_set.models}


def feature_shards(config: Config) -> int:
    """A shard's moments are as large as the corpus's, and only human texts are read."""
    return math.ceil(config.compute.shards / 4)


def generation_shards(config: Config, study: str) -> int:
    """For each model that writes."""
    writers = getattr(config.studies, study).writers
    return math.ceil(text_sets(config)[study].shards(config.compute.shards) / len(writers))
