"""Feature values of any type as integers in the same order."""

from llvmlite import ir
from numba import types

from .decorators import intrinsic
from .intrinsics import WORD, Context, Operands, Signature, Typed

LOWEST_KEY, HIGHEST_KEY = -(1 << 63), (1 << 63) - 1


def _mirrored(builder: ir.IRBuilder, bits: ir.Value) -> ir.Value:
    """Sign and magnitude as two's complement, or the other way round."""
    negated = builder.sub(bits.type(-1 << bits.type.width - 1), bits)
    return builder.select(builder.icmp_signed("<", bits, bits.type(0)), negated, bits)


@intrinsic
def order_key(_: object, value: types.Type) -> Typed:
    """An int64 that orders as the value does. The two float zeros share one."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        if isinstance(value, types.Float):
            return builder.sext(_mirrored(builder, builder.bitcast(arguments[0], ir.IntType(value.bitwidth))), WORD)
        if value == types.uint64:
            return builder.xor(arguments[0], WORD(LOWEST_KEY))
        is_narrow = isinstance(value, types.Integer | types.Boolean)
        return context.cast(builder, arguments[0], value, types.int64) if is_narrow else arguments[0]

    return types.int64(value), generate


@intrinsic
def value_of(_: object, key: types.Type, like: types.Type) -> Typed:
    """The inverse of `order_key`, in the type of the array `like`."""
    kind = like.dtype

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        word = builder.trunc(arguments[0], ir.IntType(getattr(kind, "bitwidth", 64)))
        if isinstance(kind, types.Float):
            return builder.bitcast(_mirrored(builder, word), context.get_value_type(kind))
        return builder.xor(word, WORD(LOWEST_KEY)) if kind == types.uint64 else word

    return kind(types.int64, like), generate


@intrinsic
def floored_mean(_: object, below: types.Type, above: types.Type) -> Typed:
    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        halve = builder.ashr if getattr(below, "signed", True) else builder.lshr
        return builder.add(builder.and_(*arguments), halve(builder.xor(*arguments), arguments[0].type(1)))

    return below(below, below), generate


@intrinsic
def greatest_like(_: object, value: types.Type) -> Typed:
    """The greatest integer, date or duration of a value's type."""
    return value(value), lambda _, builder, __, arguments: arguments[0].type(getattr(value, "maxval", HIGHEST_KEY))
