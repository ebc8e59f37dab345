"""All four estimators against scikit-dimension, on real embeddings and one core."""

import torch
from common import cpu_seconds, texts_from_command_line
from peers import scikit_dimension
from threadpoolctl import threadpool_limits

import textdim
from textdim.models.embedding import embed, layers_to_measure
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings

CASES = [
    ("FacebookAI/roberta-base", 200, 12),
    ("FacebookAI/roberta-base", 512, 6),
    ("openai-community/gpt2", 1024, 3),
    ("HuggingFaceTB/SmolLM2-135M", 2048, 2),
]


def real_clouds(texts, model_id, tokens, count):
    model = load_model(ModelSettings(model_id, dtype="float32", max_tokens=tokens, entropy=False))
    long_enough = texts.filter(texts.str.count_matches(r"\S+") >= tokens).head(count).to_list()
    embedded = embed(model, long_enough, layers_to_measure(model))
    # Clouds of one size would share their subsamples.
    return [item.points[: len(item.points) - n].numpy() for n, item in enumerate(embedded)]


def main():
    texts = texts_from_command_line(__doc__)
    torch.set_num_threads(1)
    print(
        "| Points × width | scikit-dimension, ms | 3 reruns, ms | Ratio | 30 reruns, ms | Ratio |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for model_id, tokens, count in CASES:
        clouds = real_clouds(texts, model_id, tokens, count)
        if not clouds:
            print(f"| {tokens} | no text is long enough | | | | |")
            continue
        with threadpool_limits(1):
            scikit_dimension([clouds[0][:100]])
            peer = cpu_seconds(scikit_dimension, clouds)
            ours = [
                cpu_seconds(textdim.estimate_many, clouds, reruns=n, repeats=5) for n in (3, 30)
            ]
        cells = [f"{1e3 * time / len(clouds):.1f} | {peer / time:.0f}" for time in ours]
        shape = " × ".join(map(str, clouds[0].shape))
        print(f"| {shape} | {1e3 * peer / len(clouds):.0f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
