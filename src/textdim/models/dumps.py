"""Token embeddings on disk: a Parquet file with a row per text, window and layer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import accumulate, islice, tee
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import torch

from textdim.models.embedded import Embedded

_ROWS_PER_GROUP = 16
_CLOUDS = ("points", "prefix_points")


def write_dump(
    path: Path, embedded: Iterable[Embedded], ids: Sequence[str], metadata: Mapping[str, str]
) -> None:
    # The first real cloud gives the width: a model's config does not always.
    remaining, ahead = tee(embedded)
    width = next((item.points.shape[1] for item in ahead if len(item.points)), 1)
    del ahead
    schema = pa.schema(
        {
            "id": pa.string(),
            **dict.fromkeys(["row", "window", "layer", "n_layers", "n_tokens"], pa.int64()),
            "token_ids": pa.list_(pa.int32()),
            "points": pa.list_(pa.list_(pa.float32(), width)),
            **dict.fromkeys(["cross_entropy", "entropy"], pa.float64()),
            "reason": pa.string(),
            **dict.fromkeys(["n_characters", "unknown_token_id"], pa.int64()),
            "prefix_points": pa.list_(pa.list_(pa.float32(), width)),
        },
        metadata=metadata,
    )
    # Splitting floats into byte planes lets the zero half of a bfloat16 value compress away.
    encoding = {f"{name}.list.element.list.element": "BYTE_STREAM_SPLIT" for name in _CLOUDS}
    with pq.ParquetWriter(
        path, schema, compression="zstd", use_dictionary=False, column_encoding=encoding
    ) as writer:
        while group := list(islice(remaining, _ROWS_PER_GROUP)):
            columns = {
                field.name: [getattr(item, field.name) for item in group]
                for field in fields(Embedded)
            }
            columns["id"] = [ids[item.row] for item in group]
            columns |= {name: _to_list_array(columns[name], width) for name in _CLOUDS}
            writer.write_table(pa.table(columns, schema=schema))


def _to_list_array(clouds: list[torch.Tensor | None], width: int) -> pa.ListArray:
    """Convert `clouds` to nested lists. None becomes an empty list."""
    tensors = [torch.empty(0) if cloud is None else cloud.float().cpu() for cloud in clouds]
    values = torch.cat([tensor.flatten() for tensor in tensors]).numpy()
    offsets = pa.array(accumulate(map(len, tensors), initial=0), pa.int32())
    return pa.ListArray.from_arrays(offsets, pa.FixedSizeListArray.from_arrays(values, width))


def read_dump(path: Path) -> Iterator[Embedded]:
    with pq.ParquetFile(path) as file:
        for index in range(file.num_row_groups):
            group = file.read_row_group(index)
            records = group.drop_columns(["id", *_CLOUDS]).to_pylist()
            for record, *clouds in zip(records, *group.select(_CLOUDS).columns, strict=True):
                points, prefix = map(_to_tensor, clouds)
                yield Embedded(
                    **record, points=points, prefix_points=prefix if len(prefix) else None
                )


def _to_tensor(cloud: pa.ListScalar) -> torch.Tensor:
    width = cloud.type.value_type.list_size
    return torch.tensor(cloud.values.flatten().to_numpy()).reshape(-1, width)
