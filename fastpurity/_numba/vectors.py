"""Loops that LLVM will not vectorise by itself, written with its portable vector types."""

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .decorators import intrinsic
from .intrinsics import BYTE, DOUBLE, INT, WORD, Context, Operands, Signature, Typed, call_llvm, data_of
from .simd import repeated

LANES = 64
WIDE_LANES = 256  # several registers, so that no addition waits for the one before


def vectors_in(
    context: Context, builder: ir.IRBuilder, array_type: types.Array, array: ir.Value, vector: ir.Type
) -> ir.Value:
    return builder.bitcast(data_of(context, builder, array_type, array), vector.as_pointer())


@intrinsic
def count_equal(_: object, block: types.Type, n_vectors: types.Type, value: types.Type) -> Typed:
    """How many of `n_vectors * WIDE_LANES` bytes equal `value`. Lanes count in bytes, so 255 vectors at most."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        lanes, wanted = ir.VectorType(BYTE, WIDE_LANES), repeated(builder, arguments[2], WIDE_LANES)
        vectors = vectors_in(context, builder, block, arguments[0], lanes)
        matches = cgutils.alloca_once_value(builder, lanes(None))
        with cgutils.for_range(builder, arguments[1]) as loop:
            equal = builder.icmp_unsigned("==", builder.load(builder.gep(vectors, [loop.index]), align=1), wanted)
            builder.store(builder.add(builder.load(matches), builder.zext(equal, lanes)), matches)
        widened = builder.zext(builder.load(matches), ir.VectorType(INT, WIDE_LANES))
        return builder.zext(call_llvm(builder, f"llvm.vector.reduce.add.v{WIDE_LANES}i32", INT, widened), WORD)

    return types.int64(block, types.intp, types.uint8), generate


@intrinsic
def lanes_within(_: object, block: types.Type, first: types.Type, reach: types.Type) -> Typed:
    """A bit for each of the first LANES integers: is it at most `reach` past `first`, wrapping round?"""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        lanes = ir.VectorType(arguments[1].type, LANES)
        vector = builder.load(vectors_in(context, builder, block, arguments[0], lanes), align=1)
        offsets = builder.sub(vector, repeated(builder, arguments[1], LANES))
        return builder.bitcast(builder.icmp_unsigned("<=", offsets, repeated(builder, arguments[2], LANES)), WORD)

    return types.uint64(block, block.dtype, block.dtype), generate


@intrinsic
def exchange_terms(
    _: object,
    classes: types.Type,
    moves: types.Type,
    terms: types.Type,
    total: types.Type,
    firsts: types.Type,
    seconds: types.Type,
) -> Typed:
    """Keep a running `total` of `terms` while `moves[i]` replaces `terms[classes[i]]`. All are rows of four floats.

    `firsts[i]` and `seconds[i]` get the sums of the total's first and last two, before that move.
    """

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        row, codes = ir.VectorType(DOUBLE, 4), context.make_array(classes)(context, builder, arguments[0])
        moves_at, terms_at, total_at, *halves_at = (
            vectors_in(context, builder, signature.args[i], arguments[i], row if i < 4 else DOUBLE) for i in range(1, 6)
        )
        running = cgutils.alloca_once_value(builder, builder.load(total_at, align=8))
        with cgutils.for_range(builder, codes.nitems) as loop:
            code = builder.zext(builder.load(builder.gep(codes.data, [loop.index])), WORD)
            move, term = builder.gep(moves_at, [loop.index]), builder.gep(terms_at, [code])
            new, old, before = builder.load(move, align=8), builder.load(term, align=8), builder.load(running)
            builder.store(new, term, align=8)
            builder.store(builder.fadd(before, builder.fsub(new, old)), running)
            halves = builder.fadd(before, builder.shuffle_vector(before, before, ir.VectorType(INT, 4)([1, 0, 3, 2])))
            for half, out in enumerate(halves_at):
                builder.store(builder.extract_element(halves, INT(2 * half)), builder.gep(out, [loop.index]))
        builder.store(builder.load(running), total_at, align=8)
        return context.get_dummy_value()

    return (types.none(classes, moves, terms, total, firsts, seconds), generate) if classes.layout == "C" else None
