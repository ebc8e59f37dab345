"""What the jobs that generate texts share."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from textdim.corpora.sampling import lottery
from textdim.generation.decode import Push, Request, generate
from textdim.generation.prompts import draw_prompts, prompt_ids
from textdim.generation.repetition import repetition
from textdim.models.loading import LoadedModel


def shard_rows(job: Any, kind: str, conditions: pl.DataFrame) -> pl.DataFrame:
    """This shard's part of every prompt under every condition."""
    recipe, role = job.params.recipe, job.wildcards.role
    prompts = draw_prompts(
        pl.read_parquet(job.input.prompts),
        kind,
        recipe["prompts"],
        recipe["domains"],
        recipe["seed"],
    )
    rows = prompts.join(conditions, how="cross", maintain_order="left_right").select(
        pl.format(f"{role}-{{}}", pl.int_range(pl.len())).alias("id"),
        pl.lit(recipe["generator"]).alias("generator"),
        pl.lit(role).alias("role"),
        pl.all(),
    )
    return rows.gather_every(recipe["shards"], int(job.wildcards.shard))


def with_texts(
    job: Any, model: LoadedModel, rows: pl.DataFrame, pushes: Sequence[Push | None]
) -> pl.DataFrame:
    recipe, as_chat = job.params.recipe, job.wildcards.role == "instruct"
    encoded = {prompt: prompt_ids(model, prompt, as_chat) for prompt in rows["prompt"].unique()}
    # A prompt has one seed under all conditions, which pairs their texts.
    seeds = lottery(rows["prompt_id"], f"generation {recipe['seed']}")
    prompts = [encoded[prompt] for prompt in rows["prompt"]]
    requests = list(map(Request, prompts, seeds, rows["temperature"], pushes, strict=True))
    completions = generate(
        model,
        requests,
        recipe["new_tokens"],
        job.resources.batch_rows,
        recipe["top_k"],
        recipe["top_p"],
    )
    ids = [completion.ids for completion in completions]
    texts = [model.tokenizer.decode(row, skip_special_tokens=True) for row in ids]
    return rows.with_columns(
        text=pl.Series(texts, dtype=pl.String),
        finish=pl.Series([completion.finish for completion in completions], dtype=pl.String),
        new_tokens=pl.Series(list(map(len, ids)), dtype=pl.Int64),
        repetition=pl.Series(list(map(repetition, ids)), dtype=pl.Float64),
    )
