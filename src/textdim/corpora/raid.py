"""The prompts of RAID (Dugan et al. 2024)."""

import hashlib
from pathlib import Path

import polars as pl

from textdim.corpora.tables import read_columns

COLUMNS = ["domain", "title", "model", "prompt"]
_CHAT_MODELS = ["chatgpt", "gpt4", "llama-chat", "mistral-chat", "mpt-chat", "cohere-chat"]


def read_raid(path: Path) -> pl.DataFrame:
    """A row per document, with its chat prompt and its continuation prompt."""
    rows = read_columns(path, COLUMNS)
    is_chat = pl.col("model").is_in(_CHAT_MODELS)
    documents = (
        rows.filter(pl.col("prompt") != "")  # Human rows have none.
        .group_by("domain", pl.col("title").fill_null(""))
        .agg(
            chat=pl.col("prompt").filter(is_chat).min(),
            continuation=pl.col("prompt").filter(~is_chat).min(),
        )
        .sort("domain", "title")
    )
    ids = [
        f"{domain}-{hashlib.sha256(title.encode()).hexdigest()[:12]}"
        for domain, title in documents["domain", "title"].iter_rows()
    ]
    return documents.select(pl.Series("id", ids, pl.String), "domain", "chat", "continuation")
