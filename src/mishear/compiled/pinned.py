"""Hand a kernel a whole NamedTuple of arrays as one pointer.

numba unpacks a tuple at every call from Python, and copies it into every call between compiled
functions. With dozens of arrays, that is most of a single call's time and of compilation. Its own
remedy, a structref, needs the reference counting that kernels do without.

So the tuple is described once, in 64-bit cells: one for a number, and for an array its address,
size, shape and strides. An extension type reads a field from those cells.
"""

from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate

Fields = TypeVar("Fields", bound=tuple)

_CELL = ir.IntType(64)
_TYPES: dict[Any, Any] = {}


def pin(fields: Fields) -> Fields:
    """A stand-in whose fields a kernel reads by name. They are arrays, numbers or tuples.

    A field that is itself pinned need not be described again, which saves time.
    """
    return cast(Fields, _Pinned(fields))


class _Pinned:
    def __init__(self, fields: Any) -> None:
        vars(self).update(fields._asdict())
        self._fields = fields
        self._described, self._outline = _describe(fields), _outline(fields)
        self._cells = np.array(self._described, np.int64)
        self._address = self._cells.ctypes.data

    @cached_property
    def _numba_type_(self) -> types.Type:
        if self._outline not in _TYPES:
            _TYPES[self._outline] = PinnedType(numba.typeof(self._fields))
        return _TYPES[self._outline]

    def __reduce__(self) -> tuple[Any, ...]:
        return pin, (self._fields,)


def _describe(value: Any) -> list[int]:
    if isinstance(value, tuple):
        return [cell for field in value for cell in _describe(field)]
    if isinstance(value, np.ndarray):
        return [value.ctypes.data, value.size, *value.shape, *value.strides]
    if isinstance(value, _Pinned):
        return value._described
    if type(value) is int:
        return [value]
    return [np.frombuffer(np.array(value).tobytes().ljust(8, b"\0"), np.int64).item()]


def _outline(value: Any) -> Any:
    """All that decides its type, found in a fraction of the time that numba takes."""
    if isinstance(value, tuple):
        return type(value), *map(_outline, value)
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return (_Pinned, value._outline) if isinstance(value, _Pinned) else type(value)


def _count_cells(kind: Any) -> int:
    if isinstance(kind, PinnedType):
        return _count_cells(kind.fields)
    if isinstance(kind, types.BaseTuple):
        return sum(map(_count_cells, kind))
    return 2 + 2 * kind.ndim if isinstance(kind, types.Array) else 1


def _starts(fields: Any, first: int = 0) -> list[int]:
    """The cell at which each field of a tuple starts."""
    return list(accumulate(map(_count_cells, fields), initial=first))[:-1]


class PinnedType(types.Type):
    def __init__(self, fields: Any) -> None:
        self.fields = fields
        super().__init__(f"Pinned{fields.instance_class.__name__}")

    @property
    def key(self) -> Any:
        return self.fields

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "Pinned", (self.fields,)

    def field(self, name: str) -> tuple[Any, int]:
        """Its type, and the cell at which it starts."""
        at = self.fields.fields.index(name)
        kind, start = self.fields[at], _starts(self.fields)[at]
        return PinnedType(kind) if isinstance(kind, types.BaseNamedTuple) else kind, start


@extending.register_model(PinnedType)
class _Pointer(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _CELL.as_pointer())


@extending.unbox(PinnedType)
def _unbox(kind: Any, pinned: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(pinned, "_address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), _CELL.as_pointer())
    c.pyapi.decref(address)
    return extending.NativeValue(pointer)


@extending.infer_getattr
class _FieldTypes(AttributeTemplate):
    key = PinnedType

    def generic_resolve(self, pinned: PinnedType, name: str) -> Any:
        return pinned.field(name)[0] if name in pinned.fields.fields else None


@extending.lower_getattr_generic(PinnedType)
def _read_field(context: Any, builder: Any, pinned: PinnedType, cells: Any, name: str) -> Any:
    return _read(context, builder, cells, *pinned.field(name))


def _read(context: Any, builder: Any, cells: Any, kind: Any, start: int) -> Any:
    if isinstance(kind, types.BaseTuple):
        items = zip(kind, _starts(kind, start), strict=True)
        return context.make_tuple(
            builder, kind, [_read(context, builder, cells, *i) for i in items]
        )
    pointer, model = builder.gep(cells, [_CELL(start)]), context.data_model_manager[kind]
    if isinstance(kind, PinnedType):
        return pointer
    if not isinstance(kind, types.Array):
        return model.from_data(builder, _load(builder, pointer, model.get_data_type()))

    members = ("data", "nitems", "shape", "strides")
    layout = [context.get_value_type(model.get_type(member)) for member in members]
    described = _load(builder, pointer, ir.LiteralStructType(layout))
    itemsize = _CELL(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    array = model.set(builder, context.get_constant_null(kind), itemsize, "itemsize")
    for at, member in enumerate(members):
        array = model.set(builder, array, builder.extract_value(described, at), member)
    return array


def _load(builder: Any, pointer: Any, layout: Any) -> Any:
    """Cells never change, which lets the compiler take their loads out of loops."""
    value = builder.load(builder.bitcast(pointer, layout.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value
