"""Vectors as values, so that a kernel can write its formula once for many lanes.

Operators work lane by lane, and a number beside a vector stands for that number in every lane, in the vector's type.
Comparisons give a vector of booleans. LLVM maps each operation to the processor at hand.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global

from .decorators import intrinsic
from .intrinsics import INT, WORD, Context, Operands, Signature, Typed, call_llvm, data_of

Vector = Any  # in annotations; it exists only inside kernels

_INSTRUCTIONS = {  # for integers, and for floats
    "add": ("add", "fadd"), "sub": ("sub", "fsub"), "mul": ("mul", "fmul"), "truediv": (None, "fdiv"),
    "and": ("and_", None), "or": ("or_", None), "xor": ("xor", None), "lshift": ("shl", None), "rshift": ("lshr", None),
}  # fmt: skip
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


class VectorType(types.Type):
    def __init__(self, dtype: types.Type, n_lanes: int) -> None:
        self.dtype, self.n_lanes = dtype, n_lanes
        super().__init__(f"Vector({dtype}, {n_lanes})")

    def spread(self, context: Context, builder: ir.IRBuilder, value: ir.Value, kind: types.Type) -> ir.Value:
        if isinstance(kind, VectorType):
            return value
        return repeated(builder, context.cast(builder, value, kind, self.dtype), self.n_lanes)

    def operate(self, builder: ir.IRBuilder, name: str, first: ir.Value, second: ir.Value) -> ir.Value:
        is_float = isinstance(self.dtype, types.Float)
        if name in _INSTRUCTIONS:
            return getattr(builder, str(_INSTRUCTIONS[name][is_float]))(first, second)
        if is_float:
            return (builder.fcmp_unordered if name == "ne" else builder.fcmp_ordered)(_COMPARISONS[name], first, second)
        return (builder.icmp_signed if self.dtype.signed else builder.icmp_unsigned)(_COMPARISONS[name], first, second)

    def pointer(self, context: Context, builder: ir.IRBuilder, array: types.Array, arguments: Operands) -> ir.Value:
        """To the lanes that start at an element of a contiguous array, counted as if it were flat."""
        if context.enable_boundscheck:
            size = context.make_array(array)(context, builder, arguments[0]).nitems
            cgutils.do_boundscheck(context, builder, builder.add(arguments[1], WORD(self.n_lanes - 1)), size)
        first = builder.gep(data_of(context, builder, array, arguments[0]), [arguments[1]])
        return builder.bitcast(first, context.get_value_type(self).as_pointer())


@extending.register_model(VectorType)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, models: Any, vector: VectorType) -> None:
        super().__init__(models, vector, ir.VectorType(models[vector.dtype].get_value_type(), vector.n_lanes))


def _vector_among(*operands: types.Type) -> VectorType | None:
    vectors = {operand for operand in operands if not isinstance(operand, types.Number)}
    return vector if len(vectors) == 1 and isinstance(vector := vectors.pop(), VectorType) else None


def _define(function: Callable[..., object], name: str) -> None:
    @infer_global(function)
    class Operation(AbstractTemplate):
        def generic(self, operands: tuple[types.Type, ...], _: object) -> Signature | None:
            if vector := _vector_among(*operands):
                return (vector if name in _INSTRUCTIONS else VectorType(types.boolean, vector.n_lanes))(*operands)
            return None

    @extending.lower_builtin(function, VectorType, types.Any)
    @extending.lower_builtin(function, types.Number, VectorType)
    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        vector: Any = _vector_among(*signature.args)
        operands = (vector.spread(context, builder, *each) for each in zip(arguments, signature.args, strict=True))
        return vector.operate(builder, name, *operands)


for _name in _INSTRUCTIONS | _COMPARISONS:
    _define(getattr(operator, f"__{_name}__"), _name)
for _name in _INSTRUCTIONS:
    _define(getattr(operator, f"__i{_name}__"), _name)


def repeated(builder: ir.IRBuilder, value: ir.Value, n_lanes: int) -> ir.Value:
    seed = builder.insert_element(ir.VectorType(value.type, n_lanes)(None), value, INT(0))
    return builder.shuffle_vector(seed, seed, ir.VectorType(INT, n_lanes)(None))


def _suffix(vector: ir.VectorType) -> str:
    return f"v{vector.count}{vector.element.intrinsic_name}"


@intrinsic
def spread(_: object, value: types.Type, n_lanes: types.Type) -> Typed:
    """A number in every lane."""
    vector = VectorType(types.unliteral(value), n_lanes.literal_value)
    return vector(vector.dtype, n_lanes), lambda _, builder, __, given: repeated(builder, given[0], vector.n_lanes)


@intrinsic
def lane_numbers(_: object, n_lanes: types.Type) -> Typed:
    """0, 1, 2, ... as uint32."""
    n = n_lanes.literal_value
    return VectorType(types.uint32, n)(n_lanes), lambda *_: ir.VectorType(INT, n)(list(range(n)))


@intrinsic
def load(_: object, array: types.Type, start: types.Type, n_lanes: types.Type) -> Typed:
    """`array.flat[start : start + n_lanes]` of a contiguous array."""
    vector = VectorType(array.dtype, n_lanes.literal_value)

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        return builder.load(vector.pointer(context, builder, array, arguments), align=1)

    return vector(array, types.intp, n_lanes), generate


@intrinsic
def store(_: object, array: types.Type, start: types.Type, vector: types.Type) -> Typed:
    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        builder.store(arguments[2], vector.pointer(context, builder, array, arguments), align=1)
        return context.get_dummy_value()

    return (types.none(array, types.intp, vector), generate) if array.dtype == vector.dtype else None


@intrinsic
def load_where(_: object, array: types.Type, start: types.Type, mask: types.Type, other: types.Type) -> Typed:
    """Like `load`, but a lane outside the mask reads nothing and gets `other`."""
    vector = VectorType(array.dtype, mask.n_lanes)

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        first = builder.gep(data_of(context, builder, array, arguments[0]), [arguments[1]])
        others = repeated(builder, arguments[3], vector.n_lanes)
        name = f"llvm.masked.load.{_suffix(others.type)}.p0"
        return call_llvm(builder, name, others.type, first, INT(1), arguments[2], others)

    return vector(array, types.intp, mask, array.dtype), generate


@intrinsic
def store_where(_: object, array: types.Type, start: types.Type, mask: types.Type, vector: types.Type) -> Typed:
    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        first = builder.gep(data_of(context, builder, array, arguments[0]), [arguments[1]])
        name = f"llvm.masked.store.{_suffix(arguments[3].type)}.p0"
        call_llvm(builder, name, ir.VoidType(), arguments[3], first, INT(1), arguments[2])
        return context.get_dummy_value()

    return (types.none(array, types.intp, mask, vector), generate) if array.dtype == vector.dtype else None


@intrinsic
def gather(_: object, array: types.Type, rows: types.Type, start: types.Type, n_lanes: types.Type) -> Typed:
    """`array[rows[start : start + n_lanes]]` for unsigned rows. One by one, which beats the processors' gathers."""
    vector = VectorType(array.dtype, n_lanes.literal_value)

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        def item(i: int, kind: types.Array, at: ir.Value) -> ir.Value:
            source = context.make_array(kind)(context, builder, arguments[i])
            pointer = cgutils.get_item_pointer(context, builder, kind, source, [at], False, context.enable_boundscheck)
            return context.unpack_value(builder, kind.dtype, pointer)

        lanes = context.get_value_type(vector)(None)
        for lane in range(vector.n_lanes):
            row = builder.zext(item(1, rows, builder.add(arguments[2], WORD(lane))), WORD)
            lanes = builder.insert_element(lanes, item(0, array, row), INT(lane))
        return lanes

    return vector(array, rows, types.intp, n_lanes), generate


@intrinsic
def cast_lanes(_: object, vector: types.Type, like: types.Type) -> Typed:
    """Each lane in the type of `like`, a dtype or an array."""
    source, result = vector.dtype, VectorType(like.dtype, vector.n_lanes)

    def generate(context: Context, builder: ir.IRBuilder, _: Signature, arguments: Operands) -> ir.Value:
        lanes, is_signed = context.get_value_type(result), getattr(source, "signed", False)
        if lanes == arguments[0].type:
            return arguments[0]
        grows = getattr(source, "bitwidth", 1) < result.dtype.bitwidth
        if isinstance(source, types.Float):
            name = "fptosi" if isinstance(result.dtype, types.Integer) else "fpext" if grows else "fptrunc"
        elif isinstance(result.dtype, types.Float):
            name = "sitofp" if is_signed else "uitofp"
        else:
            name = "trunc" if not grows else "sext" if is_signed else "zext"
        return getattr(builder, name)(arguments[0], lanes)

    return result(vector, like), generate


@intrinsic
def where(_: object, mask: types.Type, chosen: types.Type, other: types.Type) -> Typed:
    vector = _vector_among(chosen, other)

    def generate(context: Context, builder: ir.IRBuilder, signature: Signature, arguments: Operands) -> ir.Value:
        sides = zip(arguments[1:], signature.args[1:], strict=True)
        return builder.select(arguments[0], *(signature.return_type.spread(context, builder, *side) for side in sides))

    return vector and (vector(mask, chosen, other), generate)


@intrinsic
def compress(_: object, mask: types.Type, vector: types.Type) -> Typed:
    """The lanes in the mask, moved to the front. The others hold anything."""

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        lanes = arguments[1].type
        name = f"llvm.experimental.vector.compress.{_suffix(lanes)}"
        return call_llvm(builder, name, lanes, arguments[1], arguments[0], lanes(ir.Undefined))

    return vector(mask, vector), generate


def _shifted(builder: ir.IRBuilder, before: ir.Value, lanes: ir.Value, distance: int) -> ir.Value:
    n = lanes.type.count
    return builder.shuffle_vector(before, lanes, ir.VectorType(INT, n)(list(range(n - distance, 2 * n - distance))))


@intrinsic
def predecessors(_: object, before: types.Type, vector: types.Type) -> Typed:
    """Each lane's neighbour below. That of the first is the last of `before`."""
    return vector(vector, vector), lambda _, builder, __, lanes: _shifted(builder, lanes[0], lanes[1], 1)


@intrinsic
def running_sums(_: object, before: types.Type, vector: types.Type) -> Typed:
    """Each lane plus those below it, and plus the last of `before`."""

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        (earlier, sums), n = arguments, vector.n_lanes
        for power in range(n.bit_length() - 1):
            sums = vector.operate(builder, "add", sums, _shifted(builder, sums.type(None), sums, 1 << power))
        return vector.operate(builder, "add", sums, repeated(builder, builder.extract_element(earlier, INT(n - 1)), n))

    return vector(vector, vector), generate


@intrinsic
def as_bits(_: object, mask: types.Type) -> Typed:
    """A bit for each of up to 64 lanes, the first lowest."""

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(mask.n_lanes)), WORD)

    return types.uint64(mask), generate


@intrinsic
def count_true(_: object, mask: types.Type) -> Typed:
    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        return builder.zext(builder.ctpop(builder.bitcast(arguments[0], ir.IntType(mask.n_lanes))), WORD)

    return types.int64(mask), generate


def _reduction(vector: VectorType, name: str) -> Typed:
    """By halves. The order is fixed, so that no result depends on the processor."""

    def generate(_: Context, builder: ir.IRBuilder, __: Signature, arguments: Operands) -> ir.Value:
        lanes = arguments[0]
        while (half := lanes.type.count // 2) > 0:
            places = (ir.VectorType(INT, half)(list(range(first, first + half))) for first in (0, half))
            low, high = (builder.shuffle_vector(lanes, lanes, each) for each in places)
            lanes = vector.operate(builder, name, low, high)
            lanes = builder.select(lanes, low, high) if name in _COMPARISONS else lanes
        return builder.extract_element(lanes, INT(0))

    return vector.dtype(vector), generate


@intrinsic
def lane_sum(_: object, vector: types.Type) -> Typed:
    return _reduction(vector, "add")


@intrinsic
def lane_min(_: object, vector: types.Type) -> Typed:
    return _reduction(vector, "lt")


@intrinsic
def lane_max(_: object, vector: types.Type) -> Typed:
    return _reduction(vector, "gt")


@intrinsic
def lane_or(_: object, vector: types.Type) -> Typed:
    return _reduction(vector, "or")
