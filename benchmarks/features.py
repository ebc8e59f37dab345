"""The first SAE pass against its forward pass and encoder products alone, on one thread.

The SAEs are random, as wide as the paper's, and sit at the same relative depths.
"""

from itertools import batched

import numpy as np
import torch
from common import cpu_seconds, texts_from_command_line
from sae_lens import JumpReLUSAE, JumpReLUSAEConfig

from textdim.models.loading import load_model
from textdim.models.residual import blocks_of
from textdim.models.settings import ModelSettings
from textdim.sae.moments import Moments
from textdim.sae.reading import Reader, read
from textdim.sae.store import About

MODEL, BLOCKS, WIDTH = "HuggingFaceTB/SmolLM2-135M", (18, 27, 28), 16_384
TEXTS, TURN, DOMAINS, CORPUS = 36, 6, 25, 100_000


def ours(model, readers, texts):
    moments = Moments()
    for text in read(model, readers, texts):
        for name, reader in readers.items():
            moments.add_text(name, *reader.totals(text), text.row, "all", held_out=False)
    return moments


@torch.inference_mode()
def floor(model, readers, texts):
    for text in texts:
        inputs = model.tokenizer(text, return_tensors="pt").to(model.network.device)
        states = model.body(**inputs, output_hidden_states=True, use_cache=False).hidden_states
        for reader in readers.values():
            states[reader.about.block + 1][0].float() @ reader.sae.W_enc


def stored_megabytes():
    """With every domain on both sides of the split, after which more texts add nothing."""
    moments = Moments()
    for sae, domain, held_out in np.ndindex(len(BLOCKS), DOMAINS, 2):
        moments.add_text(str(sae), np.ones(WIDTH), 1, 1, str(domain), bool(held_out))
    return moments.table().estimated_size() / 1e6


def main():
    texts = texts_from_command_line(__doc__)
    texts = texts.filter(texts.str.count_matches(r"\S+").is_between(150, 400)).head(TEXTS).to_list()
    torch.set_num_threads(1)
    model = load_model(ModelSettings(MODEL))
    config = JumpReLUSAEConfig(model.network.config.hidden_size, WIDTH)
    sae = JumpReLUSAE(config).to(model.network.device).requires_grad_(False)
    readers = {str(n): Reader(sae, About("random", "", n, 1024, False, None)) for n in BLOCKS}
    ours(model, readers, texts[:1])
    del blocks_of(model)[max(BLOCKS) + 1 :]  # The floor runs no later block either.
    model.network.config.num_hidden_layers = max(BLOCKS) + 1
    # Short turns spread the machine's changing load evenly over both.
    timings = [
        [cpu_seconds(work, model, readers, turn) for work in (ours, floor)]
        for turn in batched(texts, TURN, strict=False)
    ]
    taken, least = np.sum(timings, axis=0)
    print(f"{MODEL}, {model.network.dtype}, {len(BLOCKS)} SAEs of {WIDTH:,} features")
    print(f"Forward pass and encoder products: {1000 * least / len(texts):.0f} ms a text")
    print(f"Ours: {1000 * taken / len(texts):.0f} ms a text, {taken / least:.2f} times that")
    every = CORPUS * len(BLOCKS) * WIDTH * 4 / 1e6
    print(f"Running sums for {DOMAINS} domains: {stored_megabytes():.0f} MB")
    print(f"Every float32 value of {CORPUS:,} texts: {every:,.0f} MB")


if __name__ == "__main__":
    main()
