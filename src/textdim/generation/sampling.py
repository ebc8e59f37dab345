"""Choose the next token from a uniform number, so that each row can have its own seed."""

import torch
from torch import Tensor

NO_TOKEN = -1


def sample(
    logits: Tensor,
    temperatures: Tensor,
    uniforms: Tensor,
    top_k: int | None = None,
    top_p: float = 1,
) -> Tensor:
    """A token per row by the inverse CDF, or `NO_TOKEN` if not finite. `uniforms` lie in (0, 1]."""
    weights = logits.to(torch.float32, copy=True).div_(temperatures[:, None]).softmax(dim=1)
    if top_k or top_p < 1:
        likeliest, tokens = weights.topk(min(top_k or weights.shape[1], weights.shape[1]))
        if top_p < 1:
            likelier = likeliest.cumsum(dim=1) - likeliest
            likeliest[likelier >= top_p * likeliest.sum(dim=1, keepdim=True)] = 0
        weights.zero_().scatter_(1, tokens, likeliest)
    # A GPU sums in parallel, and in float32 its rounding could give a removed token a chance.
    cumulative = weights.cumsum_(dim=1) if weights.is_cpu else weights.double().cumsum_(dim=1)
    total = cumulative[:, -1:]
    chosen = torch.searchsorted(cumulative, uniforms[:, None] * total)
    return chosen.where(total > 0, NO_TOKEN)[:, 0]
