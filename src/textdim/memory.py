"""Go on with smaller batches when a GPU runs out of memory."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator

import torch

from textdim.errors import TextdimError


def map_shrinking[Item, Result](
    work: Callable[[list[Item]], list[Result]], batches: Iterable[list[Item]]
) -> Iterator[Result]:
    """Each batch's results in turn. A failure halves that batch and every later one."""
    parts = 1
    for batch in batches:
        done = 0
        while done < len(batch):
            part = batch[done : done + math.ceil(len(batch) / parts)]
            try:
                results = work(part)
            except torch.OutOfMemoryError as error:
                if len(part) == 1:
                    raise TextdimError(
                        "The GPU has too little free memory for a single text. Lower the model's "
                        "`max_tokens`, or use a card that is larger or that nothing else uses."
                    ) from error
                parts = math.ceil(2 * len(batch) / len(part))
                logging.getLogger("textdim").warning(
                    f"Out of GPU memory at {len(part)} texts a batch. Going on with half as many."
                )
            else:
                done += len(part)
                yield from results
