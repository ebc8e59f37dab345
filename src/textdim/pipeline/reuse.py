"""Spare a shard's work when its inputs were rebuilt but came out the same.

Snakemake reruns everything after a job that it reruns, and deletes outputs first. Without this,
touching a corpus, or mending a typo in a model's id, would repeat days of forward passes.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from textdim.errors import TextdimError
from textdim.pipeline.stamps import Stamp, check_stamp


def make_unless_unchanged(output: str, stamp: Stamp, make: Callable[[], object]) -> None:
    spare = Path(f"{output}.spare")  # A hard link, which takes no space.
    with suppress(TextdimError, OSError, pa.ArrowException):
        check_stamp(str(spare), stamp)
        with pq.ParquetFile(spare) as file:  # A damaged shard that was deleted must not come back.
            deque(file.iter_batches(batch_size=64), maxlen=0)
        Path(output).hardlink_to(spare)
        return
    make()
    spare.unlink(missing_ok=True)
    with suppress(OSError):  # Not every file system has hard links.
        spare.hardlink_to(output)
