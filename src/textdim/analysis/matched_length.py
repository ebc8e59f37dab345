"""The genre result again, on the same number of tokens of every text."""

from textdim.analysis.genres import genre_tables, group_summary
from textdim.analysis.study import Findings, Run


def analyse(run: Run) -> Findings:
    run.require(f"{run.primary}.phd_matched", "scores.matched_points")
    texts = run.kept_human
    tables = genre_tables(run, texts, "phd_matched")
    return Findings(
        f"PHD of the first {run.matched_points} tokens of the "
        f"{texts[f'{run.primary}.phd_matched'].count():,} kept human texts that have as many. "
        f"{group_summary(run, tables)}",
        tables,
    )
