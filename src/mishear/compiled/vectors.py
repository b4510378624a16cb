"""Arithmetic on rows of WIDTH float32, which stay in the processor's vector registers.

numba vectorises a sum only if it may reorder it, and then machines would round it differently.
These functions run only inside kernels.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 32
_ROW, _LANE = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)


@intrinsic
def store(_: Any, array: Any, start: Any, numbers: Any) -> Any:
    """Write a tuple of numbers, of any types, to `array[start:]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = builder.gep(_data(context, builder, array, values[0]), [values[1]])
        for at, kind in enumerate(numbers):
            number = context.cast(builder, builder.extract_value(values[2], at), kind, array.dtype)
            builder.store(number, builder.gep(first, [_LANE(at)]))

    return types.void(array, types.int64, numbers), generate


@intrinsic
def add_rows(_: Any, rows: Any, weights: Any, start: Any, stop: Any, base: Any, out: Any) -> Any:
    """`out[:] = base + weights[start:stop] @ rows[start:stop]`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        table, factors, initial, result = (
            _data(context, builder, signature.args[at], values[at]) for at in (0, 1, 4, 5)
        )
        total = cgutils.alloca_once_value(builder, _load(builder, initial))
        with cgutils.for_range_slice(builder, values[2], values[3], values[2].type(1)) as (at, _):
            factor = builder.load(builder.gep(factors, [at]))
            factor = builder.insert_element(_ROW(None), factor, _LANE(0))
            term = builder.fmul(_lanes(builder, factor, [0] * WIDTH), _load(builder, table, at))
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), builder.bitcast(result, _ROW.as_pointer()), align=4)

    return types.void(rows, weights, types.int64, types.int64, base, out), generate


@intrinsic
def floored_dot(_: Any, rows: Any, row: Any, inputs: Any, floors: Any) -> Any:
    """`rows[row] @ maximum(inputs, floors)`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, given, least = (
            _data(context, builder, signature.args[at], values[at]) for at in (0, 2, 3)
        )
        given, least = _load(builder, given), _load(builder, least)
        floored = builder.select(builder.fcmp_ordered(">", given, least), given, least)
        terms = builder.fmul(floored, _load(builder, table, values[1]))
        while half := terms.type.count // 2:
            halves = (_lanes(builder, terms, range(first, first + half)) for first in (0, half))
            terms = builder.fadd(*halves)
        return builder.extract_element(terms, _LANE(0))

    return types.float32(rows, types.int64, inputs, floors), generate


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _load(builder: Any, data: Any, row: Any = None) -> Any:
    rows = builder.bitcast(data, _ROW.as_pointer())
    return builder.load(rows if row is None else builder.gep(rows, [row]), align=4)


def _lanes(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(list(lanes)))
