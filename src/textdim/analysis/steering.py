"""Does steering along a feature move PHD? (The paper's 5.4, and Tables 2 and 11.)"""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from textdim.analysis import stats
from textdim.analysis.feature_values import NO_SAE, fit_table
from textdim.analysis.generated import (
    generated_texts,
    measured_on,
    phd_measures,
    require_writer,
    too_short,
)
from textdim.analysis.study import Findings, Run, SkippedError, require_rows
from textdim.analysis.tables import Row, quoted, split, table

_PROMPT = ["role", "prompt_id"]
_FEATURE = ["model", "role", "feature", "sign"]
_SETTING = [*_FEATURE, "strength"]
_EXAMPLES_PER_FEATURE = 2


def analyse(run: Run) -> Findings:
    require_writer(run, "steering")
    if "steering" not in run.files:
        raise SkippedError(NO_SAE)
    texts, measures = generated_texts(run, "steering"), phd_measures(run)
    require_rows(texts.filter(condition="feature"), "there is no feature to steer")
    judged = coherence(texts, run.settings["coherence"])
    chosen = judged.group_by(_FEATURE, maintain_order=True).agg(
        pl.col("strength").filter("coherent").max()
    )
    pairs = _pairs(texts, measures).join(
        chosen.with_columns(chosen=True), _SETTING, "left", maintain_order="left"
    )
    pairs = pairs.with_columns(pl.col("chosen").fill_null(False)).sort(*_SETTING, "prompt_id")
    pooled = table(_pooled(pairs, measures))
    keys = [*_SETTING, "condition"]
    tables = {
        "pooled": pooled,
        "changes": table(_changes(pairs, measures)),
        "chosen": chosen,
        "coherence": judged,
        "too_short": table(
            dict(zip(keys, key, strict=True)) | too_short(rows)
            for key, rows in texts.sort(keys).group_by(keys, maintain_order=True)
        ),
        "fit": pl.concat(fit_table(run.files[n]) for n in run.files if n.startswith("fit_")),
    }
    return Findings(
        _caption(run, texts, chosen, pooled), tables, {"examples": _examples(pairs, measures[0])}
    )


def coherence(texts: pl.DataFrame, limits: Mapping[str, float]) -> pl.DataFrame:
    """Each feature and λ's medians against the unsteered ones. No ID takes part."""
    signs = pl.median("repetition", "surprisal", "new_tokens")
    plain = texts.filter(condition="unsteered").group_by("role").agg(signs)
    steered = texts.filter(condition="feature").group_by(_SETTING).agg(signs)
    coherent = (
        (pl.col("repetition") <= pl.col("repetition_unsteered") + limits["repetition"])
        & (pl.col("surprisal") <= pl.col("surprisal_unsteered") + limits["surprisal"])
        & (pl.col("new_tokens") >= pl.col("new_tokens_unsteered") * limits["length"])
    )
    both = steered.join(plain, "role", suffix="_unsteered").sort(_SETTING)
    return both.with_columns(coherent=coherent.fill_null(False))


def _pairs(texts: pl.DataFrame, measures: list[str]) -> pl.DataFrame:
    """Each steered text beside its unsteered twin and its control."""
    pairs = texts.filter(condition="feature")
    for condition, keys in (("unsteered", _PROMPT), ("control", [*_SETTING, "prompt_id"])):
        other = texts.filter(condition=condition).select(*keys, "text", *measures)
        pairs = pairs.join(other, keys, suffix=f"_{condition}", validate="m:1")
    return pairs


def _contrasts(measure: str) -> dict[str, pl.Expr]:
    steered, plain, control = (pl.col(measure + end) for end in ("", "_unsteered", "_control"))
    return {
        "feature": steered - plain,
        "control": control - plain,
        "feature less control": steered - control,
    }


def _changes(pairs: pl.DataFrame, measures: list[str]) -> Iterator[Row]:
    keys = [*_SETTING, "chosen"]
    for key, rows in pairs.group_by(keys, maintain_order=True):
        for measure in measures:
            for contrast, change in _contrasts(measure).items():
                yield (
                    dict(zip(keys, key, strict=True))
                    | {"measure": measure, "contrast": contrast}
                    | stats.mean(rows.select(change).to_series()).row
                )


def _pooled(pairs: pl.DataFrame, measures: list[str]) -> Iterator[Row]:
    """Changes times their feature's sign, at the chosen λ. Prompts are the resampling unit."""
    for role, own in [("all", pairs), *split(pairs, "role")]:
        rows = own.filter("chosen")
        keys = {"model": "all" if role == "all" else own["model"][0], "role": role}
        for measure in measures:
            for contrast, change in reversed(_contrasts(measure).items()):
                adjusted = rows.select(change * pl.col("sign")).to_series()
                mean = stats.mean(adjusted, rows["prompt_id"].rank("dense"))
                yield keys | {"measure": measure, "contrast": contrast} | mean.row


def _examples(pairs: pl.DataFrame, measure: str) -> pl.DataFrame:
    """At the chosen λ, or else the smallest. Measurable pairs go first, whichever way they move."""
    none_chosen = ~pl.col("chosen").any().over(_FEATURE)
    shown = pairs.filter(
        pl.col("chosen") | none_chosen & (pl.col("strength") == pl.min("strength"))
    )
    shown = shown.sort(*_FEATURE, _contrasts(measure)["feature"].is_null(), "prompt_id")
    return shown.filter(pl.int_range(pl.len()).over(_FEATURE) < _EXAMPLES_PER_FEATURE).select(
        *_SETTING,
        "prompt",
        unsteered="text_unsteered",
        steered="text",
        phd_unsteered=f"{measure}_unsteered",
        phd_steered=measure,
        coherent="chosen",
    )


def _caption(run: Run, texts: pl.DataFrame, chosen: pl.DataFrame, pooled: pl.DataFrame) -> str:
    models = " and ".join(run.labels[model] for model in texts["model"].unique().sort())
    keys: dict[str, Any] = {"role": "all", "measure": phd_measures(run)[0]}
    caption = (
        f"{models} wrote {len(texts):,} texts for {texts['prompt_id'].n_unique():,} prompts; "
        f"{int(texts['too_short'].sum()):,} are too short to measure. A coherent λ exists in "
        f"{chosen['strength'].count()} of {len(chosen)} cases of feature and model."
    )
    if not pooled.filter(**keys)["n"].sum():
        return caption
    return (
        f"{caption} At the largest, {measured_on(run)} moves by "
        f"{quoted(pooled, contrast='feature', **keys)} in "
        "the direction of the feature's correlation, and by "
        f"{quoted(pooled, contrast='feature less control', **keys)} beyond random directions."
    )
