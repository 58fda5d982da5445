# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""What the matrix product needs and numba lacks: a vector in a register, and BLAS in place.

Each function is for @compiled loops only, and gives its signature and the LLVM code for a call.
`a` is a `Matrix`.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic, models, register_model

LANES = 8

_intrinsic: Any = intrinsic  # numba's own hints count the first parameter, which callers omit


class _Lanes(types.Type):
    """The values of one entry of a matrix."""

    def __init__(self, number):
        self.number = number
        super().__init__(f"lanes({number})")


@register_model(_Lanes)
class _Register(models.PrimitiveModel):
    def __init__(self, manager, lanes):
        number = manager.lookup(lanes.number).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


@_intrinsic
def zeros(_, a):
    def emit(context, builder, signature, arguments):
        return context.get_constant_null(signature.return_type)

    return _Lanes(a[0].dtype)(a), emit


@_intrinsic
def load(_, a, i, j):
    def emit(context, builder, signature, arguments):
        return builder.load(_entry(context, builder, a, *arguments), align=4)

    return _Lanes(a[0].dtype)(a, types.intp, types.intp), emit


@_intrinsic
def store(_, a, i, j, value):
    def emit(context, builder, signature, arguments):
        builder.store(arguments[3], _entry(context, builder, a, *arguments[:3]), align=4)

    return types.none(a, types.intp, types.intp, value), emit


@_intrinsic
def add_product(_, total, x, y):
    def emit(context, builder, signature, arguments):
        fused = ["contract"]
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=fused), flags=fused)

    return total(total, x, y), emit


def _entry(context, builder, kind, a, i, j):
    numbers, _, _, down, across = cgutils.unpack_tuple(builder, a)
    data = context.make_array(kind[0])(context, builder, numbers).data
    entry = builder.gep(data, [builder.add(builder.mul(i, down), builder.mul(j, across))])
    return builder.bitcast(entry, context.get_value_type(_Lanes(kind[0].dtype)).as_pointer())


def _blas(routine):
    """SciPy's routine, in the precision of `like`. It takes a tuple of Fortran's arguments.

    numba's np.dot would add a second to compiling, and double the time of a small product.
    """
    names = {types.float32: f"s{routine}", types.float64: f"d{routine}"}
    for name in names.values():
        address = get_cython_function_address("scipy.linalg.cython_blas", name)
        binding.add_symbol(f"overfit_{name}", address)

    @_intrinsic
    def call(_, like, values):
        def emit(context, builder, signature, arguments):
            pairs = zip(values, cgutils.unpack_tuple(builder, arguments[1]), strict=True)
            pointers = [_by_reference(context, builder, *pair) for pair in pairs]
            kind = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
            symbol = f"overfit_{names[like.dtype]}"
            builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), pointers)

        return types.none(like, values), emit

    return call


def _by_reference(context, builder, kind, value):
    """A letter or a 32-bit integer is the first bytes of a 64-bit one, wherever numba runs."""
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    return cgutils.alloca_once_value(builder, value)


gemm, gemv = _blas("gemm"), _blas("gemv")
