"""The paper's filter. Rows are flagged, not deleted."""

from collections.abc import Sequence

import polars as pl

from textdim.errors import TextdimError


def in_range(column: str, phd_range: Sequence[float]) -> pl.Expr:
    """A null PHD is our reading of the paper's "unstable", and lies in no range."""
    return pl.col(column).is_between(phd_range[0], phd_range[1]).fill_null(False)


def with_flags(
    texts: pl.DataFrame,
    primary: str,
    min_tokens: int,
    phd_range: Sequence[float],
    encoders: Sequence[str],
    range_excludes: bool,
) -> pl.DataFrame:
    flagged = texts.with_columns(
        long_enough=(pl.col(f"{primary}.n_tokens") >= min_tokens).fill_null(False),
        in_range=pl.all_horizontal(True, *(in_range(f"{e}.phd", phd_range) for e in encoders)),
    ).with_columns(kept=pl.col("long_enough") & (pl.col("in_range") | (not range_excludes)))
    if flagged["kept"].any():
        return flagged
    if long_enough := flagged["long_enough"].sum():
        cause = f"none of the {long_enough:,} long ones has a PHD in `filter.phd_range`"
    else:
        longest = texts.select(pl.max(f"{primary}.n_tokens")).item()
        cause = f"the longest has {longest} tokens, and `filter.min_tokens` is {min_tokens}"
    raise TextdimError(f"The filter keeps none of the {len(texts):,} texts: {cause}.")
