"""The inner loop of a product of two bit matrices, with all its sums in registers."""

from itertools import product

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .decorators import intrinsic
from .intrinsics import INT, WORD, Context, Operands, Signature, Typed, call_llvm, data_of

TILE = 4  # bit sets on each side: 16 sums and 8 operands fit in 32 vector registers
TILE_CELLS = TILE * TILE
VECTOR_WORDS = 8

_VECTOR = ir.VectorType(WORD, VECTOR_WORDS)


@intrinsic
def count_bits(_: object, word: types.Type) -> Typed:
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _pairwise_sums(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    """Each two neighbouring lanes added up, those of `first` and then those of `second`."""
    lanes = (ir.VectorType(INT, VECTOR_WORDS)(list(range(odd, 2 * VECTOR_WORDS, 2))) for odd in (0, 1))
    return builder.add(*(builder.shuffle_vector(first, second, each) for each in lanes))


@intrinsic
def count_shared(
    _: object, left: types.Type, right: types.Type, start: types.Type, stop: types.Type, out: types.Type
) -> Typed:
    """`out[i * TILE + j]` counts the bits that `left[i]` and `right[j]` share in the vectors `start` to `stop`."""

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        def vectors_of(side: int, i: int) -> ir.Value:
            sets = context.make_array(signature.args[side])(context, builder, arguments[side])
            first = cgutils.get_item_pointer(context, builder, signature.args[side], sets, [WORD(i), WORD(0)])
            return builder.bitcast(first, _VECTOR.as_pointer())

        sides = [[vectors_of(side, i) for i in range(TILE)] for side in (0, 1)]
        totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in range(TILE_CELLS)]
        with cgutils.for_range_slice(builder, arguments[2], arguments[3], WORD(1)) as (index, _):
            loaded = [[builder.load(builder.gep(each, [index]), align=8) for each in side] for side in sides]
            for total, pair in zip(totals, product(*loaded), strict=True):
                shared = call_llvm(builder, f"llvm.ctpop.v{VECTOR_WORDS}i64", _VECTOR, builder.and_(*pair))
                builder.store(builder.add(builder.load(total), shared), total)
        sums = list(map(builder.load, totals))
        while len(sums) * VECTOR_WORDS > TILE_CELLS:
            sums = [_pairwise_sums(builder, *sums[i : i + 2]) for i in range(0, len(sums), 2)]
        cells = builder.bitcast(data_of(context, builder, out, arguments[4]), _VECTOR.as_pointer())
        for i, vector in enumerate(sums):
            builder.store(vector, builder.gep(cells, [WORD(i)]), align=8)
        return context.get_dummy_value()

    return types.none(left, right, types.intp, types.intp, out), generate
