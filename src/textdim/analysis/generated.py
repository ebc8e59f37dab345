"""What the studies of generated texts share."""

import polars as pl

from textdim.analysis import stats
from textdim.analysis.study import Run, SkippedError, require_rows
from textdim.analysis.tables import Row


def require_writer(run: Run, study: str) -> None:
    if not (run.settings["base"] or run.settings["instruct"]):
        raise SkippedError(f"it needs a model in `studies.{study}.base` or `.instruct`")


def phd_measures(run: Run) -> list[str]:
    """The one that conditions are compared on comes first: they also change a text's length."""
    return ["phd_matched", "phd"] if run.matched_points else ["phd"]


def generated_texts(run: Run, study: str) -> pl.DataFrame:
    """With the writing model as `model`, and `too_short` where the main measure is missing."""
    texts = require_rows(run.text_set(study), "`data.prompts` has no prompt of the kind it needs")
    return texts.with_columns(
        model="generator", too_short=pl.col(phd_measures(run)[0]).is_null().cast(pl.Float64)
    )


def too_short(texts: pl.DataFrame) -> Row:
    return {"too_short": int(texts["too_short"].sum())} | stats.share(texts["too_short"]).row


def measured_on(run: Run) -> str:
    length = f" of the first {run.matched_points} tokens" if run.matched_points else ""
    return f"PHD{length} under {run.labels[run.primary]}"
