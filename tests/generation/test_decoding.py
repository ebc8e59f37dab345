from dataclasses import replace
from functools import cache

import polars as pl
import pytest
import torch
from scipy.stats import chisquare
from tiny import random_text
from transformers import TopKLogitsWarper, TopPLogitsWarper

from textdim.errors import TextdimError
from textdim.generation.decode import Push, Request, generate, steered
from textdim.generation.prompts import draw_prompts, prompt_ids
from textdim.generation.repetition import repetition
from textdim.generation.sampling import sample
from textdim.generation.steering import push_for
from textdim.models.loading import load_model
from textdim.models.residual import blocks_of
from textdim.models.settings import ModelSettings


@pytest.fixture
def load(tiny_model):
    return cache(lambda name: load_model(ModelSettings(tiny_model(name), dtype="float32")))


def vector(seed):
    return torch.randn(32, generator=torch.Generator().manual_seed(seed))


def requests_for(model, count=6):
    return [
        Request(
            prompt_ids(model, random_text(3 + 2 * row), as_chat=False),
            seed=row,
            temperature=0.5 + row / 4,
            push=Push(row % 4 - 1, vector(row)) if row % 3 else None,
        )
        for row in range(count)
    ]


def plain_greedy(model, request, new_tokens):
    """One prompt through transformers, with a hook written the obvious way."""
    handles, blocks, device = [], blocks_of(model), model.network.device
    push = request.push and Push(request.push.block, request.push.vector.to(device))
    if push and push.block < 0:
        handles = [blocks[0].register_forward_pre_hook(lambda _, x: (x[0] + push.vector, *x[1:]))]
    elif push:
        handles = [blocks[push.block].register_forward_hook(lambda *x: x[2] + push.vector)]
    prompt = torch.tensor([request.prompt], device=device)
    ids = model.network.generate(prompt, do_sample=False, max_new_tokens=new_tokens)
    for handle in handles:
        handle.remove()
    ends = model.network.generation_config.eos_token_id
    return [token for token in ids[0, prompt.shape[1] :].tolist() if token not in ends]


@pytest.mark.parametrize("architecture", ["gemma2", "qwen2", "qwen3", "llama", "gpt2"])
def test_a_mixed_batch_equals_transformers_prompt_by_prompt(load, architecture):
    model = load(architecture)
    if architecture == "gemma2":
        model.network.config.sliding_window = 8
    requests = requests_for(model)
    # End tokens that two rows are sure to reach make them leave the batch early.
    full = generate(model, requests, 20, top_k=1)
    model.network.generation_config.eos_token_id = [2, full[1].ids[4], full[4].ids[9]]
    completions = generate(model, requests, 20, top_k=1)
    assert [c.ids for c in completions] == [plain_greedy(model, r, 20) for r in requests]
    assert completions[1].finish == completions[4].finish == "end"


def test_a_sampled_row_depends_on_its_seed_and_not_on_its_batch(load):
    model = load("llama")
    model.network.generation_config.eos_token_id = list(range(300, 340))
    requests = requests_for(model, 9)
    together = generate(model, requests, 30)
    assert len({len(completion.ids) for completion in together}) > 3
    assert together == generate(model, requests, 30, batch_rows=1)
    assert together != generate(model, [replace(r, seed=r.seed + 99) for r in requests], 30)


def test_the_checkpoints_sampling_settings_are_ignored(load):
    model = load("qwen3")
    requests = requests_for(model)
    before = generate(model, requests, 10)
    model.network.generation_config.update(do_sample=True, top_k=1, repetition_penalty=5.0)
    assert generate(model, requests, 10) == before


@pytest.mark.parametrize(("top_k", "top_p"), [(None, 1), (70, 1), (None, 0.6), (20, 0.8)])
def test_tokens_are_drawn_with_their_probabilities(top_k, top_p):
    torch.manual_seed(0)
    logits, draws = torch.randn(1, 100), 50_000
    scores = TopPLogitsWarper(top_p)(None, TopKLogitsWarper(top_k or 100)(None, logits / 1.5))
    expected = scores[0].double().softmax(dim=0) * draws
    temperatures, uniforms = torch.full([draws], 1.5), 1 - torch.rand(draws)
    tokens = sample(logits.expand(draws, -1), temperatures, uniforms, top_k, top_p)
    counts = tokens.bincount(minlength=100)
    assert torch.equal(counts > 0, expected > 0)
    assert chisquare(counts[counts > 0], expected[counts > 0]).pvalue > 0.001


def test_zero_strength_equals_no_steering(load):
    model = load("gemma2")
    plain = [replace(request, push=None) for request in requests_for(model)]
    zero, one = ([replace(r, push=Push(1, λ * 5 * vector(0))) for r in plain] for λ in (0, 1))
    assert generate(model, zero, 15) == generate(model, plain, 15) != generate(model, one, 15)


def test_the_hook_adds_exactly_its_rows_vector_at_every_position(load):
    model = load("gemma2")
    ids = torch.arange(300, 316, device=model.network.device).reshape(2, 8)
    before = model.body(ids, output_hidden_states=True).hidden_states
    with steered(model, [None, Push(1, vector(0))]):
        after = model.body(ids, output_hidden_states=True).hidden_states
    assert torch.equal(after[1], before[1])
    assert torch.equal(after[2][0], before[2][0])
    assert torch.equal(after[2][1].cpu(), before[2][1].cpu() + vector(0))


def test_hooks_are_removed_after_an_error(load):
    model = load("llama")
    request = requests_for(model)[0]
    before = generate(model, [request], 10)
    pushes = Push(0, 9 * vector(0)), Push(1, torch.ones(5))
    with pytest.raises(RuntimeError):
        generate(model, [replace(request, push=push) for push in pushes], 10)
    assert generate(model, [request], 10) == before


def test_a_row_that_cannot_go_on_says_why_and_spares_the_others(load):
    model = load("gpt2")
    good = Request([300, 301], 0, 1.0)
    broken = replace(good, push=Push(0, torch.full([32], torch.inf)))
    others = [replace(good, prompt=[300] * length) for length in (0, 256, 253)]
    done = generate(model, [good, broken, *others], 8)
    assert done[0] == generate(model, [good], 8)[0]
    assert [(c.finish, len(c.ids)) for c in done[1:]] == [
        ("non-finite", 0),
        ("unusable prompt", 0),
        ("unusable prompt", 0),
        ("length", 3),
    ]
    with pytest.raises(TextdimError, match="cannot generate"):
        generate(load("roberta"), [good], 8)


def test_a_chat_prompt_has_one_bos_and_no_thinking(load):
    model = load("gemma2")
    with pytest.raises(TextdimError, match="no chat template"):
        prompt_ids(model, "ba", as_chat=True)
    model.tokenizer.chat_template = (
        "<s>{{ messages[0].content }}{% if enable_thinking is not false %} think{% endif %}:"
    )
    assert model.tokenizer.decode(prompt_ids(model, "ba", as_chat=True)) == "<s>ba:"
    assert model.tokenizer.decode(prompt_ids(model, "ba", as_chat=False)) == "<s>ba"


def test_a_control_has_its_features_norm_and_its_own_direction():
    row = {"feature": "f", "block": 2, "strength": 0.5, "scale": 8.0, "prompt_id": "a"}
    feature, control, again, other = (
        push_for(row | change, {"f": vector(0)}, seed=0).vector
        for change in (
            {"condition": "feature"},
            {"condition": "control"},
            {"condition": "control", "strength": 1},
            {"condition": "control", "prompt_id": "b"},
        )
    )
    assert torch.equal(feature, 4 * vector(0))
    assert control.norm() == pytest.approx(feature.norm())
    assert torch.allclose(again, 2 * control)
    assert all(abs(torch.cosine_similarity(control, v, dim=0)) < 0.6 for v in (feature, other))


def test_prompts_are_drawn_evenly_from_those_that_exist():
    domains = ["news"] * 20 + ["wiki"] * 6 + ["poems"] * 6
    chat = [None if row == 20 else f"prompt {row}" for row in range(32)]
    prompts = pl.DataFrame({"id": list(map(str, range(32))), "domain": domains, "chat": chat})
    drawn = draw_prompts(prompts, "chat", 10, ["news", "wiki", "books"], seed=0)
    assert dict(drawn["domain"].value_counts().rows()) == {"news": 5, "wiki": 5}
    assert not drawn["prompt"].has_nulls()
    assert len(draw_prompts(prompts, "chat", 99, ["books"], seed=0)) == 31


def test_repetition_counts_trigrams_seen_before():
    assert repetition([1, 2, 3, 1, 2, 3, 4]) == pytest.approx(1 / 5)
    assert repetition([1, 2]) is None
