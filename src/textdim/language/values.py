"""How metrics report their values: by column name, with None for undefined."""

type Values = dict[str, float | None]


def ratio(numerator: float, denominator: float) -> float | None:
    """None where there is nothing to divide by. TAACO writes 0 there."""
    return numerator / denominator if denominator > 0 else None
