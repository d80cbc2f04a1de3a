"""Machine operations that Numba has no name for. The IR is portable: LLVM maps it to the processor at hand."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.core.base import BaseContext
from numba.np.arrayobj import populate_array

from .decorators import intrinsic

Context: TypeAlias = BaseContext
Signature: TypeAlias = typing.Signature
Operands = Sequence[ir.Value]
Typed = tuple[Signature, Callable[..., ir.Value]] | None  # an intrinsic's types and code, or None if it does not apply

BYTE, INT, WORD, DOUBLE = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()

WORKSPACE_TOO_SMALL = "the workspace is too small; see make_workspace"

signed: Callable[[Any], Any] = np.int64  # Numba's `int` leaves an unsigned number unsigned


def call_llvm(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _array_at(
    context: Context, builder: ir.IRBuilder, array_type: types.Array, pointer: ir.Value, shape: Operands
) -> ir.Value:
    item = context.get_data_type(array_type.dtype)
    strides = [WORD(context.get_abi_sizeof(item))]
    for extent in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], extent))
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(pointer, item.as_pointer())
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def data_of(context: Context, builder: ir.IRBuilder, array_type: types.Array, array: ir.Value) -> ir.Value:
    return context.make_array(array_type)(context, builder, array).data


def vectors_in(
    context: Context, builder: ir.IRBuilder, array_type: types.Array, array: ir.Value, vector: ir.Type
) -> ir.Value:
    return builder.bitcast(data_of(context, builder, array_type, array), vector.as_pointer())


def _scalar_type(like: types.Type) -> types.Type:
    return like.dtype if isinstance(like, types.DTypeSpec | types.Array) else types.unliteral(like)


@intrinsic
def stack_array(_: object, size: types.Type, like: types.Type) -> Typed:
    """An uninitialised array of constant size in the caller's frame. `like` is a dtype, a number or an array."""
    if not isinstance(size, types.IntegerLiteral):
        return None

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, _: Operands) -> ir.Value:
        item = context.get_data_type(signature.return_type.dtype)
        pointer = cgutils.alloca_once(builder, item, size.literal_value)
        pointer.align = 64
        return _array_at(context, builder, signature.return_type, pointer, [WORD(size.literal_value)])

    return types.Array(_scalar_type(like), 1, "C")(size, like), generate


@intrinsic
def array_at(_: object, address: types.Type, shape: types.Type, like: types.Type) -> Typed:
    """The memory at `address` as an array. `like` is a dtype, a number or an array."""
    shape = types.UniTuple(types.intp, len(shape))

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        pointer = builder.inttoptr(arguments[0], BYTE.as_pointer())
        return _array_at(context, builder, signature.return_type, pointer, cgutils.unpack_tuple(builder, arguments[1]))

    return types.Array(_scalar_type(like), len(shape), "C")(types.intp, shape, like), generate


def _rounded_to_line(builder: ir.IRBuilder, n_bytes: ir.Value) -> ir.Value:
    return builder.and_(builder.add(n_bytes, WORD(63)), WORD(-64))


@intrinsic
def take(_: object, free: types.Type, shape: types.Type, like: types.Type) -> Typed:
    """An uninitialised array from the front of the contiguous vector `free`, and the bytes that remain.

    `shape` is a length or a tuple, and `like` a dtype, a number or an array. Raises if there is no room.
    """
    is_tuple = isinstance(shape, types.BaseTuple)
    taken = types.Array(_scalar_type(like), len(shape) if is_tuple else 1, "C")
    remaining = types.uint8[::1]

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        extents = cgutils.unpack_tuple(builder, arguments[1]) if is_tuple else [arguments[1]]
        room = context.make_array(free)(context, builder, arguments[0])
        address, item_size = (
            builder.ptrtoint(room.data, WORD),
            context.get_abi_sizeof(context.get_data_type(taken.dtype)),
        )
        # With both ends rounded to a cache line, LLVM knows that the next array is aligned, and drops its rounding.
        start = _rounded_to_line(builder, address)
        stop = builder.add(start, _rounded_to_line(builder, functools.reduce(builder.mul, extents, WORD(item_size))))
        end = builder.add(address, builder.mul(room.nitems, room.itemsize))
        with builder.if_then(builder.icmp_unsigned(">", stop, end), likely=False):
            context.call_conv.return_user_exc(builder, ValueError, (WORKSPACE_TOO_SMALL,))
        array = _array_at(context, builder, taken, builder.inttoptr(start, BYTE.as_pointer()), extents)
        rest = _array_at(
            context, builder, remaining, builder.inttoptr(stop, BYTE.as_pointer()), [builder.sub(end, stop)]
        )
        return context.make_tuple(builder, signature.return_type, [array, rest])

    extents = types.UniTuple(types.intp, len(shape)) if is_tuple else types.intp
    return types.Tuple((taken, remaining))(free, extents, like), generate


@intrinsic
def window(_: object, array: types.Type, start: types.Type, stop: types.Type) -> Typed:
    """`array[start:stop]` for `0 <= start <= len(array)`, and `None` for `None`. Quicker to compile than a slice."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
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
def address_of(_: object, array: types.Type) -> Typed:
    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        return builder.ptrtoint(data_of(context, builder, array, arguments[0]), WORD)

    return types.intp(array), generate


@intrinsic
def word_at(_: object, address: types.Type) -> Typed:
    """Eight bytes at any alignment."""

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        return builder.load(builder.inttoptr(arguments[0], WORD.as_pointer()), align=1)

    return types.uint64(types.intp), generate


@intrinsic
def prefetch(_: object, address: types.Type) -> Typed:
    """Start loading a cache line. Any address is safe."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        pointer = builder.inttoptr(arguments[0], BYTE.as_pointer())
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, INT(0), INT(2), INT(1))
        return context.get_dummy_value()

    return types.none(types.intp), generate


@intrinsic
def bits_of(_: object, value: types.Type) -> Typed:
    return types.int64(types.float64), lambda _, builder, __, arguments: builder.bitcast(arguments[0], WORD)


@intrinsic
def float_of(_: object, bits: types.Type) -> Typed:
    return types.float64(types.int64), lambda _, builder, __, arguments: builder.bitcast(arguments[0], DOUBLE)


def _extreme(operator: str, first: types.Type, second: types.Type) -> Typed:
    common = types.unliteral(first)

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        if isinstance(common, types.Float):
            return builder.select(builder.fcmp_ordered(operator, *arguments), *arguments)
        compare = builder.icmp_signed if getattr(common, "signed", True) else builder.icmp_unsigned
        return builder.select(compare(operator, *arguments), *arguments)

    return common(common, common), generate


@intrinsic
def lesser(_: object, first: types.Type, second: types.Type) -> Typed:
    """`min` as one instruction, in the type of `first`. A NaN gives `second`."""
    return _extreme("<", first, second)


@intrinsic
def greater(_: object, first: types.Type, second: types.Type) -> Typed:
    """`max` as one instruction, in the type of `first`. A NaN gives `second`."""
    return _extreme(">", first, second)


@intrinsic
def polynomial(_: object, x: types.Type, coefficients: types.Type) -> Typed:
    """Horner's rule with fused multiply-adds. The constant term comes first."""

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        *lower, value = cgutils.unpack_tuple(builder, arguments[1])
        for coefficient in reversed(lower):
            value = call_llvm(builder, "llvm.fmuladd.f64", DOUBLE, value, arguments[0], coefficient)
        return value

    return types.float64(types.float64, coefficients), generate


@intrinsic
def distance(_: object, low: types.Type, value: types.Type) -> Typed:
    """`value - low` as an unsigned number, computed in the width of `value` so that vectors stay dense."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        difference = builder.sub(arguments[1], context.cast(builder, arguments[0], low, value))
        return builder.zext(difference, WORD)

    return (types.uint64(low, value), generate) if isinstance(value, types.Integer) else None


@intrinsic
def is_outside(_: object, low: types.Type, size: types.Type, value: types.Type) -> Typed:
    """`not low <= value < low + size` as one comparison in the width of `value`, for `size >= 1`."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        first, last = context.cast(builder, arguments[0], low, value), builder.sub(arguments[1], WORD(1))
        headroom = builder.zext(builder.sub(first.type(value.maxval), first), WORD)
        last = builder.select(builder.icmp_unsigned("<", last, headroom), last, headroom)
        return builder.icmp_unsigned(">", builder.sub(arguments[2], first), builder.trunc(last, first.type))

    return (types.boolean(low, types.int64, value), generate) if isinstance(value, types.Integer) else None


@intrinsic
def folded_product(_: object, first: types.Type, second: types.Type) -> Typed:
    """The two halves of a 128-bit product, XORed."""

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.xor(builder.trunc(product, WORD), builder.trunc(builder.lshr(product, wide(64)), WORD))

    return types.uint64(types.uint64, types.uint64), generate


@intrinsic
def bit_length(_: object, number: types.Type) -> Typed:
    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        return builder.sub(WORD(64), builder.ctlz(arguments[0], cgutils.false_bit))

    return types.int64(types.uint64), generate
