"""Compiling each kernel in one piece.

Numba optimises and emits every function it meets, and then does so again inside each caller, which makes code in small
functions several times slower to compile. Here a *step* is only lowered to LLVM IR; the kernel that uses it is
optimised and emitted once.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate

from .hooks import overrides
from .passes import StepCompiler


@overrides
class _KernelLibrary(JITCodeLibrary):
    def add_ir_module(self, module: ir.Module) -> None:
        for function in module.functions:  # LLVM avoids 512-bit vectors unless asked; llvmlite's `add` has no such name
            if not function.is_declaration:
                set.add(function.attributes, '"prefer-vector-width"="512"')
        super().add_ir_module(module)

    def finalize(self) -> None:
        """Link each step once, however many others use it, and let LLVM see that nothing else can call it."""
        used = dict.fromkeys(_libraries_under(self))
        self._linking_libraries = [library for library in used if not isinstance(library, _StepLibrary)]
        steps = [library._final_module for library in used if isinstance(library, _StepLibrary)]
        for module in steps:
            self._final_module.link_in(module, preserve=True)
        for name in {function.name for module in steps for function in module.functions if not function.is_declaration}:
            with suppress(NameError):  # LLVM does not link a helper that nothing calls
                self._final_module.get_function(name).linkage = "internal"
        super().finalize()

    def _optimize_functions(self, module: ir.Module) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_unrolling = options.loop_interleaving = options.slp_vectorization = False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


@overrides
class _StepLibrary(_KernelLibrary):
    def add_ir_module(self, module: ir.Module) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._linking_libraries, self._finalized = list(dict.fromkeys(_libraries_under(self))), True


def _libraries_under(library: JITCodeLibrary) -> Iterator[JITCodeLibrary]:
    for used in library._linking_libraries:
        yield used
        yield from used._linking_libraries if isinstance(used, _StepLibrary) else ()


@overrides
class KernelCompiler(StepCompiler):
    def compile_extra(self, function: Callable[..., object]) -> compiler.CompileResult:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def _lower(body: Callable[..., Any], arguments: tuple[types.Type, ...], options: dict[str, object]) -> tuple[Any, Any]:
    """The step's signature, and the description of its code."""
    flags, context = compiler.Flags(), cpu_target.target_context
    cpu_target.options.parse_as_flags(flags, {**options, "no_cpython_wrapper": True})
    flags.no_compile = True
    library = _StepLibrary(context.codegen(), body.__name__)
    lowered = compiler.compile_extra(
        cpu_target.typing_context, context, body, arguments, None, flags, {}, library, StepCompiler
    )
    context.insert_user_function(lowered.fndesc, lowered.fndesc, [library])
    lowered.fndesc.typemap = lowered.fndesc.calltypes = None  # they would keep all of the step's IR alive
    return lowered.signature, lowered.fndesc


def step_type(name: str, choose: Callable[..., Any], options: dict[str, object]) -> types.Function:
    """The Numba type of a step whose body is `choose(*argument_types)`."""
    lowered: dict[tuple[types.Type, ...], Any] = {}

    class Call(AbstractTemplate):
        key = name

        def generic(self, arguments: tuple[types.Type, ...], _: Any) -> Any:
            arguments = tuple(map(types.unliteral, arguments))
            if arguments not in lowered:
                lowered[arguments] = _lower(choose(*arguments), arguments, options)
            return lowered[arguments][0]

        def get_impl_key(self, signature: Any) -> Any:
            return lowered[signature.args][1]

    return types.Function(Call)
