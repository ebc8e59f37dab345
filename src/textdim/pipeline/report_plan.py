"""The recipe of the report."""

from pathlib import Path
from typing import Any

from textdim.pipeline.plan import Plan
from textdim.pipeline.recipes import Recipe
from textdim.pipeline.run_record import run_record

_PACKAGE = Path(__file__).parents[1]


class ReportPlan:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def recipe(self, _: Any) -> Recipe:
        data = [_PACKAGE / "claims/claims.yaml", *(_PACKAGE / "report/templates").iterdir()]
        return self.plan.recipes.make("report", loads=data, run=run_record(self.plan.config))
