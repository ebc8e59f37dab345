"""Train an SAE on the part of the corpus that is not held out."""

from pathlib import Path

import polars as pl

from textdim.pipeline.log import logged
from textdim.pipeline.model_job import load_pinned
from textdim.sae.split import shuffled_part
from textdim.sae.store import write_about
from textdim.sae.training import train, training_states

with logged(snakemake):
    recipe, about = snakemake.params.recipe, Path(snakemake.output.about)
    settings, block, seed = dict(recipe["train"]), recipe["block"], recipe["seed"]
    corpus = pl.read_parquet(snakemake.input.texts)
    texts = shuffled_part(corpus, False, recipe["held_out"], seed)["text"].to_list()
    model = load_pinned(snakemake, recipe["model"])
    tokens, batch_tokens = settings.pop("tokens"), snakemake.resources.get("batch_tokens")
    states = training_states(model, texts, block, tokens, batch_tokens)
    sae = train(states, **settings, seed=seed, device=model.network.device)
    sae.save_inference_model(about.parent)
    write_about(about, sae, f"trained on {len(states):,} tokens of the corpus", None, block)
