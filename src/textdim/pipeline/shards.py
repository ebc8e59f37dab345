"""A shard is every n-th text of a set, which balances long and short ones."""

from collections.abc import Sequence

import polars as pl

from textdim.pipeline.stamps import Stamp, check_stamp, damaged


def read_shard(path: str, shard: int, shards: int) -> pl.DataFrame:
    return pl.scan_parquet(path).select("id", "text").gather_every(shards, shard).collect()


def gather_shards(paths: Sequence[str], expected: Stamp) -> pl.DataFrame:
    return pl.concat(
        [read_verified(path, expected | {"shard": shard}) for shard, path in enumerate(paths)]
    )


def read_verified(path: str, expected: Stamp) -> pl.DataFrame:
    """Read a shard's results, or raise if its provenance differs from `expected`."""
    check_stamp(path, expected)
    try:
        return pl.read_parquet(path)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise damaged(path) from error
