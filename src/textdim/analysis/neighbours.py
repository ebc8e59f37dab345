"""Distance to the nearest point, by whether it is the same token (Figure 22)."""

from itertools import product

from textdim.analysis import stats
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import distribution, populations, quoted, table, units_of

KINDS = {"same token": "nn_same_token", "other token": "nn_other_token"}


def analyse(run: Run) -> Findings:
    distances, gaps, shares = [], [], []
    for model, (name, texts) in product(run.encoders, populations(run.kept).items()):
        keys, units = {"model": model, "texts": name}, units_of(texts)
        same, other = (texts[f"{model}.{column}"] for column in KINDS.values())
        for kind, values in zip(KINDS, (same, other), strict=True):
            distances.append(keys | {"neighbour": kind} | distribution(values, units))
        gaps.append(keys | stats.mean(same - other, units).row)
        shares.append(keys | stats.mean(texts[f"{model}.nn_same_share"], units).row)
    tables = {"distances": table(distances), "differences": table(gaps), "shares": table(shares)}
    own = tables["distances"].filter(model=run.primary)
    return Findings(
        f"Each of the {len(run.kept):,} kept texts gives one mean per kind of neighbour. Under "
        f"{run.labels[run.primary]}, the nearest point lies {quoted(own, neighbour='same token')} "
        f"away where it is the same token, and {quoted(own, neighbour='other token')} otherwise.",
        tables,
    )
