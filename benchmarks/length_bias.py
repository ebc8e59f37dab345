"""How the number of points, and for an encoder the following text, bias PHD."""

import numpy as np
from common import texts_from_command_line

import textdim
from textdim.analysis import stats
from textdim.models.embedding import embed, layers_to_measure
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings

TEXT_COUNT, MATCHED_POINTS = 40, 150
POINT_COUNTS = (47, 60, 80, 100, 150, 300)


def estimate_phd(clouds):
    """Return each cloud's PHD, with NaN for null."""
    return np.array([result.phd for result in textdim.estimate_many(clouds)], dtype=float)


def main():
    texts = texts_from_command_line(__doc__)
    texts = texts.filter(texts.str.count_matches(r"\S+") >= 300).head(TEXT_COUNT).to_list()
    model = load_model(ModelSettings("FacebookAI/roberta-base", dtype="float32"))
    items = list(embed(model, texts, layers_to_measure(model), matched_points=MATCHED_POINTS))
    generator = np.random.default_rng(0)
    orderings = (
        [item.points for item in items],
        [item.points[generator.permutation(len(item.points))] for item in items],
    )
    print(f"| Points | {' | '.join(map(str, POINT_COUNTS))} |\n|---|{'--:|' * len(POINT_COUNTS)}")
    for label, clouds in zip(("First points", "Random points"), orderings, strict=True):
        columns = [estimate_phd(cloud[:count] for cloud in clouds) for count in POINT_COUNTS]
        cells = [f"{np.nanmean(values):.1f} ({np.isfinite(values).sum()})" for values in columns]
        print(f"| {label} | {' | '.join(cells)} |")
    in_context = estimate_phd(item.points[:MATCHED_POINTS] for item in items)
    gap = stats.mean(in_context - estimate_phd(item.prefix_points for item in items))
    print(
        f"\nFirst {MATCHED_POINTS} tokens, within the whole text minus alone: "
        f"{gap.value:+.2f} [{gap.low:.2f}, {gap.high:.2f}]"
    )


if __name__ == "__main__":
    main()
