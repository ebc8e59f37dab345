"""Look each claim's statistic up in a run's tables, and give the verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from textdim.claims import rules
from textdim.claims.claim import Claim
from textdim.claims.relation import (
    NO_EVIDENCE,
    PAPER_ENCODERS,
    PAPER_ESTIMATORS,
    REPRODUCTION,
    Setup,
)
from textdim.errors import TextdimError

Row = dict[str, Any]
SCHEMA = {
    **dict.fromkeys(["id", "study", "where", "claim", "statistic", "paper", "rule"], pl.String),
    **dict.fromkeys(["value", "low", "high"], pl.Float64),
    "n": pl.Int64,
    **dict.fromkeys(["verdict", "reason", "evidence", "method", "convention"], pl.String),
    **dict.fromkeys(["value_default_method", "value_within_domain", "value_human"], pl.Float64),
}
_BESIDE = {"value_within_domain": ("scope", "within domain"), "value_human": ("texts", "human")}


class UntestedError(Exception):
    """The message says why."""


def judge(
    claims: Sequence[Claim], setup: Setup, tables: Path, missing: Mapping[str, str]
) -> pl.DataFrame:
    """`missing` says, for each study without results, why it has none."""
    rows = []
    for claim in claims:
        row: Row = {
            **claim.model_dump(include={"id", "study", "where", "statistic"}),
            "claim": claim.says,
            "paper": None if isinstance(claim.paper, dict) else _target_in_words(claim.paper),
            "evidence": setup.kind_for(claim),
            "convention": setup.convention,
            "verdict": rules.NOT_TESTED,
        }
        try:
            if claim.study in missing:
                raise UntestedError(missing[claim.study])
            if excluded := setup.list_excluded_models(claim):
                raise UntestedError(
                    f"It needs {' and '.join(excluded)}, which did not fit in memory."
                )
            row |= _judged(claim, setup, tables / claim.study)
        except UntestedError as reason:
            row["reason"] = str(reason)
        except KeyError as name:
            raise TextdimError(
                f"The claim {claim.id} needs {name}, which the table `{claim.table}` lacks."
            ) from name
        rows.append(row)
    return pl.DataFrame(rows, schema=SCHEMA)


def verdict_counts(claims: pl.DataFrame) -> dict[str, int]:
    return {verdict: len(claims.filter(verdict=verdict)) for verdict in rules.VERDICTS}


def _judged(claim: Claim, setup: Setup, folder: Path) -> Row:
    if isinstance(claim.paper, dict):
        named = {_resolved(key, claim, setup): value for key, value in claim.paper.items()}
        claim = claim.model_copy(update={"paper": named})
    kind = setup.kind_for(claim)
    rule = claim.rule if kind == REPRODUCTION else claim.replication_rule
    ours, literal = (place / f"{claim.table}.parquet" for place in (folder, folder / "literal"))
    is_literal = kind == REPRODUCTION and claim.rule in rules.ABSOLUTE and literal.exists()
    table = _read(literal if is_literal else ours, claim)
    rows = _selected(table, claim, setup)

    def wanted(row: Row) -> rules.Region:
        return rules.region(rule or claim.rule, claim.target(row))

    def verdict(row: Row) -> str:
        return rules.verdict(row["low"], row["high"], wanted(row))

    def margin(row: Row) -> tuple[bool, bool, float]:
        if row["value"] is None:
            return True, True, 0
        room = min(row["value"] - wanted(row)[0], wanted(row)[1] - row["value"])
        return verdict(row) != rules.NOT_REPRODUCED, verdict(row) == rules.REPRODUCED, room

    weakest = min(rows, key=margin)
    names = table.columns[: table.columns.index("value")]
    keys = {name: weakest[name] for name in names}
    found = {name: weakest[name] for name in ("value", "low", "high", "n")} | {
        # A sign rule asks only for the target's direction, which the rule's own words give.
        "paper": None if claim.rule == "sign" else _target_in_words(claim.target(weakest)),
        "method": "literal" if is_literal else "default",
        "value_default_method": _value(_read(ours, claim), keys) if is_literal else None,
        **{
            column: _value(table, keys | {key: other})
            for column, (key, other) in _BESIDE.items()
            if keys.get(key, other) != other
        },
    }
    labels = [name for name in names if isinstance(keys[name], str)]
    varying = [
        f"{name.replace('_', ' ')} {keys[name]}"
        for name in labels
        if len({row[name] for row in rows}) > 1
    ]
    shown = f" Shown is the weakest: {', '.join(varying)}." if varying else ""
    if kind == NO_EVIDENCE:
        return found | {"reason": f"The sample is model-written.{shown}"}
    if rule is None:
        return found | {"reason": f"This value holds only for the paper's models and data.{shown}"}
    verdicts = [verdict(row) for row in rows]
    if claim.by and isinstance(claim.paper, dict):
        verdicts += [rules.INCONCLUSIVE] * len(claim.paper.keys() - {row[claim.by] for row in rows})
    tally = ", ".join(f"{count} {name}" for name, count in Counter(verdicts).most_common())
    return found | {
        "rule": f"{rule}: {rules.in_words(wanted(weakest))}",
        "verdict": rules.overall(verdicts),
        "reason": f"Of {len(verdicts)} values: {tally}.{shown}" if len(verdicts) > 1 else None,
    }


def _read(path: Path, claim: Claim) -> pl.DataFrame:
    if not path.exists():
        raise UntestedError(f"The study made no table `{claim.table}`.")
    table = pl.read_parquet(path, glob=False)
    if claim.column:  # A count, which is exact.
        exact = {name: pl.col(claim.column) for name in ("value", "low", "high", "n")}
        return table.select(pl.col(pl.String), **exact)
    return table


def _selected(table: pl.DataFrame, claim: Claim, setup: Setup) -> list[Row]:
    wanted = {
        key: value if isinstance(value, list) else [value] for key, value in claim.rows.items()
    }
    if claim.by and isinstance(claim.paper, dict):
        wanted[claim.by] = list(claim.paper)
    wanted = {key: [_resolved(v, claim, setup) for v in values] for key, values in wanted.items()}
    # A further estimator has a say only in claims that name it.
    for key in {"estimator", "other_estimator"}.intersection(table.columns):
        wanted.setdefault(key, list(PAPER_ESTIMATORS))
    extra = set()
    if setup.kind == REPRODUCTION:  # A further model has no say in the paper's claims.
        names, papers = setup.config["encoders"], PAPER_ENCODERS
        if claim.uses and setup.kind_for(claim) == REPRODUCTION:
            names, papers = [*names, *setup.study_models(claim.study)], (*papers, *claim.uses)
        extra = set(names) - {setup.model(name, claim) for name in papers}
    rows = [
        row
        for row in table.iter_rows(named=True)
        if all(row[key] in values for key, values in wanted.items())
        and not extra & {row.get("model"), row.get("other_model"), row.get("to")}
        and (claim.pick != "same model" or row["model"] == row["other_model"])
    ]
    rows = rows[-1:] if claim.pick == "last" else rows
    if all(row["value"] is None for row in rows):
        raise UntestedError(f"The run has no {claim.needs}.")
    return rows


def _resolved(value: Any, claim: Claim, setup: Setup) -> Any:
    if not (isinstance(value, str) and value.startswith("=")):
        return value
    if name := setup.model(value[1:], claim):
        return name
    raise UntestedError(f"The run does not use {value[1:]}.")


def _value(table: pl.DataFrame, keys: Row) -> float | None:
    found = table.filter(pl.col(key).eq_missing(value) for key, value in keys.items())
    return found["value"][0] if len(found) else None


def _target_in_words(target: rules.Target) -> str | None:
    if isinstance(target, tuple):
        return rules.in_words(rules.region("bounds", target)).removeprefix("within ")
    return None if target is None else f"{target:,.6g}"
