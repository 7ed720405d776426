"""Passing the solver's tuples of arrays between kernels as one pointer each.

numba passes a tuple field by field and an array as seven numbers, so each call would carry
hundreds of arguments, and compiling those takes longer than compiling the arithmetic. Through
`as_pointer`, a vector is its bare address and a matrix is indexed ``matrix[row][column]``.
Neither has a length, slices or negative indices.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
)

from statscope.sparse.kernels.simd import inlined_kernel


class TuplePointerType(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"pointer to {target}")


class RowPointerType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.row = types.CPointer(dtype)
        super().__init__(f"rows of {dtype}")


@register_model(TuplePointerType)
class _TuplePointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: TuplePointerType) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@register_model(RowPointerType)
class _RowPointerModel(models.StructModel):
    def __init__(self, manager: Any, kind: RowPointerType) -> None:
        super().__init__(manager, kind, [("first", kind.row), ("width", types.intp)])


@intrinsic
def _allocate_on_stack(typing: Any, fields: Any) -> Any:
    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Hiding where the pointer comes from lets its fields be read as constants.
        address = cgutils.alloca_once_value(builder, values[0])
        identity = ir.FunctionType(address.type, [address.type])
        return builder.asm(identity, "", "=r,0,~{memory}", [address], side_effect=True)

    return TuplePointerType(fields)(fields), generate_ir


@inlined_kernel
def as_pointer(fields: Any) -> Any:
    """A pointer to a named tuple, valid until the caller returns. Do not call it in a loop."""
    return _allocate_on_stack(fields)


@infer_getattr
class _FieldType(AttributeTemplate):
    key = TuplePointerType

    def generic_resolve(self, pointer: TuplePointerType, name: str) -> Any:
        field = pointer.target[pointer.target.fields.index(name)]
        if isinstance(field, types.Array):
            assert field.layout == "C"
            return types.CPointer(field.dtype) if field.ndim == 1 else RowPointerType(field.dtype)
        return TuplePointerType(field) if isinstance(field, types.BaseNamedTuple) else field


@lower_getattr_generic(TuplePointerType)
def _lower_field_access(
    context: Any, builder: Any, pointer: TuplePointerType, value: Any, name: str
) -> Any:
    def load_field(*path: int) -> Any:
        loaded = builder.load(cgutils.gep_inbounds(builder, value, 0, position, *path))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded

    field = pointer.target[position := pointer.target.fields.index(name)]
    if isinstance(field, types.BaseNamedTuple):
        return cgutils.gep_inbounds(builder, value, 0, position)
    if not isinstance(field, types.Array):
        return load_field()
    part = context.data_model_manager[field].get_field_position
    first = load_field(part("data"))
    if field.ndim == 1:
        return first
    return cgutils.make_anonymous_struct(builder, [first, load_field(part("shape"), 1)])


@infer_global(operator.getitem)
class _RowType(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        rows, index = arguments
        is_row = isinstance(rows, RowPointerType) and isinstance(index, types.Integer)
        return rows.row(rows, types.intp) if is_row else None


@lower_builtin(operator.getitem, RowPointerType, types.Integer)
def _lower_row_access(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first, width = cgutils.unpack_tuple(builder, values[0], 2)
    return builder.gep(first, [builder.mul(values[1], width)])
