"""Defines the blocks that are functions, whose meaning follows from the types of their inputs.

Where those are known beforehand, the function is chosen once. Otherwise it is chosen on each read.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import nan
from typing import NamedTuple

from ...ops import REGISTRY
from ...runtime.node_context import NodeContext
from ...runtime.operands import Function, Operand, call, constant, item
from ...values import BOOL, DYNAMIC, FLOAT, FLOAT3, FLOAT4, FLOAT4X4, Value
from .catalogue import Config, Placed, Shape, block, or_else, placed
from .values import (
    CLASSES,
    QUATERNION,
    UNDEFINED,
    VECTORS,
    WIDTHS,
    Kind,
    Quaternion,
    fit,
    joined,
    kind_of,
    to_number,
)


class Variant(NamedTuple):
    function: Function
    gives: Kind
    may_fail: bool = False
    """If so, the function gives None where the result is not valid."""
    checked: Function | None = None
    """A slower function that does so, where the first gives the default instead."""


Resolver = Callable[..., Variant | None]
"""Takes the configuration and each input's kind. None is for types that Babylon throws at."""


def existing(op: str, *types: str) -> Function:
    """What a glTF operation computes for some types."""
    found: Function = REGISTRY[op].functions[types]
    return found


def about(op: str) -> str:
    return REGISTRY[op].description


def giving(kind: Kind, function: Function, may_fail: bool = False) -> Variant:
    """For a function that makes plain tuples."""
    if (cls := CLASSES.get(kind)) is None:
        return Variant(function, kind, may_fail)
    return Variant(lambda *each: (made := function(*each)) and cls(made), kind, may_fail)


def after(variant: Variant, converters: Sequence[Function | None]) -> Variant:
    """With some of its arguments converted first."""
    if not any(converters):
        return variant
    function = variant.function
    if len(converters) == 2:
        f, g = converters
        return variant._replace(function=lambda a, b: function(f(a) if f else a, g(b) if g else b))

    def converted(*values: Value) -> Value:
        return function(*[f(x) if f else x for f, x in zip(converters, values, strict=True)])

    return variant._replace(function=converted)


def adapted(variant: Variant, wanted: Sequence[Kind], given: Sequence[Kind]) -> Variant | None:
    """A function of some kinds, for others. Components that a value lacks count as NaN."""
    converters: list[Function | None] = []
    for want, kind in zip(wanted, given, strict=True):
        if kind == want or {want, kind} == {QUATERNION, FLOAT4}:
            converters.append(None)
        elif want in (FLOAT, BOOL):
            converters.append(to_number if want == FLOAT else partial(fit, BOOL))
        elif want in VECTORS and kind != UNDEFINED:
            converters.append(partial(_fit_or_nan, want))
        else:
            return None
    return after(variant, converters)


def _fit_or_nan(kind: Kind, value: Value) -> Value:
    return fit(kind, value) or (nan,) * WIDTHS[kind]


def operation(
    name: str,
    description: str,
    inputs: Mapping[str, Value] | Callable[[Config], Mapping[str, Value]],
    default: Value | Callable[[Config], Value],
    resolve: Resolver,
    family: str,
    is_steady: bool = False,
) -> None:
    """A block with the outputs `value` and `isValid`. `default` is the value that is not valid.

    If it `is_steady`, each result is of the default's type.
    """

    def shape(config: Config) -> Shape:
        value = default(config) if callable(default) else default
        sockets = inputs(config) if callable(inputs) else inputs
        return Shape(sockets, {"value": value, "isValid": False})

    def gives(p: Placed) -> dict[str, Kind]:
        kinds, otherwise = list(p.takes.values()), kind_of(p.shape.outputs["value"])
        if DYNAMIC in kinds:
            return {"value": otherwise if is_steady else DYNAMIC}
        variant = _variant(p, resolve, kinds)
        if variant is None:
            return {"value": otherwise}
        return {"value": joined(variant.gives, otherwise) if variant.may_fail else variant.gives}

    def link(n: NodeContext) -> dict[str, Operand]:
        p = placed(n)
        kinds, otherwise = list(p.takes.values()), p.shape.outputs["value"]
        is_known = DYNAMIC not in kinds
        variant = (
            _variant(p, resolve, kinds)
            if is_known
            else _dispatcher(p, resolve, n.is_read("isValid"))
        )
        if variant is None:
            return {"value": constant(otherwise), "isValid": constant(False)}
        result = call(variant.function, n.operands())
        if variant.checked:
            return {
                "value": result,
                "isValid": call(_is_defined, [call(variant.checked, n.operands())]),
            }
        if not variant.may_fail:
            return {"value": result, "isValid": constant(True)}
        return {"value": or_else(result, otherwise), "isValid": call(_is_defined, [result])}

    block(name, shape, gives, description=description, is_cached=True, family=family)(link)


def fixed(
    name: str,
    description: str,
    inputs: Mapping[str, Value],
    default: Value,
    function: Function,
    family: str,
) -> None:
    """An operation whose inputs and result have the types of their defaults."""
    variant, wanted = giving(kind_of(default), function), list(map(kind_of, inputs.values()))

    def resolve(_config: Config, *kinds: Kind) -> Variant | None:
        return adapted(variant, wanted, kinds)

    operation(name, description, inputs, default, resolve, family, is_steady=True)


def several(
    name: str,
    description: str,
    inputs: Mapping[str, Value],
    outputs: Mapping[str, Value],
    compute: Callable[[Config], Function],
    family: str,
) -> None:
    """A block whose function gives a tuple of outputs. They keep their defaults where it fails."""
    wanted, defaults = list(map(kind_of, inputs.values())), tuple(outputs.values())

    def resolve(config: Config, *kinds: Kind) -> Variant | None:
        return adapted(Variant(compute(config), DYNAMIC), wanted, kinds)

    def link(n: NodeContext) -> Operand | dict[str, Operand]:
        p = placed(n)
        kinds = list(p.takes.values())
        variant = _dispatcher(p, resolve) if DYNAMIC in kinds else _variant(p, resolve, kinds)
        results = call(variant.function, n.operands()) if variant else constant(defaults)
        results = or_else(results, defaults) if DYNAMIC in kinds else results
        return item(results, 0) if len(outputs) == 1 else results

    block(name, Shape(inputs, outputs), description=description, family=family)(link)


def _variant(p: Placed, resolve: Resolver, kinds: Sequence[Kind]) -> Variant | None:
    """A socket for a quaternion turns a vector or a matrix into one."""
    turns = [
        type(default) is Quaternion and kind in (FLOAT3, FLOAT4, FLOAT4X4)
        for default, kind in zip(p.shape.inputs.values(), kinds, strict=True)
    ]
    variant = resolve(
        p.config, *(QUATERNION if t else k for t, k in zip(turns, kinds, strict=True))
    )
    if variant and variant.gives == FLOAT4 and type(p.shape.outputs.get("value")) is Quaternion:
        variant = giving(QUATERNION, variant.function, variant.may_fail)
    return variant and after(variant, [partial(fit, QUATERNION) if t else None for t in turns])


def _dispatcher(p: Placed, resolve: Resolver, checks: bool = False) -> Variant:
    known: dict[object, Function] = {}

    def choose(key: object, *values: Value) -> Function:
        variant = _variant(p, resolve, list(map(kind_of, values)))
        careful = variant.checked if variant and checks else None
        function = known[key] = careful or (variant.function if variant else lambda *_: None)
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
    return Variant(functions.get(len(p.takes), many), DYNAMIC, may_fail=True)


def _is_defined(value: Value) -> bool:
    return value is not None
