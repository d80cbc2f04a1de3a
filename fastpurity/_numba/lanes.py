"""Filling the lanes of vectors from a table, and adding them up."""

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .decorators import intrinsic
from .intrinsics import INT, WORD, Context, Operands, Signature, Typed, data_of

GATHERED = 16  # rows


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
        builder.store(
            vector, builder.bitcast(data_of(context, builder, out, arguments[3]), vector.type.as_pointer()), 1
        )
        return context.get_dummy_value()

    return types.none(table, types.intp, types.intp, out), generate
