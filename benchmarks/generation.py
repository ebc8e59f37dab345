"""Tokens per processor second: our batches against transformers' `generate`, on one thread."""

import argparse
import time
from itertools import product
from pathlib import Path

import polars as pl
import torch

from textdim.generation.decode import Push, Request, generate, steered
from textdim.generation.prompts import prompt_ids
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings

PROMPTS = Path(__file__).parents[1] / "config" / "demo" / "prompts.jsonl"
ONE_BY_ONE = 2


def ours(model, requests, new_tokens):
    return sum(len(completion.ids) for completion in generate(model, requests, new_tokens))


def one_call_per_prompt(model, requests, new_tokens):
    count = 0
    for request in requests:
        prompt = torch.tensor([request.prompt], device=model.network.device)
        with steered(model, [request.push]):
            ids = model.network.generate(
                prompt,
                attention_mask=torch.ones_like(prompt),
                pad_token_id=model.tokenizer.eos_token_id,
                do_sample=True,
                top_k=0,
                temperature=request.temperature,
                max_new_tokens=new_tokens,
            )
        count += ids.shape[1] - prompt.shape[1]
    return count


def rate(work, *arguments):
    start = time.process_time()
    return work(*arguments) / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--new-tokens", type=int, default=200)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    model = load_model(ModelSettings(arguments.model, dtype=arguments.dtype))
    width = model.network.config.hidden_size
    prompts = pl.read_ndjson(PROMPTS)["continuation"].head(16)
    requests = [
        Request(prompt_ids(model, prompt, False), seed, 0.7, Push(1, torch.randn(width) / width))
        for seed, (_, prompt) in enumerate(product(range(4), prompts))
    ]
    ours(model, requests[:2], 2)
    plain = rate(one_call_per_prompt, model, requests[:ONE_BY_ONE], arguments.new_tokens)
    batched = rate(ours, model, requests, arguments.new_tokens)
    print(f"{arguments.model}, {model.network.dtype}, up to {arguments.new_tokens} new tokens")
    print(f"One `generate` call per prompt: {plain:.0f} tokens/s")
    print(f"A batch of {len(requests)}: {batched:.0f} tokens/s, {batched / plain:.1f} times that")


if __name__ == "__main__":
    main()
