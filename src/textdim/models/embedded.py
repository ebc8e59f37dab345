"""What a model makes of one text: the hand-over from embedding to geometry."""

from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class Embedded:
    row: int
    """The text's position in the input."""
    layer: int
    """Counted from the embedding layer, which is 0."""
    n_layers: int
    """The number of the last state."""
    n_tokens: int | None
    """The text's tokens before the cut."""
    token_ids: list[int]
    points: Tensor
    """(tokens, width) states, without special tokens or padding."""
    cross_entropy: float | None = None
    entropy: float | None = None
    window: int = 0
    reason: str | None = None
    """Why the model did not see this text."""
    n_characters: int | None = None
    """How many characters of the original text the model read, over all its windows."""
    unknown_token_id: int | None = None
    prefix_points: Tensor | None = None
    """States from a separate pass on the first `matched_points` tokens. None where the first rows
    of `points` are those states already."""
