"""Which values are computed from each cloud."""

from dataclasses import dataclass, field, replace

from textdim.conventions import DEFAULT_CONVENTION, get_overrides, select_fields
from textdim.geometry.settings import EstimatorSettings, check_seed
from textdim.validation import check_integer, check_number


@dataclass(frozen=True)
class ScoreSettings:
    estimators: EstimatorSettings = field(default_factory=EstimatorSettings)
    seed: int = 0
    spectrum: bool = False
    literal: bool = False
    """Also the estimates under `literal_estimators`."""
    matched_points: int | None = None
    """Also the estimates of this many first points."""
    token_neighbours: bool = False
    """Also nearest-neighbour distances by token type."""
    outlier_norm_ratio: float | None = 10
    """Inner layers drop tokens whose norm exceeds this multiple of the cloud's median norm."""
    max_unknown_fraction: float | None = 0.2
    """A text with a larger fraction of unknown tokens has no values."""
    convention: str = DEFAULT_CONVENTION
    """The convention that gave the settings their defaults. It is only recorded."""

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if self.matched_points is not None:
            check_integer("matched_points", self.matched_points, 1)
        if self.outlier_norm_ratio is not None:
            check_number("outlier_norm_ratio", self.outlier_norm_ratio, 1)
        if self.max_unknown_fraction is not None:
            check_number("max_unknown_fraction", self.max_unknown_fraction, 0)

    @property
    def literal_estimators(self) -> EstimatorSettings:
        """The estimators as the paper's code runs them, with its 3 reruns."""
        return replace(self.estimators, **select_fields(EstimatorSettings, get_overrides("paper")))
