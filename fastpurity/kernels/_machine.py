"""Machine operations that Numba has no name for. The IR is portable: LLVM maps it to the processor at hand."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from ._jit import intrinsic

BYTE, INT, WORD, DOUBLE = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()

signed: Callable[[Any], Any] = np.int64  # Numba's `int` leaves an unsigned number unsigned


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _array_at(context: Any, builder: Any, array_type: Any, pointer: Any, shape: list[Any]) -> Any:
    item = context.get_data_type(array_type.dtype)
    strides = [WORD(context.get_abi_sizeof(item))]
    for extent in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], extent))
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(pointer, item.as_pointer())
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def data_of(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return context.make_array(array_type)(context, builder, array).data


def _scalar_type(like: Any) -> Any:
    return like.dtype if isinstance(like, types.DTypeSpec | types.Array) else types.unliteral(like)


@intrinsic
def stack_array(_: Any, size: Any, like: Any) -> Any:
    """An uninitialised array of constant size in the caller's frame. `like` is a dtype, a number or an array."""
    if not isinstance(size, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, _: Any) -> Any:
        item = context.get_data_type(signature.return_type.dtype)
        pointer = cgutils.alloca_once(builder, item, size.literal_value)
        pointer.align = 64
        return _array_at(context, builder, signature.return_type, pointer, [WORD(size.literal_value)])

    return types.Array(_scalar_type(like), 1, "C")(size, like), generate


@intrinsic
def array_at(_: Any, address: Any, shape: Any, like: Any) -> Any:
    """The memory at `address` as an array. `like` is a dtype, a number or an array."""
    shape = types.UniTuple(types.intp, len(shape))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], BYTE.as_pointer())
        return _array_at(context, builder, signature.return_type, pointer, cgutils.unpack_tuple(builder, arguments[1]))

    return types.Array(_scalar_type(like), len(shape), "C")(types.intp, shape, like), generate


@intrinsic
def window(_: Any, array: Any, start: Any, stop: Any) -> Any:
    """`array[start:stop]` for `0 <= start <= len(array)`, and `None` for `None`. Quicker to compile than a slice."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if array == types.none:
            return arguments[0]
        view = context.make_array(array)(context, builder, arguments[0])
        first, length = arguments[1], builder.extract_value(view.shape, 0)
        last = builder.select(builder.icmp_signed("<", arguments[2], length), arguments[2], length)
        view.data = cgutils.get_item_pointer(context, builder, array, view, [first] + [WORD(0)] * (array.ndim - 1))
        view.shape = builder.insert_value(view.shape, builder.sub(last, first), 0)
        view.nitems = functools.reduce(builder.mul, cgutils.unpack_tuple(builder, view.shape))
        return view._getvalue()

    return array(array, types.intp, types.intp), generate


@intrinsic
def address_of(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.ptrtoint(data_of(context, builder, array, arguments[0]), WORD)

    return types.intp(array), generate


@intrinsic
def word_at(_: Any, address: Any) -> Any:
    """Eight bytes at any alignment."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], WORD.as_pointer()), align=1)

    return types.uint64(types.intp), generate


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start loading a cache line. Any address is safe."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], BYTE.as_pointer())
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, INT(0), INT(2), INT(1))
        return context.get_dummy_value()

    return types.none(types.intp), generate


@intrinsic
def bits_of(_: Any, value: Any) -> Any:
    return types.int64(types.float64), lambda _, builder, __, arguments: builder.bitcast(arguments[0], WORD)


@intrinsic
def float_of(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), lambda _, builder, __, arguments: builder.bitcast(arguments[0], DOUBLE)


def _extreme(operator: str, first: Any, second: Any) -> Any:
    common = types.unliteral(first)

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        if isinstance(common, types.Float):
            return builder.select(builder.fcmp_ordered(operator, *arguments), *arguments)
        compare = builder.icmp_signed if getattr(common, "signed", True) else builder.icmp_unsigned
        return builder.select(compare(operator, *arguments), *arguments)

    return common(common, common), generate


@intrinsic
def least(_: Any, first: Any, second: Any) -> Any:
    """`min` as one instruction, in the type of `first`. A NaN gives `second`."""
    return _extreme("<", first, second)


@intrinsic
def most(_: Any, first: Any, second: Any) -> Any:
    """`max` as one instruction, in the type of `first`. A NaN gives `second`."""
    return _extreme(">", first, second)


@intrinsic
def polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """Horner's rule with fused multiply-adds. The constant term comes first."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        *lower, value = cgutils.unpack_tuple(builder, arguments[1])
        for coefficient in reversed(lower):
            value = call_llvm(builder, "llvm.fmuladd.f64", DOUBLE, value, arguments[0], coefficient)
        return value

    return types.float64(types.float64, coefficients), generate


@intrinsic
def distance(_: Any, low: Any, value: Any) -> Any:
    """`value - low` as an unsigned number, computed in the width of `value` so that vectors stay dense."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        difference = builder.sub(arguments[1], context.cast(builder, arguments[0], low, value))
        return builder.zext(difference, WORD)

    return (types.uint64(low, value), generate) if isinstance(value, types.Integer) else None


@intrinsic
def is_outside(_: Any, low: Any, size: Any, value: Any) -> Any:
    """`not low <= value < low + size` as one comparison in the width of `value`, for `size >= 1`."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        first, last = context.cast(builder, arguments[0], low, value), builder.sub(arguments[1], WORD(1))
        headroom = builder.zext(builder.sub(first.type(value.maxval), first), WORD)
        last = builder.select(builder.icmp_unsigned("<", last, headroom), last, headroom)
        return builder.icmp_unsigned(">", builder.sub(arguments[2], first), builder.trunc(last, first.type))

    return (types.boolean(low, types.int64, value), generate) if isinstance(value, types.Integer) else None


@intrinsic
def folded_product(_: Any, first: Any, second: Any) -> Any:
    """The two halves of a 128-bit product, XORed."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.xor(builder.trunc(product, WORD), builder.trunc(builder.lshr(product, wide(64)), WORD))

    return types.uint64(types.uint64, types.uint64), generate


@intrinsic
def bit_length(_: Any, number: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.sub(WORD(64), builder.ctlz(arguments[0], cgutils.false_bit))

    return types.int64(types.uint64), generate
