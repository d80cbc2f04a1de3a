"""Vector steps of the search of a tree node, on 32-bit keys and on rows of float64 sums."""

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .decorators import intrinsic
from .intrinsics import DOUBLE, INT, WORD, Context, Operands, Signature, Typed, call_llvm, data_of
from .vectors import repeated, vectors_in

KEY_LANES = 16
PLACE_LANES = 32  # two registers, so that no addition waits for the one before
CLASS_LANES = 8


@intrinsic
def keep_lanes(
    _: object,
    keys: types.Type,
    start: types.Type,
    stop: types.Type,
    low: types.Type,
    reach: types.Type,
    payload: types.Type,
    out: types.Type,
) -> Typed:
    """Of KEY_LANES positions from `start`, keep those before `stop` whose key is at most `reach` past `low`.

    Their `payload` goes to the front of `out`, and their number is returned. Whole vectors are read and written.
    """

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        lanes = ir.VectorType(INT, KEY_LANES)

        def loaded(i: int) -> ir.Value:
            first = builder.gep(data_of(context, builder, signature.args[i], arguments[i]), [arguments[1]])
            return builder.load(builder.bitcast(first, lanes.as_pointer()), align=4)

        n_left = builder.sub(arguments[2], arguments[1])
        n_left = builder.trunc(
            builder.select(builder.icmp_signed("<", n_left, WORD(KEY_LANES)), n_left, WORD(KEY_LANES)), INT
        )
        offsets = builder.sub(loaded(0), repeated(builder, arguments[3], KEY_LANES))
        kept = builder.and_(
            builder.icmp_unsigned("<=", offsets, repeated(builder, arguments[4], KEY_LANES)),
            builder.icmp_signed("<", lanes(list(range(KEY_LANES))), repeated(builder, n_left, KEY_LANES)),
        )
        packed = call_llvm(
            builder, f"llvm.experimental.vector.compress.v{KEY_LANES}i32", lanes, loaded(5), kept, lanes(ir.Undefined)
        )
        builder.store(packed, vectors_in(context, builder, out, arguments[6], lanes), align=4)
        return builder.zext(builder.ctpop(builder.bitcast(kept, ir.IntType(KEY_LANES))), WORD)

    return types.int64(keys, types.int64, types.int64, types.uint32, types.uint32, payload, out), generate


@intrinsic
def count_smaller(_: object, words: types.Type, start: types.Type, n_words: types.Type, places: types.Type) -> Typed:
    """For PLACE_LANES int32 words from `start`, write how many of the first `n_words` are smaller."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        lanes = ir.VectorType(INT, PLACE_LANES)
        first_word, first_place = (
            data_of(context, builder, words, arguments[0]),
            data_of(context, builder, places, arguments[3]),
        )
        own = builder.load(builder.bitcast(builder.gep(first_word, [arguments[1]]), lanes.as_pointer()), align=4)
        counts = cgutils.alloca_once_value(builder, lanes(None))
        with cgutils.for_range(builder, arguments[2]) as loop:
            other = repeated(builder, builder.load(builder.gep(first_word, [loop.index])), PLACE_LANES)
            builder.store(
                builder.sub(builder.load(counts), builder.sext(builder.icmp_signed("<", other, own), lanes)), counts
            )
        builder.store(
            builder.load(counts), builder.bitcast(builder.gep(first_place, [arguments[1]]), lanes.as_pointer()), align=4
        )
        return context.get_dummy_value()

    return types.none(words, types.int64, types.int64, places), generate


@intrinsic
def add_four(_: object, sums: types.Type, row: types.Type, amounts: types.Type, source: types.Type) -> Typed:
    """`sums[row] += amounts[source]` in one instruction. Both have rows of four floats."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        four = ir.VectorType(DOUBLE, 4)
        total = builder.gep(vectors_in(context, builder, sums, arguments[0], four), [arguments[1]])
        amount = builder.gep(vectors_in(context, builder, amounts, arguments[2], four), [arguments[3]])
        builder.store(builder.fadd(builder.load(total, align=8), builder.load(amount, align=8)), total, align=8)
        return context.get_dummy_value()

    return types.none(sums, types.int64, amounts, types.int64), generate


def _sum_of_lanes(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    """In a fixed order, so that no result depends on the processor."""
    while (half := vector.type.count // 2) > 0:
        low, high = (ir.VectorType(INT, half)(list(range(first, first + half))) for first in (0, half))
        vector = builder.fadd(builder.shuffle_vector(vector, vector, low), builder.shuffle_vector(vector, vector, high))
    return builder.extract_element(vector, INT(0))


@intrinsic
def sum_lanes(_: object, amounts: types.Type, n_amounts: types.Type) -> Typed:
    """The sum of a multiple of CLASS_LANES floats."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        lanes = ir.VectorType(DOUBLE, CLASS_LANES)
        start, total = (
            vectors_in(context, builder, amounts, arguments[0], lanes),
            cgutils.alloca_once_value(builder, lanes(None)),
        )
        with cgutils.for_range(builder, builder.udiv(arguments[1], WORD(CLASS_LANES))) as loop:
            builder.store(
                builder.fadd(builder.load(total), builder.load(builder.gep(start, [loop.index]), align=8)), total
            )
        return _sum_of_lanes(builder, builder.load(total))

    return types.float64(amounts, types.int64), generate


@intrinsic
def add_and_deviate(_: object, sums: types.Type, amounts: types.Type, shares: types.Type, total: types.Type) -> Typed:
    """`sums += amounts`, and then `sum((sums - shares * total) ** 2)`. Their length is a multiple of CLASS_LANES."""

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        lanes = ir.VectorType(DOUBLE, CLASS_LANES)
        starts = [vectors_in(context, builder, signature.args[i], arguments[i], lanes) for i in range(3)]
        n_vectors = builder.udiv(context.make_array(sums)(context, builder, arguments[0]).nitems, WORD(CLASS_LANES))
        squares = cgutils.alloca_once_value(builder, lanes(None))
        with cgutils.for_range(builder, n_vectors) as loop:
            old, amount, share = (builder.load(builder.gep(start, [loop.index]), align=8) for start in starts)
            new = builder.fadd(old, amount)
            builder.store(new, builder.gep(starts[0], [loop.index]), align=8)
            deviation = builder.fsub(new, builder.fmul(share, repeated(builder, arguments[3], CLASS_LANES)))
            builder.store(builder.fadd(builder.load(squares), builder.fmul(deviation, deviation)), squares)
        return _sum_of_lanes(builder, builder.load(squares))

    return types.float64(sums, amounts, shares, types.float64), generate


@intrinsic
def extremes(_: object, keys: types.Type, origin: types.Type) -> Typed:
    """The first and the last of a multiple of KEY_LANES keys, in an order that starts at `origin` and wraps round."""

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        lanes, names = ir.VectorType(INT, KEY_LANES), ("umin", "umax")
        start, shift = (
            vectors_in(context, builder, keys, arguments[0], lanes),
            repeated(builder, arguments[1], KEY_LANES),
        )
        n_vectors = builder.udiv(context.make_array(keys)(context, builder, arguments[0]).nitems, WORD(KEY_LANES))
        ends = [cgutils.alloca_once_value(builder, lanes([neutral] * KEY_LANES)) for neutral in (-1, 0)]
        with cgutils.for_range(builder, n_vectors) as loop:
            offsets = builder.sub(builder.load(builder.gep(start, [loop.index]), align=4), shift)
            for name, end in zip(names, ends, strict=True):
                builder.store(
                    call_llvm(builder, f"llvm.{name}.v{KEY_LANES}i32", lanes, builder.load(end), offsets), end
                )
        reduced = [
            call_llvm(builder, f"llvm.vector.reduce.{name}.v{KEY_LANES}i32", INT, builder.load(end))
            for name, end in zip(names, ends, strict=True)
        ]
        return context.make_tuple(
            builder, signature.return_type, [builder.zext(builder.add(each, arguments[1]), WORD) for each in reduced]
        )

    return types.UniTuple(types.int64, 2)(keys, types.uint32), generate
