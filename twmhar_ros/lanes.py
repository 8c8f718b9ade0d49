"""Sixteen floats as one value, for Numba kernels whose sums must stay in registers.

Numba vectorises only long loops over memory. These are LLVM's plain vectors, which it maps onto
whatever the CPU has: one AVX-512 register, two of AVX2 or four of NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


# Callers leave out an intrinsic's first argument, which a type checker cannot know.
_instruction: Callable[[Callable], Any] = intrinsic
_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer()), vector


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    """The float32 or int8 values from `index` on in an array's memory. Nothing checks its end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, vector = _pointer(context, builder, array, *arguments)
        values = builder.load(pointer, align=1)
        return values if vector == _VECTOR else builder.sitofp(values, _VECTOR)

    return _lanes(array, types.intp), generate


@_instruction
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    """Writes from `index` on in a float32 array's memory. Nothing checks its end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, array, *arguments[:2])[0], align=1)

    return types.none(array, types.intp, _lanes), generate


@_instruction
def spread(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), generate


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)

    @lower_builtin(operation, _Lanes, _Lanes)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=("contract",))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
