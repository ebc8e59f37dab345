"""The list of studies, and their settings.

A study named here has its analysis in `analysis/<name>.py` and its figures, if any, in
`report/figures/<name>.py`.
"""

from typing import Any

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from textdim.config.base import Name, Section


class Study(Section):
    enabled: bool = True
    """`false` in place of the study's settings does the same."""

    @model_validator(mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        return {"enabled": value} if isinstance(value, bool | str) else value

    def model_names(self) -> list[str]:
        """The models that this study names itself."""
        return []


class SubsetStudy(Study):
    texts: PositiveInt | None = 2000
    """Texts to draw, evenly over the domains. `null` takes all."""
    min_words: NonNegativeInt = 130
    """Draw no text that is shorter, since the filter would drop it."""


class ModelSize(SubsetStudy):
    models: list[Name] = []
    """The models to compare, smallest first."""

    def model_names(self) -> list[str]:
        return self.models


class Layers(SubsetStudy):
    layers: int = Field(default=9, ge=2)
    """How many layers to measure, evenly spaced from the first block to the last."""
    outlier_norm_ratio: float | None = Field(default=10, ge=1)
    """Replaces `scores.outlier_norm_ratio` in this study, under every convention. With `null`, one
    token of huge norm can make the PHD of a decoder's inner layers meaningless."""


class Transformations(SubsetStudy):
    homoglyph_rate: float = Field(default=0.2, gt=0, le=1)
    """The chance that a letter is replaced."""


class Features(Study):
    saes: list[Name] | None = None
    """The SAEs to use, all of one model. By default, those defined for the primary model."""
    per_sign: PositiveInt = 7
    """How many features to select with a positive correlation, and with a negative one."""
    held_out: float = Field(default=0.5, gt=0, lt=1)
    """The share of texts that neither selects features nor fits anything."""
    reference_texts: PositiveInt = 2000
    """Held-out texts on which each SAE's fit and each feature's maximum are measured."""
    min_explained_variance: float = Field(default=0.5, le=1)
    """An SAE that explains less does not fit its model, and stops the run."""


class GenerationStudy(Study):
    base: Name | None = None
    """The base model that writes."""
    instruct: Name | None = None
    """The instruction-tuned model that writes, through its chat template."""
    prompts: PositiveInt = 100
    """Prompts to draw, evenly over their domains."""
    domains: list[str] | None = None
    """Draw from these domains. By default, or if the prompts have none of them, from all."""
    new_tokens: PositiveInt = 512
    """The most tokens to generate per text."""
    top_k: PositiveInt | None = None
    """Sample only among this many likeliest tokens."""
    top_p: float = Field(default=1, gt=0, le=1)
    """Sample only among the likeliest tokens that together have this probability."""

    @property
    def writers(self) -> dict[str, str]:
        """The models by role."""
        roles = {"base": self.base, "instruct": self.instruct}
        return {role: model for role, model in roles.items() if model}

    def model_names(self) -> list[str]:
        return list(self.writers.values())

    @field_validator("strengths", "temperatures", check_fields=False)
    @classmethod
    def _ascending(cls, values: list[float]) -> list[float]:
        if len(set(values)) < len(values):
            raise ValueError("a value is listed twice")
        return sorted(values)


class Coherence(Section):
    repetition: NonNegativeFloat = 0.2
    """How far the median share of repeated token trigrams may exceed the unsteered one."""
    surprisal: NonNegativeFloat = 1.0
    """How far the median loss under the unsteered model may exceed the unsteered one, in nats."""
    length: float = Field(default=0.5, ge=0, le=1)
    """The median length must be at least this share of the unsteered one."""


class Steering(GenerationStudy):
    strengths: list[PositiveFloat] = Field(default=[0.25, 0.5, 1, 5, 10, 15], min_length=1)
    """The values of λ."""
    temperature: PositiveFloat = 0.7
    """The sampling temperature."""
    per_sign: PositiveInt = 7
    """Steer at most this many of each sign: named features if there are any, else selected ones."""
    coherence: Coherence = Coherence()
    """When the texts of a λ count as coherent."""


class Temperature(GenerationStudy):
    temperatures: list[PositiveFloat] = Field(
        default=[0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0], min_length=2
    )
    """The sampling temperatures."""
    low: PositiveFloat = 0.8
    """Temperatures up to this one count as low, and the lowest two always do."""


class Studies(Section):
    filter: Study = Study()
    """Texts left after each step of the filter"""
    groups: Study = Study()
    """How the corpus's own groups differ"""
    genres: Study = Study()
    """Intrinsic dimension by domain and genre"""
    agreement: Study = Study()
    """Agreement between estimators and encoders"""
    entropy: Study = Study()
    """Entropy and intrinsic dimension"""
    compression: Study = Study()
    """gzip ratio and intrinsic dimension"""
    cohesion: Study = Study()
    """Lexical diversity and cohesion (TAACO indices)"""
    syntax: Study = Study()
    """Syntactic diversity and POS compression"""
    isotropy: Study = Study()
    """Isotropy and explained variance"""
    length: Study = Study()
    """Text length"""
    matched_length: Study = Study()
    """Genres at equal length"""
    neighbours: Study = Study()
    """Nearest neighbours by token type"""
    broken: Study = Study()
    """Broken generations"""
    reading_level: Study = Study()
    """Reading level"""
    model_size: ModelSize = ModelSize()
    """Model size"""
    transformations: Transformations = Transformations()
    """Homoglyphs and shuffled letters"""
    layers: Layers = Layers()
    """Intrinsic dimension by layer"""
    features: Features = Features()
    """Sparse autoencoder features"""
    linear_model: Study = Study()
    """A linear model of intrinsic dimension"""
    steering: Steering = Steering()
    """Steering along features"""
    temperature: Temperature = Temperature()
    """Sampling temperature"""
