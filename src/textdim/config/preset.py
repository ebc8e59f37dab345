"""Defaults that hold only for one primary model on one corpus."""

from collections.abc import Mapping
from typing import Any

from textdim.config.base import Name, Section


class Preset(Section):
    primary: Name
    """The default of `primary`. The preset holds only while this is the primary model."""
    corpus: str
    """The preset holds only while the corpus has this format."""
    filter_encoders: list[Name] = []
    """Those of these that are among `encoders` are the default of `filter.encoders`."""
    studies: dict[str, dict[str, Any]] | None = None
    """Defaults for `studies`. A key that is set there wins."""

    def beneath(self, studies: Mapping[str, Any]) -> dict[str, Any]:
        merged = dict(studies)
        for name, defaults in (self.studies or {}).items():
            own = studies.get(name, {})
            merged[name] = defaults | (dict(own) if isinstance(own, Mapping) else {"enabled": own})
        return merged
