"""From a kernel's bytecode to LLVM IR, by a shorter way than Numba's.

Kernels have no closures, `with`, array expressions or reference counts, so the passes for those are left out. Loops,
indexing and arithmetic, which are most of their code, are typed once and lowered to far fewer instructions.
"""

from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler, lowering, typed_passes, untyped_passes
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.ir import Assign
from numba.core.ir_utils import build_definitions
from numba.core.ssa import reconstruct_ssa

from .hooks import overrides


class _Remembering:
    """A typing context that resolves each call once. Inference asks again in each of its rounds."""

    def __init__(self, context: Any) -> None:
        self._context, self._signatures = context, dict[object, Any]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, options: Any) -> Any:
        if (call := (function, *arguments, *dict(options).items())) in self._signatures:
            return self._signatures[call]
        signature = self._context.resolve_function_type(function, arguments, options)
        # The code of an overload follows the flags of whoever resolved it last, which may be a user's `fastmath`.
        if signature and (
            type(function) is not types.Function or function.get_impl_key(signature) == function.typing_key
        ):
            self._signatures[call] = signature
        return signature


_remembering = cache(_Remembering)


def _start_loop(builder: ir.IRBuilder, span: ir.Value) -> ir.Value:
    start, stop, step = cgutils.unpack_tuple(builder, span, 3)
    place = cgutils.alloca_once_value(builder, start)
    return cgutils.make_anonymous_struct(builder, [place, stop, step, place])


def _next_in_loop(builder: ir.IRBuilder, iterator: ir.Value) -> ir.Value:
    place, stop, step = cgutils.unpack_tuple(builder, iterator, 3)
    item, rises = builder.load(place), builder.icmp_signed(">", step, step.type(0))
    builder.store(builder.add(item, step, flags=["nsw"]), place)
    exists = builder.select(rises, builder.icmp_signed("<", item, stop), builder.icmp_signed(">", item, stop))
    return cgutils.make_anonymous_struct(builder, [item, exists])


def _item(lower: Any, array: Any, index: Any, signature: Any) -> ir.Value | None:
    """The address of one number in a plain array, or `None` for any other indexing."""
    (kind, index_type, *_), builder, context = signature.args, lower.builder, lower.context
    is_tuple = isinstance(index_type, types.BaseTuple)
    axes = tuple(index_type) if is_tuple else (index_type,)
    is_plain = type(kind) is types.Array and kind.aligned and isinstance(kind.dtype, types.Number)
    is_item = is_plain and len(axes) == kind.ndim and all(isinstance(axis, types.Integer) for axis in axes)
    if context.enable_boundscheck or not is_item:
        return None
    value, position = lower.loadvar(array.name), lower._cast_var(index, index_type)
    field = context.data_model_manager[kind].get_field_position
    shape = [builder.extract_value(value, [field("shape"), i]) for i in range(kind.ndim)]
    strides = [builder.extract_value(value, [field("strides"), i]) for i in range(kind.ndim * (kind.layout == "A"))]
    positions = list(cgutils.unpack_tuple(builder, position)) if is_tuple else [position]
    for i, axis in enumerate(axes):
        positions[i] = at = context.cast(builder, positions[i], axis, types.intp)
        if axis.signed:
            positions[i] = builder.select(builder.icmp_signed("<", at, at.type(0)), builder.add(at, shape[i]), at)
    data = builder.extract_value(value, field("data"))
    return cgutils.get_item_pointer2(context, builder, data, shape, strides, kind.layout, positions)


def _unchanging(blocks: dict[int, Any]) -> set[str]:
    """The variables that are assigned once, on the way to all their uses. Blocks are lowered in their labels' order."""
    dominators, origins, others = compute_cfg_from_blocks(blocks).dominators(), dict[str, int](), set[str]()
    for label in sorted(blocks):
        for statement in blocks[label].body:
            for variable in statement.list_vars():
                is_set = isinstance(statement, Assign) and variable is statement.target
                if is_set and variable.name not in origins:
                    origins[variable.name] = label
                elif is_set or origins.get(variable.name) not in dominators.get(label, ()):
                    others.add(variable.name)
    return origins.keys() - others


@overrides
class _Builder(ir.IRBuilder):
    def extract_value(self, whole: ir.Value, index: int | list[int], name: str = "") -> ir.Value:
        """Most structures are taken apart by the code that built them, which then needs no instruction."""
        path = [index] if isinstance(index, int) else list(index)
        while path and isinstance(whole, ir.InsertValue) and len(whole.indices) == 1:
            whole, path = (whole.value, path[1:]) if whole.indices[0] == path[0] else (whole.aggregate, path)
        return super().extract_value(whole, path, name) if path else whole


@overrides
class _Lower(lowering.Lower):
    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.builder = _Builder(self.entry_block)

    def _find_singly_assigned_variable(self) -> None:
        """Numba keeps a variable on the stack if it outlives its block. Here only those that change are."""
        self._singly_assigned_vars, self._values = _unchanging(self.blocks), dict[str, ir.Value]()

    def storevar(self, value: ir.Value, name: str, argidx: int | None = None) -> None:
        if name in self._singly_assigned_vars:
            self._values[name] = value
        else:
            self._alloca_var(name, self.typeof(name))
            self.builder.store(value, self.varmap[name])

    def loadvar(self, name: str) -> ir.Value:
        if name in self._values:
            return self._values[name]
        self._alloca_var(name, self.typeof(name))
        return self.builder.load(self.varmap[name])

    def lower_expr(self, result: types.Type, expression: Any) -> ir.Value:
        operation, builder = expression.op, self.builder
        if operation == "getiter" and result == types.range_iter64_type:
            return _start_loop(builder, self.loadvar(expression.value.name))
        if operation == "iternext" and self.typeof(expression.value.name) == types.range_iter64_type:
            return _next_in_loop(builder, self.loadvar(expression.value.name))
        if operation in ("pair_first", "pair_second"):
            return builder.extract_value(self.loadvar(expression.value.name), int(operation == "pair_second"))
        if operation == "call" and result == types.range_state64_type:
            limits, word = [self._cast_var(each, types.int64) for each in expression.args], ir.IntType(64)
            start, stop, step = [word(0), *limits, word(1)] if len(limits) == 1 else [*limits, word(1)][:3]
            return cgutils.make_anonymous_struct(builder, [start, stop, step])
        return super().lower_expr(result, expression)

    def lower_binop(self, result: types.Type, expression: Any, _: object) -> ir.Value:
        signature, context = self.fndesc.calltypes[expression], self.context
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        generate = context.get_function(context.typing_context.resolve_value_type(expression.fn), signature)
        return context.cast(self.builder, generate(self.builder, operands), signature.return_type, result)

    def lower_getitem(self, result: types.Type, expression: Any, array: Any, index: Any, signature: Any) -> ir.Value:
        if (item := _item(self, array, index, signature)) is None:
            return super().lower_getitem(result, expression, array, index, signature)
        return self.context.cast(self.builder, self.builder.load(item), signature.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> ir.Value:
        if (item := _item(self, array, index, signature)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind, _, given = signature.args
        return self.builder.store(
            self.context.cast(self.builder, self._cast_var(value, given), given, kind.dtype), item
        )


@register_pass(mutates_CFG=False, analysis_only=False)
@overrides
class _Lowering(typed_passes.NativeLowering):
    _name = "fastpurity_lowering"
    lowering_class = _Lower


@register_pass(mutates_CFG=True, analysis_only=False)
@overrides
class _WithPhis(untyped_passes.ReconstructSSA):
    """Numba's two passes also work out the variables' lifetimes, which only generators and reference counts need."""

    _name = "fastpurity_with_phis"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = reconstruct_ssa(state.func_ir)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
@overrides
class _WithoutPhis(typed_passes.PreLowerStripPhis):
    _name = "fastpurity_without_phis"

    def run_pass(self, state: Any) -> bool:
        self._strip_phi_nodes(state.func_ir)
        return True


@overrides
class StepCompiler(compiler.Compiler):
    def define_pipelines(self) -> list[PassManager]:
        self.state.typingctx, passes = _remembering(self.state.typingctx), PassManager("nopython")
        for each in (
            untyped_passes.TranslateByteCode, untyped_passes.FixupArgs,
            untyped_passes.RewriteSemanticConstants, untyped_passes.DeadBranchPrune, untyped_passes.GenericRewrites,
            _WithPhis, typed_passes.NopythonTypeInference, _WithoutPhis,
            typed_passes.AnnotateTypes, _Lowering, typed_passes.NoPythonBackend,
        ):  # fmt: skip
            passes.add_pass(each, each.name())
        passes.finalize()
        return [passes]
