"""PHD against text length, before the filter (Figures 13 and 14)."""

import polars as pl

from textdim.analysis import stats
from textdim.analysis.study import Findings, Run, require_rows
from textdim.analysis.tables import correlations, plotted_points, quoted, split, table, units_of

_BIN_TOKENS = 20
_FEWEST_PER_BIN = 8


def analyse(run: Run) -> Findings:
    human = require_rows(run.texts.filter("human"), "the corpus has no human text")
    threshold = run.filter["min_tokens"]
    spread, sides, ratios, growth, points = [], [], [], [], []
    for model in run.encoders:
        tokens, keys = pl.col(f"{model}.n_points"), {"model": model}
        texts = human.with_columns(
            phd=f"{model}.phd",
            tokens=tokens,
            log_tokens=tokens.log(),
            bin=tokens // _BIN_TOKENS * _BIN_TOKENS + _BIN_TOKENS // 2,
        ).drop_nulls("phd")
        spread += [
            keys | {"tokens": centre} | _spread(rows).row
            for centre, rows in split(texts, "bin")
            if len(rows) >= _FEWEST_PER_BIN
        ]
        short, long = (
            _spread(texts.filter((tokens < threshold) == side)) for side in (True, False)
        )
        sides += [keys | {"length": "short"} | short.row, keys | {"length": "long"} | long.row]
        ratios.append(keys | stats.ratio_of_spreads(short, long).row)
        growth += [keys | row for row in correlations({"human": texts}, "log_tokens", "phd")]
        shown = plotted_points(texts, ["tokens", "phd"], run.seed)
        points.append(shown.with_columns(model=pl.lit(model)))
    tables = {
        "short_and_long": table(sides),
        "spread_ratio": table(ratios),
        "correlations": table(growth),
        "spread": table(spread),
    }
    own = {name: rows.filter(model=run.primary) for name, rows in tables.items() if len(rows)}
    return Findings(
        f"Over all {human[f'{run.primary}.phd'].count():,} human texts with a PHD under "
        f"{run.labels[run.primary]}, its standard deviation is "
        f"{quoted(own['short_and_long'], length='short')} below {threshold} tokens and "
        f"{quoted(own['short_and_long'], length='long')} from there on. It correlates "
        f"{quoted(own['correlations'])} with log length.",
        tables,
        {"points": pl.concat(points)},
    )


def _spread(texts: pl.DataFrame) -> stats.Stat:
    return stats.standard_deviation(texts["phd"], units_of(texts))
