"""Which prompts are used, and how a model is given one."""

import logging
from collections.abc import Sequence

import polars as pl

from textdim.corpora.sampling import stratified_sample
from textdim.errors import TextdimError
from textdim.models.loading import LoadedModel


def draw_prompts(
    prompts: pl.DataFrame, kind: str, count: int, domains: Sequence[str] | None, seed: int
) -> pl.DataFrame:
    """`prompt_id`, `domain` and `prompt`, from the column `kind`: `chat` or `continuation`."""
    usable = prompts.filter(pl.col(kind).str.strip_chars() != "")
    if missing := [name for name in domains or [] if name not in usable["domain"].to_list()]:
        logging.getLogger("textdim").warning(f"no {kind} prompts of {', '.join(missing)}")
    if domains and len(missing) < len(domains):
        usable = usable.filter(pl.col("domain").is_in(domains))
    drawn = stratified_sample(usable, count, ["domain"], f"prompts {seed}")
    return drawn.select(prompt_id="id", domain="domain", prompt=kind)


def prompt_ids(model: LoadedModel, prompt: str, as_chat: bool) -> list[int]:
    tokenizer = model.tokenizer
    if as_chat:
        if not tokenizer.chat_template:
            raise TextdimError(
                f"{model.settings.id} has no chat template. Name it as `base`, not as `instruct`."
            )
        prompt = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
    # A template writes its own BOS.
    add_special_tokens = model.settings.add_special_tokens and not as_chat
    ids = list(tokenizer(prompt, add_special_tokens=add_special_tokens, verbose=False)["input_ids"])
    return ids if ids[:1] == model.prefix_ids else model.prefix_ids + ids
