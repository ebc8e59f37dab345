"""A claim as `claims.yaml` states it. That file's header explains each field."""

from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, model_validator

from textdim.claims.rules import ABSOLUTE, Rule, Target
from textdim.config.base import Section

CLAIMS_FILE = Path(__file__).with_name("claims.yaml")


class Claim(Section):
    id: str
    where: str
    says: str
    statistic: str
    study: str
    table: str
    rows: dict[str, Any] = Field(default_factory=dict)
    pick: Literal["all", "last", "same model"] = "all"
    column: str | None = None
    paper: Target | dict[str, Target] = None
    by: str | None = None
    paper_column: str | None = None
    rule: Rule
    elsewhere: Rule | Literal["untested"] | None = None
    uses: tuple[str, ...] = ()
    differs_by_model: bool = False
    needs: str = "value for this statistic"

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        relative = {self.rule, self.elsewhere} & {"sign", *ABSOLUTE}
        if relative and self.paper is None and not self.paper_column:
            raise ValueError(f"the rule of {self.id} needs a value under `paper`")
        if isinstance(self.paper, dict) and not self.by:
            raise ValueError(f"{self.id} has several values under `paper`, so it needs `by`")
        return self

    @property
    def replication_rule(self) -> Rule | None:
        """What is left of the rule for other models or data: direction and order."""
        if self.elsewhere:
            return None if self.elsewhere == "untested" else self.elsewhere
        if self.rule == "correlation":
            return "sign"
        return None if self.rule in ABSOLUTE else self.rule

    def target(self, row: dict[str, Any]) -> Target:
        if self.paper_column:
            return float(row[self.paper_column])
        return self.paper[row[self.by or ""]] if isinstance(self.paper, dict) else self.paper


def read_claims() -> list[Claim]:
    return [Claim(**entry) for entry in yaml.safe_load(CLAIMS_FILE.read_text(encoding="utf-8"))]
