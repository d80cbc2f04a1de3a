"""Filling the lanes of vectors from a table, and adding them up."""

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .decorators import intrinsic
from .intrinsics import INT, WORD, Context, Operands, Signature, Typed, vectors_in

GATHERED = 16  # rows
SQUARE = 8  # words: a cache line


@intrinsic
def loosely_added(_: object, total: types.Type, amount: types.Type) -> Typed:
    """`total + amount`, where a loop may add up in any order. That order is fixed once the kernel is compiled."""
    signature = types.float64(types.float64, types.float64)
    return signature, lambda _, builder, __, arguments: builder.fadd(*arguments, flags=["reassoc", "nsz"])


@intrinsic
def gather_column(_: object, table: types.Type, row: types.Type, column: types.Type, out: types.Type) -> Typed:
    """`out[:GATHERED] = table[row : row + GATHERED, column]`, without LLVM's gather and scatter, which are slower."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        source = context.make_array(table)(context, builder, arguments[0])
        vector = ir.VectorType(context.get_data_type(table.dtype), GATHERED)(None)
        for lane in range(GATHERED):
            at = [builder.add(arguments[1], WORD(lane)), arguments[2]]
            item = builder.load(cgutils.get_item_pointer(context, builder, table, source, at))
            vector = builder.insert_element(vector, item, INT(lane))
        builder.store(vector, vectors_in(context, builder, out, arguments[3], vector.type), align=1)
        return context.get_dummy_value()

    return types.none(table, types.intp, types.intp, out), generate


@intrinsic
def transpose_words(_: object, address: types.Type, stride: types.Type, out: types.Type, column: types.Type) -> Typed:
    """The first SQUARE words of SQUARE rows, which start `stride` bytes apart, as those columns of `out`."""
    vector = ir.VectorType(WORD, SQUARE)

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        starts = (builder.add(arguments[0], builder.mul(arguments[1], WORD(i))) for i in range(SQUARE))
        rows = [builder.load(builder.inttoptr(start, vector.as_pointer()), align=1) for start in starts]
        for bit in (4, 2, 1):  # each round swaps one bit of the row's number with that of the lane's
            for i in (i for i in range(SQUARE) if not i & bit):
                low = [lane + SQUARE - bit if lane & bit else lane for lane in range(SQUARE)]
                picks = (ir.VectorType(INT, SQUARE)([lane + offset for lane in low]) for offset in (0, bit))
                rows[i], rows[i + bit] = [builder.shuffle_vector(rows[i], rows[i + bit], each) for each in picks]
        target = context.make_array(out)(context, builder, arguments[2])
        for i, row in enumerate(rows):
            first = cgutils.get_item_pointer(context, builder, out, target, [WORD(i), arguments[3]])
            builder.store(row, builder.bitcast(first, vector.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(types.intp, types.intp, out, types.intp), generate
