from unittest.mock import Mock

import pytest
import torch
from tiny import ARCHITECTURES, random_text

from textdim import products
from textdim.models.embedding import embed, layers_to_measure
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_onednn_gives_the_default_products_values(architecture, tiny_model, monkeypatch):
    model = load_model(ModelSettings(tiny_model(architecture), dtype="float32"))
    model.network.cpu()
    texts, spy, values = [random_text(60), random_text(90)], Mock(wraps=products.onednn_linear), []
    monkeypatch.setattr(products, "onednn_linear", spy)
    for rerouted in (False, True):
        monkeypatch.setattr(products, "ONEDNN_IS_FASTER", rerouted)
        embedded = embed(model, texts, layers_to_measure(model))
        values.append([(text.points, text.entropy or 0) for text in embedded])
        assert spy.call_count > 6 if rerouted else not spy.called
    torch.testing.assert_close(*values, atol=1e-4, rtol=1e-4)


def test_gradients_keep_the_default_products(monkeypatch):
    monkeypatch.setattr(products, "ONEDNN_IS_FASTER", True)
    layer, inputs = torch.nn.Linear(4, 1), torch.ones(64, 4)
    with products.fast_products(inputs.device, inputs.dtype):
        layer(inputs).sum().backward()
    assert layer.weight.grad.tolist() == [[64.0] * 4]
