"""Named tuples that one variable can hold although their fields differ in type, as it can an integer and a float."""

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.typeconv import Conversion
from numba.extending import lower_cast, register_model

from .decorators import intrinsic
from .hooks import require
from .intrinsics import Context, Typed


class _Record(types.NamedTuple):
    def _is_like(self, other: types.Type) -> bool:
        return isinstance(other, types.BaseNamedTuple) and other.instance_class is self.instance_class

    def unify(self, context: Context, other: types.Type) -> types.Type | None:
        fields = list(map(context.unify_pairs, self, other)) if self._is_like(other) else [None]
        return None if None in fields else _Record(fields, self.instance_class)

    def can_convert_to(self, context: Context, other: types.Type) -> Conversion | None:
        conversions = list(map(context.can_convert, self, other)) if self._is_like(other) else [None]
        return None if None in conversions else max(Conversion.safe, *conversions)

    can_convert_from = can_convert_to


require(types.NamedTuple, "unify", "can_convert_to", "can_convert_from")
register_model(_Record)(models.TupleModel)


@lower_cast(_Record, _Record)
@lower_cast(_Record, types.BaseNamedTuple)
@lower_cast(types.BaseNamedTuple, _Record)
def _cast(
    context: Context, builder: ir.IRBuilder, source: types.Type, target: types.Type, record: ir.Value
) -> ir.Value:
    fields = zip(cgutils.unpack_tuple(builder, record), source, target, strict=True)
    return context.make_tuple(builder, target, [context.cast(builder, *field) for field in fields])


@intrinsic
def unifiable(_: object, record: types.Type) -> Typed:
    """The same named tuple, in a type that Numba unifies field by field."""
    return _Record(list(record), record.instance_class)(record), lambda _, __, ___, arguments: arguments[0]
