"""The intrinsic dimension of texts. Each name loads its dependencies on first use."""

from textdim.errors import TextdimError
lazy from textdim.geometry.clouds import Estimate
lazy from textdim.geometry.estimate import estimate, estimate_many
lazy from textdim.language import linguistics
lazy from textdim.scoring.measure import measure

__all__ = ["Estimate", "TextdimError", "estimate", "estimate_many", "linguistics", "measure"]
