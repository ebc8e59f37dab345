"""From texts to padded batches of token ids."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from textdim.errors import TextdimError
from textdim.models.hardware import default_batch_tokens
from textdim.models.loading import LoadedModel

MAX_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    """The model's input, after the cut and with special tokens."""
    content: slice
    """Where the text's own tokens are in `ids`."""
    n_tokens: int
    """The text's own tokens before the cut."""
    window: int = 0
    end_offset: int | None = None
    """The character offset in the text at which `content` ends, or None at the text's end."""

    def truncate(self, token_count: int) -> Tokens:
        """Return the input for the first `token_count` content tokens, with the special tokens."""
        stop = self.content.start + token_count
        ids = self.ids[:stop] + self.ids[self.content.stop :]
        return Tokens(ids, slice(self.content.start, stop), self.n_tokens, self.window)


def tokenize(model: LoadedModel, texts: Sequence[str], limit: int) -> list[Tokens]:
    """Each text, cut so that it fits the limit with its special tokens."""
    windows = tokenize_windows(
        model.tokenizer, texts, limit, None, model.settings.add_special_tokens, model.prefix_ids
    )
    return [first for (first,) in windows]


def tokenize_windows(
    tokenizer: Any,
    texts: Sequence[str],
    limit: int,
    window: int | None,
    add_special_tokens: bool = True,
    prefix_ids: Sequence[int] = (),
) -> list[list[Tokens]]:
    """Each text's whole windows. One that is shorter than a window is a window of its own."""
    if not texts:
        return []
    encoded = tokenizer(
        list(texts),
        add_special_tokens=add_special_tokens,
        return_special_tokens_mask=True,
        return_attention_mask=False,
        split_special_tokens=True,  # "</s>" in a text is text.
        verbose=False,
    )
    cut = []
    for index, text in enumerate(texts):
        ids, special = encoded["input_ids"][index], encoded["special_tokens_mask"][index]
        count = special.count(0)
        start = special.index(0) if count else 0
        before = [*prefix_ids, *ids[:start]]
        own, after = ids[start : start + count], ids[start + count :]
        room = limit - len(before) - len(after)
        if window and count and window > room:
            raise TextdimError(f"`window` is {window}, but the model takes {room} tokens of text.")
        size = min(count, window or room)
        content = slice(len(before), len(before) + size)
        windows = []
        for number in range(max(count // window, 1) if window else 1):
            stop, end_offset = (number + 1) * size, None
            if stop < count:
                end_offset = (
                    encoded.token_to_chars(index, start + stop - 1).end
                    if encoded.is_fast
                    else _search_end_offset(tokenizer, text, stop)
                )
            window_ids = before + own[stop - size : stop] + after
            windows.append(Tokens(window_ids, content, count, number, end_offset))
        cut.append(windows)
    return cut


def _search_end_offset(tokenizer: Any, text: str, token_count: int) -> int:
    """Find the longest prefix of at most `token_count` tokens, for tokenizers without offsets."""

    def count_tokens(length: int) -> int:
        return len(tokenizer.tokenize(text[:length], split_special_tokens=True))

    return bisect_right(range(len(text) + 1), token_count, key=count_tokens) - 1


def get_batch_budget(model: LoadedModel, batch_tokens: int | None) -> int:
    """Return the tokens per batch, or 0 for one text per batch if padding changes the states."""
    if not model.behavior.allows_padding:
        return 0
    return batch_tokens or default_batch_tokens(model.network.device)


def length_sorted_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices, longest first so that a lack of memory shows at once, with little padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        width = lengths[batch[0]] if batch else 0
        # One more pass costs about as much as a thirtieth of a full batch.
        wasteful = width - lengths[index] > min(0.2 * width, budget / 30)
        if batch and (wasteful or width * (len(batch) + 1) > budget):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad_batch(model: LoadedModel, rows: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    """Return the right-padded token ids and their attention mask, on the model's device."""
    embedding_count, device = model.behavior.embedding_count, model.network.device
    if (max_id := max(map(max, rows))) >= embedding_count:
        raise TextdimError(
            f"The tokenizer of {model.settings.id} gives {model.tokenizer.decode([max_id])!r} the "
            f"id {max_id}, but the model has only {embedding_count} embeddings. Use the tokenizer "
            "that the model was trained with."
        )
    # A pad token may have been added to the tokenizer without an embedding.
    padding_id = model.tokenizer.pad_token_id
    padding_id = padding_id if padding_id in range(embedding_count) else 0
    width = max(map(len, rows))
    ids = torch.tensor([row + [padding_id] * (width - len(row)) for row in rows], device=device)
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return ids, (torch.arange(width, device=device) < lengths[:, None]).long()
