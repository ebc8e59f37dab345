"""What `textdim measure` prints at the end."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

_MIN_PRECISE_POINTS, _MIN_UNBIASED_POINTS = 150, 100


def summary(
    parts: Iterable[pl.DataFrame], column: str, model: str, out: Path, notes: Sequence[str]
) -> str:
    reasons: Counter[str] = Counter()
    sums: Counter[str] = Counter()
    phd = pl.col("phd")
    point_counts = pl.col("n_points").filter(phd.is_not_null())
    for part in parts:
        reasons.update(part.filter(phd.is_null())["reason"])
        sums.update(
            part.select(
                rows=pl.len(),
                measured=phd.count(),
                phd=phd.sum(),
                squares=phd.pow(2).sum(),
                cut=pl.sum("truncated"),
                noisy=(point_counts < _MIN_PRECISE_POINTS).sum(),
                biased=(point_counts < _MIN_UNBIASED_POINTS).sum(),
            ).row(0, named=True)
        )
    count = sums["measured"]
    lines = [f"Measured {count:,} of {sums['rows']:,} texts (column {column}) with {model}."]
    if count > 1:
        mean = sums["phd"] / count
        deviation = (max(sums["squares"] - count * mean**2, 0) / (count - 1)) ** 0.5
        lines.append(f"PHD: mean {mean:.2f}, standard deviation {deviation:.2f}.")
    lines += [f"{number:,} without a value: {why}." for why, number in reasons.most_common(5)]
    if sums["biased"]:
        lines.append(
            f"{sums['biased']:,} with fewer than {_MIN_UNBIASED_POINTS} tokens: their PHD is "
            "biased upward and noisy. Do not compare it with that of longer texts."
        )
    if noisy_count := sums["noisy"] - sums["biased"]:
        lines.append(
            f"{noisy_count:,} with {_MIN_UNBIASED_POINTS} to {_MIN_PRECISE_POINTS - 1} tokens: "
            "their PHD is noisy (column phd_se)."
        )
    if sums["cut"]:
        lines.append(f"{sums['cut']:,} were not measured to their end (column truncated).")
    return "\n".join([*lines, *notes, f"Wrote {out}."])
