"""What the SAE passes stored, as studies read it."""

import polars as pl

from textdim.analysis.study import Run, SkippedError, require_rows

NO_SAE = (
    "it needs an SAE. Define one for the primary model under `saes`, such as "
    "`mine: {model: NAME, block: 8, train: {}}`, and leave `studies.features` on"
)


def feature_values(run: Run) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The features, and the kept human texts with columns such as `mean <feature>`."""
    if "selection" not in run.files:
        raise SkippedError(NO_SAE)
    texts = run.kept_human
    features = pl.read_parquet(run.files["selection"])
    values = pl.read_parquet(run.files["activations"])
    require_rows(values, "there are too few kept human texts to select features on")
    wide = values.pivot("feature", index=["id", "held_out"], values=["sum", "mean"], separator=" ")
    texts = texts.drop("held_out", strict=False).join(wide, "id", maintain_order="left")
    require_rows(texts.filter("held_out"), "no kept human text is held out")
    return features, texts


def fit_table(path: str) -> pl.DataFrame:
    """Each SAE's source, explained variance and L0."""
    return pl.read_parquet(path).drop("scales", "neuronpedia", "centred")
