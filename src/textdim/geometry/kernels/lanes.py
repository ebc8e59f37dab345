"""Vector operations on 64 consecutive 32-bit integers, which Numba's vectoriser does not find.

They are portable LLVM, and check no bounds. Arrays must be contiguous, and `start` counts from an
array's first element whatever its shape. Numba's cache does not see edits here: touch the kernels.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

LANES = 64
_VECTOR = ir.VectorType(ir.IntType(32), LANES)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


@intrinsic
def lower(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """Set the target's lanes to the signed minimum of both, and return their unsigned minimum."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        own = _pointer(context, builder, target, *values[:2])
        old = builder.load(own, align=4)
        new = builder.load(_pointer(context, builder, source, *values[2:]), align=4)
        lowered = builder.select(builder.icmp_signed("<", old, new), old, new)
        builder.store(lowered, own, align=4)
        kind, name = ir.FunctionType(_VECTOR.element, [_VECTOR]), "llvm.vector.reduce.umin.v64i32"
        return builder.call(get_or_insert_function(builder.module, kind, name), [lowered])

    return types.uint32(target, types.intp, source, types.intp), build


def _comparison(operator: str) -> Any:
    def compare(_: Any, array: Any, start: Any, value: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            lanes = builder.load(_pointer(context, builder, array, *values[:2]), align=4)
            first = builder.insert_element(_VECTOR(None), values[2], _VECTOR.element(0))
            repeated = builder.shuffle_vector(first, first, _VECTOR(None))
            return builder.bitcast(builder.icmp_signed(operator, lanes, repeated), ir.IntType(64))

        return types.uint64(array, types.intp, types.int32), build

    return intrinsic(compare)


# (array, start, value): a bit for each lane that compares so.
equal, below = _comparison("=="), _comparison("<")


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def first_bit(_: Any, mask: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build
