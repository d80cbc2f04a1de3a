"""Counting with vectors of bits: the inner loop of a product of two bit matrices, and that of a histogram."""

from functools import cache, reduce
from itertools import product

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .cache import target_features
from .decorators import intrinsic
from .intrinsics import INT, WORD, Context, Operands, Signature, Typed, call_llvm, vectors_in
from .simd import repeated

TILE = 4  # bit sets on each side: 16 sums and 8 operands fit in 32 vector registers
TILE_CELLS = TILE * TILE
VECTOR_WORDS = 8

VECTOR_ROWS = 64 * VECTOR_WORDS
GROUP_CODES = 8
_VECTOR = ir.VectorType(WORD, VECTOR_WORDS)


@intrinsic
def count_bits(_: object, word: types.Type) -> Typed:
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _count_in_lanes(builder: ir.IRBuilder, bits: ir.Value) -> ir.Value:
    return call_llvm(builder, f"llvm.ctpop.v{VECTOR_WORDS}i64", _VECTOR, bits)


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
                shared = _count_in_lanes(builder, builder.and_(*pair))
                builder.store(builder.add(builder.load(total), shared), total)
        sums = list(map(builder.load, totals))
        while len(sums) * VECTOR_WORDS > TILE_CELLS:
            sums = [_pairwise_sums(builder, *sums[i : i + 2]) for i in range(0, len(sums), 2)]
        cells = vectors_in(context, builder, out, arguments[4], _VECTOR)
        for i, vector in enumerate(sums):
            builder.store(vector, builder.gep(cells, [WORD(i)]), align=8)
        return context.get_dummy_value()

    return types.none(left, right, types.intp, types.intp, out), generate


def _bit_planes(builder: ir.IRBuilder, vectors: list[ir.Value]) -> list[ir.Value]:
    """Eight vectors of bytes as eight of bits, the lowest first, by transposing each 8 x 8 square."""
    for shift, byte in ((4, 0x0F), (2, 0x33), (1, 0x55)):
        distance, mask = (_VECTOR([each] * VECTOR_WORDS) for each in (shift, byte * 0x0101010101010101))
        for i in (i for i in range(8) if not i & shift):
            swapped = builder.and_(builder.xor(builder.lshr(vectors[i], distance), vectors[i + shift]), mask)
            vectors[i] = builder.xor(vectors[i], builder.shl(swapped, distance))
            vectors[i + shift] = builder.xor(vectors[i + shift], swapped)
    return vectors


def _spelling(builder: ir.IRBuilder, planes: list[ir.Value], code: ir.Value) -> ir.Value:
    """The rows whose bits in these planes are those of `code`."""
    flips = (builder.sub(builder.and_(builder.lshr(code, WORD(bit)), WORD(1)), WORD(1)) for bit in range(len(planes)))
    return reduce(builder.and_, map(builder.xor, planes, (repeated(builder, flip, VECTOR_WORDS) for flip in flips)))


@intrinsic
def count_by_bits(_: object, block: types.Type, n_groups: types.Type, totals: types.Type) -> Typed:
    """Count VECTOR_ROWS bytes, but for those from `n_groups * GROUP_CODES` on. A code has VECTOR_WORDS `totals`."""

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        rows = vectors_in(context, builder, block, arguments[0], _VECTOR)
        sums = vectors_in(context, builder, totals, arguments[2], _VECTOR)
        planes = _bit_planes(builder, [builder.load(builder.gep(rows, [WORD(i)]), align=1) for i in range(8)])
        endings = [_spelling(builder, planes[:3], WORD(code)) for code in range(GROUP_CODES)]
        with cgutils.for_range(builder, arguments[1]) as loop:
            group, first = _spelling(builder, planes[3:], loop.index), builder.mul(loop.index, WORD(GROUP_CODES))
            for code, ending in enumerate(endings):
                total = builder.gep(sums, [builder.add(first, WORD(code))])
                found = _count_in_lanes(builder, builder.and_(group, ending))
                builder.store(builder.add(builder.load(total, align=8), found), total, align=8)
        return context.get_dummy_value()

    return types.none(block, types.intp, totals), generate


@cache
def has_vector_popcount() -> bool:
    """Whether one instruction counts the bits in a vector's words. LLVM's stand-in takes seven."""
    return "+avx512vpopcntdq" in target_features()
