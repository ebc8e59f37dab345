"""The whole config."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import PurePath
from typing import Any, get_args

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from textdim.config.base import Name, Section
from textdim.config.data import Corpus, Data
from textdim.config.preset import Preset
from textdim.config.saes import Sae
from textdim.config.studies import Studies
from textdim.conventions import DEFAULT_CONVENTION, Convention, get_overrides, select_fields
from textdim.geometry.settings import EstimatorSettings
from textdim.models.settings import ModelSettings
from textdim.scoring.settings import ScoreSettings


@dataclass(frozen=True)
class Model(ModelSettings):
    label: str | None = None
    """The name shown in figures. By default, the last part of `id`."""
    dump: bool = False
    """Keep the token embeddings, so that new estimator settings rerun no model."""

    def settings(self) -> dict[str, Any]:
        return {field.name: asdict(self)[field.name] for field in fields(ModelSettings)}

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: Any) -> Any:
        """Pydantic reads no docstrings of a dataclass's inherited fields."""
        schema = handler(core)
        inherited = TypeAdapter(ModelSettings).json_schema()["properties"]
        handler.resolve_ref_schema(schema)["properties"] |= inherited
        return schema


class Scores(Section):
    spectrum: bool = True
    """Compute the isotropy measures of each corpus text."""
    literal: bool = False
    """Also store the estimates as the paper's code makes them, with 3 reruns, as `*_literal`."""
    matched_points: PositiveInt | None = 150
    """Also measure each text on this many first tokens."""
    linguistics: bool = True
    """Compute the linguistic metrics, on the part of each text that the primary model reads."""
    unwrap_lines: bool = True
    """Join hard-wrapped lines before the linguistic metrics. Otherwise each line is a paragraph."""
    outlier_norm_ratio: float | None = Field(default=ScoreSettings.outlier_norm_ratio, ge=1)
    """Inner layers drop tokens whose norm exceeds this multiple of the median. `null` keeps all."""
    max_unknown_fraction: NonNegativeFloat | None = ScoreSettings.max_unknown_fraction
    """A text with a larger fraction of unknown tokens has no values. `null` sets no limit."""


class Filter(Section):
    min_tokens: NonNegativeInt = 150
    """Keep texts with at least this many tokens of the primary model."""
    phd_range: tuple[float, float] = (2, 18)
    """Keep COLING texts whose PHD lies in this range. Other corpora are only flagged."""
    encoders: list[Name] | None = None
    """The encoders under which PHD must lie in the range. Unset, the preset's or the primary."""

    @field_validator("phd_range")
    @classmethod
    def _ascending(cls, bounds: tuple[float, float]) -> tuple[float, float]:
        if bounds[0] >= bounds[1]:
            raise ValueError("the lower bound must come first")
        return bounds


class Compute(Section):
    shards: PositiveInt = 8
    """Jobs per model on the corpus. Smaller text sets use fewer."""
    threads: PositiveInt | None = None
    """Cores per model job. By default a machine's cores, divided among its GPUs; 8 on a cluster."""
    batch_tokens: PositiveInt | None = None
    """Tokens per batch. By default 1,024 on a CPU and 16,384 on a GPU."""
    batch_rows: PositiveInt = 64
    """Texts generated at once."""
    downloads: str = "resources"
    """The folder for downloaded data sets, which runs share."""
    model_cache: str | None = None
    """The folder for downloaded models, which runs share. By default Hugging Face's own."""
    cluster_gpu_gb: NonNegativeFloat = 40
    """The memory of one of a cluster's GPUs, which decides how many a job asks for. 0 asks for
    none. Local GPUs are found by themselves."""
    cluster_gpus_per_node: PositiveInt | None = None
    """The most GPUs that a cluster job can get. If set, each model is checked to fit in them."""


class Config(Section):
    run: Name
    """Results go to `results/<run>/`."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seeds every sample, subsample, transformation and generation."""
    convention: Convention = DEFAULT_CONVENTION
    """The published method whose defaults apply; see method.md. A key that you set wins. On the
    COLING corpus, the default is `paper`, and `estimators.reruns` defaults to 30 under each."""
    models: dict[Name, Model]
    """Model definitions by name. A model runs only if another setting names it."""
    saes: dict[Name, Sae] = {}
    """SAE definitions by name. Only the primary model's run, unless a setting names others."""
    encoders: list[Name] = Field(min_length=1)
    """The models that measure the corpus."""
    primary: str = ""
    """The encoder that counts tokens for the filter, and that one-model studies use. Unset, the
    preset's if it is among `encoders`, else the first."""
    data: Data = Data()
    """Data sets and their labels."""
    estimators: EstimatorSettings = EstimatorSettings()
    """Settings of PHD, MLE, TLE and TwoNN."""
    scores: Scores = Scores()
    """Further values per text."""
    filter: Filter = Filter()
    """Which texts the studies use. Rows are flagged, not deleted."""
    preset: Preset | None = None
    """Defaults that lapse when the primary model or the corpus is swapped."""
    studies: Studies = Field(default={}, validate_default=True)
    """Each study is also a Snakemake target."""
    compute: Compute = Compute()
    """How the work is split. These settings change no result beyond rounding."""

    @model_validator(mode="before")
    @classmethod
    def _with_a_primary(cls, raw: Any) -> Any:
        encoders, preset = raw.get("encoders"), raw.get("preset")
        if raw.get("primary") or not (encoders and isinstance(encoders, list)):
            return raw
        wanted = preset.get("primary") if isinstance(preset, Mapping) else None
        return {**raw, "primary": wanted if wanted in encoders else encoders[0]}

    @model_validator(mode="before")
    @classmethod
    def _apply_convention(cls, raw: Any) -> Any:
        """Fill in the convention's defaults. Malformed sections are left for validation."""
        corpus = _as_mapping(_as_mapping(raw.get("data")).get("corpus"))
        is_coling = corpus.get("format", Corpus().format) == "coling"
        convention = raw.get("convention") or ("paper" if is_coling else DEFAULT_CONVENTION)
        if convention not in get_args(Convention):
            return raw
        defaults = get_overrides(convention)
        if is_coling:
            defaults.pop("reruns", None)

        def fill_defaults(section: Any, section_defaults: dict[str, Any]) -> Any:
            return section_defaults | dict(section) if isinstance(section, Mapping) else section

        score_defaults = {key: defaults[key] for key in defaults.keys() & Scores.model_fields}
        resolved = {
            "convention": convention,
            "scores": fill_defaults(raw.get("scores", {}), score_defaults),
            "estimators": fill_defaults(
                raw.get("estimators", {}), select_fields(EstimatorSettings, defaults)
            ),
        }
        if models := _as_mapping(raw.get("models")):
            model_defaults = select_fields(ModelSettings, defaults)
            resolved["models"] = {
                name: fill_defaults(model, model_defaults) for name, model in models.items()
            }
        return {**raw, **resolved}

    @field_validator("preset")
    @classmethod
    def _only_if_it_holds(cls, preset: Preset | None, info: ValidationInfo) -> Preset | None:
        run = info.data.get("primary"), info.data.get("data", Data()).corpus.format
        return preset if preset and (preset.primary, preset.corpus) == run else None

    @field_validator("studies", mode="before")
    @classmethod
    def _over_the_preset(cls, studies: Any, info: ValidationInfo) -> Any:
        preset = info.data.get("preset")
        return preset.beneath(studies) if preset and isinstance(studies, Mapping) else studies

    @property
    def filter_encoders(self) -> list[str]:
        if self.filter.encoders is not None:
            return self.filter.encoders
        preset = self.preset.filter_encoders if self.preset else []
        return [name for name in preset if name in self.encoders] or [self.primary]

    @property
    def used_saes(self) -> dict[str, Sae]:
        features = self.studies.features
        if not features.enabled:
            return {}
        if features.saes is None:
            return {name: sae for name, sae in self.saes.items() if sae.model == self.primary}
        return {name: self.saes[name] for name in features.saes}

    def label(self, name: str) -> str:
        """A model's name in figures. Entries that share an id are told apart by their names."""
        model = self.models[name]
        short = PurePath(model.id).name
        twins = sum(PurePath(other.id).name == short for other in self.models.values())
        return model.label or (short if twins == 1 else f"{short} ({name})")


def _as_mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
