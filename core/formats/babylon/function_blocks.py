"""Defines the blocks that are functions, whose meaning follows from the types of their inputs.

Where the types are known beforehand, the function is chosen once. Otherwise it is chosen on each
read.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import nan
from typing import NamedTuple

from ...ops import REGISTRY
from ...runtime.node_context import NodeContext
from ...runtime.operands import Function, Operand, call, constant, item
from ...values import BOOL, DYNAMIC, FLOAT, FLOAT3, FLOAT4, FLOAT4X4, Value
from .block_definition import BlockInstance, BlockSockets, Config, block, instance_of, or_else
from .values import (
    CLASSES,
    QUATERNION,
    UNDEFINED,
    VECTORS,
    WIDTHS,
    Quaternion,
    ValueType,
    common_type,
    fit,
    to_number,
    type_of,
)


class Implementation(NamedTuple):
    """The function that a block computes for one combination of input types."""

    function: Function
    result_type: ValueType
    may_fail: bool = False
    """Whether the function returns None for a result that is not valid."""
    checked: Function | None = None
    """A slower function that returns None where `function` returns the default."""


Resolver = Callable[..., Implementation | None]
"""Returns the implementation for a configuration and input types, or None if Babylon throws."""


def gltf_function(op: str, *types: str) -> Function:
    """Return the function that a glTF operation computes for some types."""
    found: Function = REGISTRY[op].functions[types]
    return found


def gltf_description(op: str) -> str:
    """Return the description of a glTF operation."""
    return REGISTRY[op].description


def returning(value_type: ValueType, function: Function, may_fail: bool = False) -> Implementation:
    """Return an implementation that casts a function's plain tuples to a type's class."""
    if (cls := CLASSES.get(value_type)) is None:
        return Implementation(function, value_type, may_fail)
    return Implementation(
        lambda *each: (made := function(*each)) and cls(made), value_type, may_fail
    )


def with_converters(
    implementation: Implementation, converters: Sequence[Function | None]
) -> Implementation:
    """Return an implementation that first converts each argument that has a converter."""
    if not any(converters):
        return implementation
    function = implementation.function
    if len(converters) == 2:
        f, g = converters
        return implementation._replace(
            function=lambda a, b: function(f(a) if f else a, g(b) if g else b)
        )

    def converted(*values: Value) -> Value:
        return function(*[f(x) if f else x for f, x in zip(converters, values, strict=True)])

    return implementation._replace(function=converted)


def adapt_to_types(
    implementation: Implementation, wanted: Sequence[ValueType], given: Sequence[ValueType]
) -> Implementation | None:
    """Adapt an implementation for the `wanted` types to the `given` ones, or return None.

    Components that a value lacks count as NaN.
    """
    converters: list[Function | None] = []
    for want, value_type in zip(wanted, given, strict=True):
        if value_type == want or {want, value_type} == {QUATERNION, FLOAT4}:
            converters.append(None)
        elif want in (FLOAT, BOOL):
            converters.append(to_number if want == FLOAT else partial(fit, BOOL))
        elif want in VECTORS and value_type != UNDEFINED:
            converters.append(partial(_fit_or_nan, want))
        else:
            return None
    return with_converters(implementation, converters)


def _fit_or_nan(value_type: ValueType, value: Value) -> Value:
    return fit(value_type, value) or (nan,) * WIDTHS[value_type]


def define_function_block(
    name: str,
    description: str,
    inputs: Mapping[str, Value] | Callable[[Config], Mapping[str, Value]],
    default: Value | Callable[[Config], Value],
    resolve: Resolver,
    family: str,
    has_fixed_type: bool = False,
) -> None:
    """Define a block with the outputs `value` and `isValid`.

    `default` is its value when the result is not valid. With `has_fixed_type`, every result has the
    default's type.
    """

    def sockets(config: Config) -> BlockSockets:
        value = default(config) if callable(default) else default
        input_defaults = inputs(config) if callable(inputs) else inputs
        return BlockSockets(input_defaults, {"value": value, "isValid": False})

    def output_types(instance: BlockInstance) -> dict[str, ValueType]:
        value_types, otherwise = (
            list(instance.input_types.values()),
            type_of(instance.sockets.outputs["value"]),
        )
        if DYNAMIC in value_types:
            return {"value": otherwise if has_fixed_type else DYNAMIC}
        implementation = _resolve(instance, resolve, value_types)
        if implementation is None:
            return {"value": otherwise}
        return {
            "value": common_type(implementation.result_type, otherwise)
            if implementation.may_fail
            else implementation.result_type
        }

    def link(n: NodeContext) -> dict[str, Operand]:
        instance = instance_of(n)
        value_types, otherwise = (
            list(instance.input_types.values()),
            instance.sockets.outputs["value"],
        )
        is_known = DYNAMIC not in value_types
        implementation = (
            _resolve(instance, resolve, value_types)
            if is_known
            else _dynamic_implementation(instance, resolve, n.is_read("isValid"))
        )
        if implementation is None:
            return {"value": constant(otherwise), "isValid": constant(False)}
        result = call(implementation.function, n.operands())
        if implementation.checked:
            return {
                "value": result,
                "isValid": call(_is_defined, [call(implementation.checked, n.operands())]),
            }
        if not implementation.may_fail:
            return {"value": result, "isValid": constant(True)}
        return {"value": or_else(result, otherwise), "isValid": call(_is_defined, [result])}

    block(name, sockets, output_types, description=description, is_cached=True, family=family)(link)


def define_typed_block(
    name: str,
    description: str,
    inputs: Mapping[str, Value],
    default: Value,
    function: Function,
    family: str,
) -> None:
    """Define a function block whose inputs and result have the types of their defaults."""
    implementation, wanted = (
        returning(type_of(default), function),
        list(map(type_of, inputs.values())),
    )

    def resolve(_config: Config, *value_types: ValueType) -> Implementation | None:
        return adapt_to_types(implementation, wanted, value_types)

    define_function_block(name, description, inputs, default, resolve, family, has_fixed_type=True)


def define_multi_output_block(
    name: str,
    description: str,
    inputs: Mapping[str, Value],
    outputs: Mapping[str, Value],
    compute: Callable[[Config], Function],
    family: str,
) -> None:
    """Define a block whose function returns a tuple of outputs. If it fails, they are defaults."""
    wanted, defaults = list(map(type_of, inputs.values())), tuple(outputs.values())

    def resolve(config: Config, *value_types: ValueType) -> Implementation | None:
        return adapt_to_types(Implementation(compute(config), DYNAMIC), wanted, value_types)

    def link(n: NodeContext) -> Operand | dict[str, Operand]:
        instance = instance_of(n)
        value_types = list(instance.input_types.values())
        implementation = (
            _dynamic_implementation(instance, resolve)
            if DYNAMIC in value_types
            else _resolve(instance, resolve, value_types)
        )
        results = (
            call(implementation.function, n.operands()) if implementation else constant(defaults)
        )
        results = or_else(results, defaults) if DYNAMIC in value_types else results
        return item(results, 0) if len(outputs) == 1 else results

    block(name, BlockSockets(inputs, outputs), description=description, family=family)(link)


def _resolve(
    instance: BlockInstance, resolve: Resolver, value_types: Sequence[ValueType]
) -> Implementation | None:
    """Resolve an implementation. A quaternion socket first converts a vector or a matrix."""
    turns = [
        type(default) is Quaternion and value_type in (FLOAT3, FLOAT4, FLOAT4X4)
        for default, value_type in zip(instance.sockets.inputs.values(), value_types, strict=True)
    ]
    implementation = resolve(
        instance.config, *(QUATERNION if t else k for t, k in zip(turns, value_types, strict=True))
    )
    if (
        implementation
        and implementation.result_type == FLOAT4
        and type(instance.sockets.outputs.get("value")) is Quaternion
    ):
        implementation = returning(QUATERNION, implementation.function, implementation.may_fail)
    return implementation and with_converters(
        implementation, [partial(fit, QUATERNION) if t else None for t in turns]
    )


def _dynamic_implementation(
    instance: BlockInstance, resolve: Resolver, checks: bool = False
) -> Implementation:
    """Return an implementation that chooses its function by the types of each call's values."""
    known: dict[object, Function] = {}

    def choose(key: object, *values: Value) -> Function:
        implementation = _resolve(instance, resolve, list(map(type_of, values)))
        careful = implementation.checked if implementation and checks else None
        function = known[key] = careful or (
            implementation.function if implementation else lambda *_: None
        )
        return function

    def one(a: Value) -> Value:
        key = len(a) if type(a) is tuple else type(a)
        return (known.get(key) or choose(key, a))(a)

    def two(a: Value, b: Value) -> Value:
        key = len(a) if type(a) is tuple else type(a), len(b) if type(b) is tuple else type(b)
        return (known.get(key) or choose(key, a, b))(a, b)

    def many(*values: Value) -> Value:
        key = tuple([len(x) if type(x) is tuple else type(x) for x in values])
        return (known.get(key) or choose(key, *values))(*values)

    functions: dict[int, Function] = {1: one, 2: two}
    return Implementation(functions.get(len(instance.input_types), many), DYNAMIC, may_fail=True)


def _is_defined(value: Value) -> bool:
    return value is not None
