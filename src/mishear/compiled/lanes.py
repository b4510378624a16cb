"""Lanes: a few numbers of one type, which stay in the processor's vector registers.

Operators and `max` work lane by lane, with other lanes or a number on the right. A comparison sets
all of a lane's bits or none. numba vectorises a sum only if it may reorder it, and then machines
would round it differently: here the order is fixed. These functions run only inside kernels.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import intrinsic

Lanes = Any

_LANE = ir.IntType(32)
_BITS_OF_ONE = 0x3F800000


class _LanesType(types.Type):
    def __init__(self, dtype: types.Number, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype} x {count})")


@extending.register_model(_LanesType)
class _Vector(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, kind.count))


@intrinsic(prefer_literal=True)
def lanes(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """A constant `count` of items, from this offset in a contiguous array."""
    kind = _LanesType(array.dtype, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_place(context, builder, array, values[0], values[1], kind), align=1)

    return kind(array, types.int64, count), generate


@intrinsic
def item(_: Any, array: Any, offset: Any) -> Any:
    """The one at this offset in a contiguous array, without a look at its shape."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_place(context, builder, array, values[0], values[1], array.dtype))

    return array.dtype(array, types.int64), generate


@intrinsic
def signed_bytes(_: Any, number: Any) -> Any:
    """The eight bytes of an integer, the lowest first, as lanes of float32."""
    kind = _LanesType(types.float32, 8)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = builder.bitcast(values[0], ir.VectorType(ir.IntType(8), 8))
        return builder.sitofp(parts, context.get_value_type(kind))

    return kind(types.int64), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, items: Any) -> Any:
    """Write a tuple of numbers and lanes, from this offset in a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        at = values[1]
        for kind, value in zip(items, cgutils.unpack_tuple(builder, values[2]), strict=True):
            stored = _converted(context, builder, value, kind, array.dtype)
            place = _place(context, builder, array, values[0], at, array.dtype)
            builder.store(stored, builder.bitcast(place, stored.type.as_pointer()), align=1)
            at = builder.add(at, at.type(getattr(kind, "count", 1)))

    return types.void(array, types.int64, items), generate


@intrinsic
def multiply_add(_: Any, values: Any, factor: Any, sums: Any) -> Any:
    """`values * factor + sums`, rounded once."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        operands = given[0], _spread(context, builder, given[1], factor, sums), given[2]
        return _call(builder, f"llvm.fma.v{sums.count}f32", *operands)

    return sums(values, factor, sums), generate


@intrinsic
def count_ones(_: Any, bits: Any) -> Any:
    """The bits that are set in an integer, or in each lane."""
    name = (
        f"v{bits.count}i{bits.dtype.bitwidth}"
        if isinstance(bits, _LanesType)
        else f"i{bits.bitwidth}"
    )
    return bits(bits), lambda _, builder, __, given: _call(builder, f"llvm.ctpop.{name}", *given)


@intrinsic
def true_lanes(_: Any, compared: Any) -> Any:
    """A bit for each lane of a comparison."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        signs = builder.icmp_signed("<", given[0], given[0].type(None))
        return builder.zext(builder.bitcast(signs, ir.IntType(compared.count)), ir.IntType(64))

    return types.int64(compared), generate


@intrinsic
def total(_: Any, values: Any) -> Any:
    return values.dtype(values), partial(_fold, operator.add)


@intrinsic
def largest(_: Any, values: Any) -> Any:
    return values.dtype(values), partial(_fold, max)


def _fold(operation: Any, context: Any, builder: Any, signature: Any, given: Any) -> Any:
    (vector,) = given
    while half := vector.type.count // 2:
        halves = [_shuffle(builder, vector, range(first, first + half)) for first in (0, half)]
        vector = _apply(operation, builder, *halves)
    return builder.extract_element(vector, _LANE(0))


_ARITHMETIC = {getattr(operator, name): name for name in ("add", "sub", "mul", "and_", "xor")}
_COMPARISONS = {operator.eq: "==", operator.ne: "!="}


def _apply(operation: Any, builder: Any, left: Any, right: Any) -> Any:
    real = not isinstance(left.type.element, ir.IntType)
    compare = builder.fcmp_ordered if real else builder.icmp_signed
    if operation is max:
        return builder.select(compare(">", left, right), left, right)
    if operation in _COMPARISONS:
        return builder.sext(compare(_COMPARISONS[operation], left, right), left.type)
    return getattr(builder, "f" * real + _ARITHMETIC[operation])(left, right)


def _define(operation: Callable[..., Any]) -> None:
    @extending.type_callable(operation)
    def result(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, _LanesType) else None

    @extending.lower_builtin(operation, _LanesType, types.Any)
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        right = _spread(context, builder, given[1], signature.args[1], signature.args[0])
        return _apply(operation, builder, given[0], right)


for _operation in (*_ARITHMETIC, *_COMPARISONS, max):
    _define(_operation)


def _converted(context: Any, builder: Any, value: Any, kind: Any, dtype: Any) -> Any:
    if isinstance(kind, _LanesType):
        wanted = context.get_value_type(_LanesType(dtype, kind.count))
        return value if kind.dtype == dtype else builder.sitofp(value, wanted)
    if kind == types.boolean and dtype == types.float32:  # Choosing between floats takes a branch.
        return builder.select(value, _LANE(_BITS_OF_ONE), _LANE(0))
    return context.cast(builder, value, kind, dtype)


def _spread(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    if isinstance(kind, _LanesType):
        return value
    number = context.cast(builder, value, kind, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(None), number, _LANE(0))
    return _shuffle(builder, first, [0] * wanted.count)


def _place(context: Any, builder: Any, kind: Any, array: Any, offset: Any, holding: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(first, context.get_value_type(holding).as_pointer())


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(order))(list(order)))


def _call(builder: Any, name: str, *operands: Any) -> Any:
    kind = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)
