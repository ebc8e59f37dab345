"""Running out of memory shrinks the batch and changes no value."""

from contextlib import contextmanager

import pytest
import torch
from tiny import random_text

from textdim.errors import TextdimError
from textdim.generation.decode import Push, Request, generate
from textdim.models.embedding import embed
from textdim.models.loading import load_model
from textdim.models.residual import hooked
from textdim.models.settings import ModelSettings
from textdim.sae.reading import text_states

TEXTS = [random_text(length) for length in range(50, 61)]
REQUESTS = [Request([5, 6 + seed], seed, 1, Push(1, torch.ones(32))) for seed in range(11)]
WORK = {
    "embedding": lambda model: [text.points for text in embed(model, TEXTS, [3])],
    "SAE pass": lambda model: [text.by_block[1] for text in text_states(model, TEXTS, [1], 99)],
    "generation": lambda model: [text.ids for text in generate(model, REQUESTS, 8)],
}


@pytest.fixture(scope="module")
def model(tiny_model):
    return load_model(ModelSettings(tiny_model("llama"), dtype="float32"))


@contextmanager
def room_for(model, texts):
    failures = []

    def limited(state):
        if len(state) > texts:
            failures.append(len(state))
            raise torch.OutOfMemoryError
        return state

    with hooked(model, 0, limited):
        yield failures


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_the_batch_shrinks_until_it_fits(model, work):
    with room_for(model, 3) as failures:
        shrunk = work(model)
    assert failures == [11, 6]
    torch.testing.assert_close(shrunk, work(model), atol=1e-4, rtol=1e-4)


def test_no_room_for_one_text_is_explained(model):
    with room_for(model, 0), pytest.raises(TextdimError, match="max_tokens"):
        WORK["embedding"](model)
