"""How far bfloat16 moves each value from float32, and what it saves."""

import time

import polars as pl
from common import texts_from_command_line

import textdim

MODELS = ["FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M", "openai-community/gpt2"]
VALUES = ["phd", "mle", "tle", "twonn", "cross_entropy"]
TEXTS = 40


def timed(texts, model, dtype):
    start = time.process_time()
    frame = textdim.measure(texts, model, dtype, max_tokens=512)
    return frame.select(VALUES), time.process_time() - start


def main():
    texts = texts_from_command_line(__doc__)
    texts = texts.filter(texts.str.count_matches(r"\S+") >= 150).head(TEXTS)
    textdim.measure(texts.head(1))
    print("Mean difference / 95th percentile of the absolute difference\n")
    print(f"| Model | {' | '.join(VALUES)} | Speed-up |\n|---|{'--:|' * (len(VALUES) + 1)}")
    for model in MODELS:
        full, full_time = timed(texts, model, "float32")
        half, half_time = timed(texts, model, "bfloat16")
        cells = [
            "" if gap.is_null().all() else f"{gap.mean():+.3f} / {gap.abs().quantile(0.95):.3f}"
            for gap in (half - full).cast(pl.Float64)
        ]
        print(f"| {model} | {' | '.join(cells)} | {full_time / half_time:.1f} |", flush=True)


if __name__ == "__main__":
    main()
