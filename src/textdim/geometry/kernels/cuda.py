"""The kernels in Triton. Each launch serves a whole batch of clouds."""

import math

import torch
import triton
import triton.language as tl
from torch import Tensor

# Up to this many columns fit the registers of one warp, whose minima need no barrier.
_COLUMNS_PER_WARP = 1024
_POINTS_PER_PROGRAM = 8


def tree_lengths(padded: Tensor, members: Tensor, owners: Tensor, draws: Tensor) -> Tensor:
    _, rows, width = padded.shape
    lengths = padded.new_empty(len(owners), dtype=torch.float64)
    block = triton.next_power_of_2(width)
    with torch.cuda.device_of(padded):
        prim[(len(owners),)](
            *(padded, members.view(torch.uint8), owners, draws, lengths, rows, width, block),
            num_warps=max(block // _COLUMNS_PER_WARP, 1),
            enable_fp_fusion=True,
        )
    return lengths


def nearest(padded: Tensor, kept: Tensor, k: int) -> Tensor:
    among_kept = padded[:, :, : kept.shape[1]].masked_fill(~kept[:, None], math.inf)
    return among_kept.topk(k, largest=False).indices


def tight_local_dimensions(
    padded: Tensor, kept: Tensor, columns: Tensor, epsilons: Tensor
) -> Tensor:
    (_, rows, width), k = padded.shape, columns.shape[2]
    dimensions = padded.new_empty(kept.shape, dtype=torch.float64)
    sizes = rows, width, k, _POINTS_PER_PROGRAM, triton.next_power_of_2(k)
    with torch.cuda.device_of(padded):
        tle[(kept.numel() // _POINTS_PER_PROGRAM,)](
            padded, columns.contiguous(), epsilons, dimensions, *sizes, enable_fp_fusion=True
        )
    return dimensions.where(kept, 0)


@triton.jit
def prim(
    padded: tl.tensor,
    members: tl.tensor,
    owners: tl.tensor,
    draws: tl.tensor,
    lengths: tl.tensor,
    rows: tl.tensor,
    width: tl.tensor,
    block: tl.constexpr,
) -> None:
    """One program grows one tree. A point that is not in it, or no longer to reach, holds -1."""
    tree = tl.program_id(0)
    column = tl.arange(0, block)
    inside = column < width
    matrix = padded + tl.load(owners + tree) * rows * width
    member = tl.load(members + tl.load(draws + tree) * width + column, mask=inside, other=0) != 0
    reach = tl.where(member, float("inf"), -1.0)
    newest = tl.min(tl.where(member, column, block), axis=0)
    left = tl.sum(member.to(tl.int32), axis=0)
    length = tl.zeros((), tl.float64)
    while left > 1:
        row = tl.load(matrix + newest * width + column, mask=inside, other=0.0)
        reach = tl.where(column == newest, -1.0, tl.minimum(reach, row))
        # Read without a sign, the bits of -1 come after those of any distance.
        bits = reach.to(tl.uint32, bitcast=True)
        shortest = tl.min(bits, axis=0)
        newest = tl.min(tl.where(bits == shortest, column, block), axis=0)
        length += tl.sqrt_rn(shortest.to(tl.float32, bitcast=True)).to(tl.float64)
        left -= 1
    tl.store(lengths + tree, length)


@triton.jit
def _scaled_distance(first: tl.tensor, second: tl.tensor, between: tl.tensor) -> tl.tensor:
    linear = first + between - second
    root = tl.sqrt(linear * linear + 4 * between * (1 - first))
    outward = linear >= 0
    numerator = tl.where(outward, 2 * between, root - linear)
    return numerator / tl.where(outward, root + linear, 2 * (1 - first))


@triton.jit
def tle(
    padded: tl.tensor,
    columns: tl.tensor,
    epsilons: tl.tensor,
    dimensions: tl.tensor,
    rows: tl.tensor,
    width: tl.tensor,
    k: tl.constexpr,
    points: tl.constexpr,
    lanes: tl.constexpr,
) -> None:
    """One program takes a few points of one cloud, with a lane for each of their neighbours."""
    start = tl.program_id(0).to(tl.int64) * points
    cloud = start // rows
    point = start + tl.arange(0, points)[:, None]
    lane = tl.arange(0, lanes)[None, :]
    matrix, own = padded + cloud * rows * width, padded + point * width
    near = tl.load(columns + point * k + tl.minimum(lane, k - 1))
    squared_radius = tl.load(own + tl.load(columns + point * k + k - 1))
    shortest = tl.load(epsilons + cloud).to(tl.float32) / tl.sqrt(squared_radius)
    scale = 1 / squared_radius
    second = tl.minimum(tl.load(own + near) * scale, 1.0)
    counted = (lane < k) & (tl.sqrt(second) >= shortest)
    measurements = counted.to(tl.int32)
    pair_logs = tl.zeros((points, lanes), tl.float32)
    for neighbour in range(k):
        other = tl.load(columns + point * k + neighbour)
        first = tl.minimum(tl.load(own + other) * scale, 1.0)
        between = tl.load(matrix + other * width + near) * scale
        s = _scaled_distance(first, second, between)
        t = _scaled_distance(first, second, 2 * (first + second) - between)
        usable = (lane < k) & (lane != neighbour) & (s >= shortest) & (t >= shortest)
        pair_logs += tl.log(tl.where(usable, s * t, 1.0))
        measurements += usable.to(tl.int32)
    pair_sum = tl.sum(pair_logs, axis=1)
    total = pair_sum + tl.sum(tl.log(tl.where(counted, second, 1.0)), axis=1)
    dimension = tl.where(pair_sum < -1e-4, -2 * tl.sum(measurements, axis=1) / total, 0.0)
    tl.store(dimensions + start + tl.arange(0, points), dimension.to(tl.float64))
