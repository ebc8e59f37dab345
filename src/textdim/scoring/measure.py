"""The public function on texts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from typing import Any

import polars as pl
import torch
import transformers
from huggingface_hub.utils.tqdm import disable_progress_bars
from tqdm import tqdm

from textdim.conventions import DEFAULT_CONVENTION, Convention, get_overrides, select_fields
from textdim.errors import SettingError, TextdimError
from textdim.geometry.settings import EstimatorSettings
from textdim.models.embedded import Embedded
from textdim.models.embedding import embed, layers_to_measure
from textdim.models.loading import LoadedModel, load_model
from textdim.models.settings import Dtype, ModelSettings
from textdim.models.wrapping import wrap_loaded_model
from textdim.reading.cells import canonical
from textdim.scoring.reduction import reduce
from textdim.scoring.settings import ScoreSettings
from textdim.strings import as_texts
from textdim.validation import check_keywords

SETTING_NAMES = (
    "convention",
    *(field.name for field in fields(ModelSettings) if field.name != "id"),
    "outlier_norm_ratio",
    "max_unknown_fraction",
    *(field.name for field in fields(EstimatorSettings)),
)


def measure(
    texts: Iterable[str | None],
    model: str | os.PathLike[str] | torch.nn.Module = "FacebookAI/roberta-base",
    dtype: Dtype = "auto",
    *,
    tokenizer: Any = None,
    convention: Convention = DEFAULT_CONVENTION,
    seed: int = 0,
    spectrum: bool = False,
    matched_points: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> pl.DataFrame:
    """The intrinsic dimension and entropy of each text, a row per text in order.

    `model` is a Hugging Face id, a local folder, or a loaded model with its `tokenizer`, which runs
    on its own device in its own dtype. `spectrum` adds the isotropy measures, and `matched_points`
    the estimates of that many first tokens. `settings` are fields of `ModelSettings` or
    `EstimatorSettings`, such as `layer=6` or `reruns=3`, or `outlier_norm_ratio` or
    `max_unknown_fraction`. They override the defaults that `convention` names.
    """
    texts = list(as_texts(texts))
    is_named = isinstance(model, str | os.PathLike)
    name = os.fspath(model) if isinstance(model, str | os.PathLike) else type(model).__name__
    if is_named and tokenizer is not None:
        raise TextdimError(f"`tokenizer` goes with a loaded model. {name} brings its own.")
    for_model, scoring = split_settings(
        name, seed, spectrum, matched_points, {"dtype": dtype, "convention": convention, **settings}
    )
    with ExitStack() as stack:
        if is_named:
            with loading_bars(shown=progress):
                loaded = load_model(for_model)
        else:
            loaded = stack.enter_context(wrap_loaded_model(model, tokenizer, for_model))
        bar = stack.enter_context(tqdm(total=len(texts), unit="text", disable=not progress))
        return measure_with(loaded, texts, scoring, bar.update)


def split_settings(
    model: str, seed: int, spectrum: bool, matched_points: int | None, settings: Mapping[str, Any]
) -> tuple[ModelSettings, ScoreSettings]:
    check_keywords("measure", settings, SETTING_NAMES)
    resolved = get_overrides(settings.get("convention", DEFAULT_CONVENTION)) | dict(settings)
    model_settings = ModelSettings(model, **select_fields(ModelSettings, resolved))
    score_settings = ScoreSettings(
        EstimatorSettings(**select_fields(EstimatorSettings, resolved)),
        seed,
        spectrum,
        matched_points=matched_points,
        **select_fields(ScoreSettings, resolved),
    )
    if matched_points and matched_points > model_settings.max_tokens:
        raise SettingError(
            f"matched_points ({matched_points}) must not exceed max_tokens "
            f"({model_settings.max_tokens})"
        )
    return model_settings, score_settings


def measure_with(
    model: LoadedModel,
    texts: Sequence[str | None],
    scoring: ScoreSettings,
    advance: Callable[[int], object],
) -> pl.DataFrame:
    """`advance` is told of each text."""

    def counted() -> Iterator[Embedded]:
        inputs, layers = list(map(canonical, texts)), layers_to_measure(model)
        for embedded in embed(model, inputs, layers, matched_points=scoring.matched_points):
            yield embedded
            advance(int(embedded.window == 0))

    return reduce(counted(), scoring).drop("row")


@contextmanager
def loading_bars(*, shown: bool) -> Iterator[None]:
    with ExitStack() as stack:
        if not shown:
            stack.enter_context(disable_progress_bars())
            previous = transformers.logging.set_tqdm_hook(
                lambda make, arguments, options: make(*arguments, **options | {"disable": True})
            )
            stack.callback(transformers.logging.set_tqdm_hook, previous)
        yield
