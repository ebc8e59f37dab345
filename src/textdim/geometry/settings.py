"""What the estimators can be told. Free of heavy imports, since the config embeds it."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

from textdim.errors import SettingError
from textdim.validation import check_choice, check_integer, check_number

ESTIMATOR_NAMES = {"phd": "PHD", "mle": "MLE", "tle": "TLE", "twonn": "TwoNN"}
Pooling = Literal["harmonic", "arithmetic"]
EV_RANKS = (1, 2, 3, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 100, 120, 150, 200, 300)


def check_seed(seed: int) -> None:
    if not hasattr(seed, "__index__") or not 0 <= seed < 2**63:
        raise SettingError(f"seed must be a whole number from 0 to 2**63 - 1: {seed!r}")


@dataclass(frozen=True)
class EstimatorSettings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {
        "extra": "forbid",
        "use_attribute_docstrings": True,
    }

    reruns: int = 30
    """PHD's passes over the subsample sizes."""
    min_size: int = 40
    """PHD's smallest subsample."""
    size_steps: int = 7
    """Subsample sizes grow by (points − min_size) // size_steps, and by at least 1."""
    drop_largest_size: bool = True
    """Leave out the subsample size that lies within one step of the whole cloud."""
    draws: int = 9
    """Subsamples per size and rerun, of which the median tree length counts."""
    large_draws: int = 3
    """The same, for sizes of half the cloud or more."""
    neighbours: int = 20
    """Neighbours per point for MLE and TLE."""
    discard: float = 0.1
    """Share of the largest distance ratios that TwoNN leaves out."""
    merge: float | None = 0.01
    """MLE, TLE and TwoNN merge points closer than this fraction of the median distance. 0 merges
    only exact duplicates, and `null` keeps every point."""
    mle_pooling: Pooling = "harmonic"
    """The mean that pools MLE's pointwise estimates."""
    twonn_first_rank: int = 1
    """The rank, 0 or 1, of the smallest ratio in TwoNN's empirical distribution function."""
    max_relative_error: float | None = 0.25
    """A PHD is null if its standard error exceeds this fraction of it. `null` sets no limit."""

    def __post_init__(self) -> None:
        minimums = {
            "reruns": 1,
            "min_size": 2,
            "size_steps": 3,
            "draws": 1,
            "large_draws": 1,
            "neighbours": 2,
        }
        for name, minimum in minimums.items():
            check_integer(name, getattr(self, name), minimum)
        check_number("discard", self.discard, 0, 1)
        if self.discard == 0:
            raise SettingError("discard must be greater than 0, got 0")
        if self.merge is not None:
            check_number("merge", self.merge, 0, 1)
        if self.max_relative_error is not None:
            check_number("max_relative_error", self.max_relative_error, 0)
        check_choice("drop_largest_size", self.drop_largest_size, (True, False))
        check_choice("mle_pooling", self.mle_pooling, get_args(Pooling))
        check_choice("twonn_first_rank", self.twonn_first_rank, (0, 1))

    @property
    def min_points(self) -> int:
        """The smallest cloud that has a PHD."""
        return self.min_size + (self.size_steps if self.drop_largest_size else 2)
