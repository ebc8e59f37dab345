"""The parts of the page that show texts: features' examples, and steered generations."""

from typing import Any

from textdim.report.results import Results

_STEERED_PAIRS = 60


def feature_cards(results: Results) -> list[dict[str, Any]]:
    """Per feature, its example texts with each token's activation as a share of the largest."""
    cards = []
    for rows in results["examples"].partition_by("feature"):
        examples = rows.to_dicts()
        peak = max((value for row in examples for value in row["activations"]), default=0) or 1
        for row in examples:
            row["marked"] = [
                (token, value, round(0.15 + 0.65 * value / peak, 2))
                for token, value in zip(row["tokens"], row["activations"], strict=True)
            ]
        cards.append(rows["feature", "sign", "url"].row(0, named=True) | {"examples": examples})
    return cards


def steered_pairs(results: Results) -> list[dict[str, Any]]:
    return results["examples"].head(_STEERED_PAIRS).to_dicts()
