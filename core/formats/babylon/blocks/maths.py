"""Arithmetic, comparisons and bits. Mixed types give what JavaScript makes of them."""

import math
import operator
from collections.abc import Callable
from functools import partial
from math import nan

from ....maths import ieee, matrix, quaternion
from ....maths.lifting import lift
from ....runtime.node_context import NodeContext
from ....runtime.operands import Function, Operand, computed, constant
from ....values import BOOL, FLOAT, FLOAT4, INT, REF, STRING, Value
from ..block_definition import BlockSockets, Config, block, converted_input, instance_of
from ..function_blocks import (
    Implementation,
    Resolver,
    define_function_block,
    define_typed_block,
    gltf_description,
    gltf_function,
    returning,
    with_converters,
)
from ..values import (
    MATRICES,
    QUATERNION,
    UNDEFINED,
    VECTORS,
    WIDTHS,
    ValueType,
    default_for,
    is_truthy,
    numeric,
    to_integer,
    to_number,
    type_of,
)

NUMBERS = (FLOAT, INT)
define = partial(define_function_block, family="maths")


def _components(scalar: Function, first: ValueType, *others: ValueType) -> Implementation | None:
    """Return an implementation that applies a scalar function to each component, or None.

    The first input decides the type. An input of a different type counts as NaN.
    """
    value_types = (first, *others)
    if UNDEFINED in value_types or (first in MATRICES and not MATRICES.keys() >= {*others}):
        return None
    if first == INT:
        converters = [float if value_type == INT else lambda _: nan for value_type in value_types]
        return with_converters(
            Implementation(lambda *each: to_integer(scalar(*each)), INT), converters
        )
    if first in VECTORS or first in MATRICES:
        width, family = WIDTHS[first], VECTORS if first in VECTORS else MATRICES
        implementation = returning(first, lift(scalar, len(value_types), width))
        return with_converters(
            implementation,
            [_resized(width, family.get(value_type, 0)) for value_type in value_types],
        )
    convert = numeric if others else to_number
    return with_converters(
        Implementation(scalar, FLOAT),
        [None if value_type == FLOAT else convert for value_type in value_types],
    )


def _resized(width: int, given: int) -> Function | None:
    missing = (nan,) * width
    return None if given == width else lambda a: (*(a if given else ()), *missing)[:width]


def _componentwise(
    name: str, op: str, inputs: str, default: Value, scalar: Function | None = None
) -> None:
    """Define a block that works on each component.

    `inputs` has a letter for each input: `n` if its default is 0, or `a` if it has none.
    """
    function = scalar or gltf_function(op, *[FLOAT] * len(inputs))
    sockets = {
        s: 0.0 if value_type == "n" else None for s, value_type in zip("abc", inputs, strict=False)
    }
    define(
        name,
        gltf_description(op),
        sockets,
        default,
        lambda _, *value_types: _components(function, *value_types),
    )


for _name in ("Abs", "Sign", "Trunc", "Floor", "Sin", "Cos", "Tan", "ASin", "ACos", "ATan"):
    _componentwise(_name, f"math/{_name.lower()}", "n", 0.0)
for _name in ("Ceil", "Fract", "Saturate", "Sinh", "Cosh", "Tanh"):
    _componentwise(_name, f"math/{_name.lower()}", "a", None)
for _name in ("ASinh", "ACosh", "ATanh", "Log", "Log2", "Log10"):
    _componentwise(_name, f"math/{_name.lower()}", "a", 0.0)


def _smooth_step(a: float, b: float, c: float) -> float:
    return (
        float(not c < a)
        if a == b
        else float(gltf_function("math/smoothStep", *[FLOAT] * 3)(a, b, c))
    )


_componentwise("Negation", "math/neg", "a", None)
_componentwise("DegToRad", "math/rad", "a", None)
_componentwise("RadToDeg", "math/deg", "a", None)
_componentwise("Exponential", "math/exp", "a", 0.0)
_componentwise("SquareRoot", "math/sqrt", "a", 0.0)
_componentwise("CubeRoot", "math/cbrt", "a", 0.0)
_componentwise("Power", "math/pow", "an", 0.0)
_componentwise("Modulo", "math/rem", "aa", None)
_componentwise("Min", "math/min", "aa", None)
_componentwise("Max", "math/max", "aa", None)
_componentwise("ATan2", "math/atan2", "aa", None)
_componentwise("Clamp", "math/clamp", "aaa", None)
_componentwise("MathInterpolation", "math/mix", "aaa", None)
_componentwise("SmoothStep", "math/smoothStep", "aaa", None, _smooth_step)


def round_half_up(a: float) -> float:
    low = ieee.floor(a)
    return math.copysign(low + 1.0 if a - low >= 0.5 else low, a)


def _round(config: Config, value_type: ValueType) -> Implementation | None:
    is_away = config.get("roundHalfAwayFromZero")
    return _components(ieee.round_half_away if is_away else round_half_up, value_type)


define(
    "Round",
    "Rounds; halves go up, unless they are to go away from zero.",
    {"a": None},
    None,
    _round,
)


def _arithmetic(name: str, op: str) -> None:
    scalar = gltf_function(op, FLOAT, FLOAT)

    def resolve(config: Config, a: ValueType, b: ValueType) -> Implementation | None:
        if a == b == INT:
            return Implementation(gltf_function(op, INT, INT), INT)
        if a == b == QUATERNION and name in ("Multiply", "Divide"):
            return returning(a, quaternion.multiply) if name == "Multiply" else None
        if a == b in MATRICES and name == "Multiply" and not config.get("useMatrixPerComponent"):
            return returning(a, matrix.multiply)
        if a == b and (a in VECTORS or a in MATRICES):
            return _components(scalar, a, b)
        if {a, b} == {FLOAT4, QUATERNION}:
            return _components(scalar, a if name == "Divide" else FLOAT4, b)
        if a == QUATERNION and b in (FLOAT, INT):
            return _components(scalar, a if name == "Divide" else FLOAT4, b)
        if b == QUATERNION and name == "Multiply":
            return None
        is_mixed = a != b and not {a, b}.isdisjoint((FLOAT, BOOL, STRING))
        if UNDEFINED in (a, b) or (is_mixed and config.get("preventIntegerFloatArithmetic")):
            return None
        if {a, b} == {FLOAT, INT} and name != "Divide":  # Python's operators take either.
            return Implementation(scalar, FLOAT)
        return with_converters(
            Implementation(scalar, FLOAT), [None if k == FLOAT else numeric for k in (a, b)]
        )

    def default(config: Config) -> Value:
        return default_for(config.get("type"))

    define(
        name,
        gltf_description(op),
        lambda config: dict.fromkeys("ab", default(config)),
        default,
        resolve,
    )


for _name in ("Add", "Subtract", "Multiply", "Divide"):
    _arithmetic(_name, f"math/{_name[:3].lower()}")
for _name, _op in {"E": "E", "PI": "Pi", "Tau": "Tau", "Inf": "Inf", "NaN": "NaN"}.items():
    define_typed_block(
        _name, gltf_description(f"math/{_op}"), {}, 0.0, gltf_function(f"math/{_op}"), "maths"
    )


def _random_sockets(config: Config) -> BlockSockets:
    ends = {"min": config.get("min", 0.0), "max": config.get("max", 1.0)}
    return BlockSockets(ends, {"value": 0.0, "isValid": False})


@block("Random", _random_sockets, is_random=True)
def random(n: NodeContext) -> dict[str, Operand]:
    """A random number, new for each activation. With a seed, Babylon's own series."""
    low, high = (converted_input(n, end, FLOAT, to_number).get for end in ("min", "max"))
    seed = instance_of(n).config.get("seed")
    draw = _series(n, seed) if type(seed) is float and seed else n.random()
    return {"value": computed(lambda: draw() * (high() - low()) + low()), "isValid": constant(True)}


def _series(n: NodeContext, seed: float) -> Callable[[], float]:
    """Return a function that draws Babylon's own random numbers for a seed."""
    cell, state, stack = n.private_slot((seed - 1, None)), n.state, n.machine.stack

    def draw() -> float:
        position, moment = state.slots[cell]
        if stack and moment != (state.frame, state.step):  # Only a flow moves it on, not a look.
            position += 1
            state.slots[cell] = position, (state.frame, state.step)
        wave = ieee.sin(position) * 10000
        return wave - ieee.floor(wave)

    return draw


def strictly_equal(a: Value, b: Value) -> bool:
    """Compare as JavaScript's `===` does, except that integers are compared by value."""
    value_type = type_of(a)
    return bool(
        value_type == type_of(b) and (a == b if value_type in (*NUMBERS, STRING, REF) else a is b)
    )


def _equality(_config: Config, a: ValueType, b: ValueType) -> Implementation | None:
    if UNDEFINED in (a, b):
        return None
    if a in NUMBERS and b in NUMBERS:
        return Implementation(operator.eq, BOOL)
    if (a == b and (a in VECTORS or a in MATRICES)) or {a, b} == {FLOAT4, QUATERNION}:
        return Implementation(gltf_function("math/eq", FLOAT4, FLOAT4), BOOL)
    return Implementation(strictly_equal, BOOL)


def _of_numbers(function: Function, takes_nan: bool = False) -> Resolver:
    def checked(*numbers: float) -> Value:
        return None if any(map(math.isnan, numbers)) else function(*numbers)

    def resolve(_config: Config, *value_types: ValueType) -> Implementation | None:
        if not {*NUMBERS} >= {*value_types}:
            return None
        # The default is false, as is a comparison with NaN: only `isValid` needs the check.
        return Implementation(function, BOOL, checked=None if takes_nan else checked)

    return resolve


_define_fixed_type = partial(define, has_fixed_type=True)
_define_fixed_type("Equality", gltf_description("math/eq"), dict.fromkeys("ab"), False, _equality)
_define_fixed_type(
    "IsNaN",
    gltf_description("math/isNaN"),
    {"a": None},
    False,
    _of_numbers(math.isnan, takes_nan=True),
)
_define_fixed_type(
    "IsInf", gltf_description("math/isInf"), {"a": None}, False, _of_numbers(math.isinf)
)
for _name, _op in {
    "LessThan": "lt",
    "LessThanOrEqual": "le",
    "GreaterThan": "gt",
    "GreaterThanOrEqual": "ge",
}.items():
    _define_fixed_type(
        _name,
        gltf_description(f"math/{_op}"),
        dict.fromkeys("ab"),
        False,
        _of_numbers(getattr(operator, _op)),
    )


def _bitwise(name: str, op: str, inputs: str) -> None:
    whole = gltf_function(op, *[INT] * len(inputs))

    def resolve(_config: Config, *value_types: ValueType) -> Implementation | None:
        if len({*value_types}) > 1 or value_types[0] not in (BOOL, INT, FLOAT):
            return None
        if value_types[0] == FLOAT:
            return Implementation(lambda *each: float(whole(*map(to_integer, each))), FLOAT)
        return Implementation(gltf_function(op, *value_types), value_types[0])

    def default(config: Config) -> Value:
        return default_for(config.get("valueType") or "FlowGraphInteger")

    define(
        name,
        gltf_description(op),
        lambda config: dict.fromkeys(inputs, default(config)),
        default,
        resolve,
    )


def _of_integers(name: str, op: str, inputs: str, default: Value = 0) -> None:
    """Define a block of integers, for which any other input counts as 0."""
    implementation = Implementation(gltf_function(op, *[INT] * len(inputs)), type_of(default))

    def resolve(_config: Config, *value_types: ValueType) -> Implementation | None:
        converters = [None if value_type == INT else lambda _: 0 for value_type in value_types]
        return None if UNDEFINED in value_types else with_converters(implementation, converters)

    _define_fixed_type(name, gltf_description(op), dict.fromkeys(inputs, 0), default, resolve)


for _name in ("And", "Or", "Xor", "Not"):
    _bitwise(f"Bitwise{_name}", f"math/{_name.lower()}", "a" if _name == "Not" else "ab")
_of_integers("BitwiseLeftShift", "math/lsl", "ab")
_of_integers("BitwiseRightShift", "math/asr", "ab")
_of_integers("LeadingZeros", "math/clz", "a")
_of_integers("TrailingZeros", "math/ctz", "a")
_of_integers("OneBitsCounter", "math/popcnt", "a")
_of_integers("IntToBoolean", "type/intToBool", "a", False)


def _to_float(_config: Config, value_type: ValueType) -> Implementation | None:
    return Implementation(float, FLOAT) if value_type == INT else None


def _to_whole(config: Config, _kind: ValueType) -> Implementation:
    modes = {"floor": ieee.floor, "ceil": gltf_function("math/ceil", FLOAT), "round": round_half_up}
    mode = config.get("roundingMode")
    rounded = modes.get(mode, float) if isinstance(mode, str) else float
    return Implementation(lambda a: to_integer(rounded(to_number(a))), INT)


_define_fixed_type("IntToFloat", gltf_description("type/intToFloat"), {"a": 0}, 0.0, _to_float)
_define_fixed_type(
    "FloatToInt", "Drops the fraction, or rounds as it is set to.", {"a": 0.0}, 0, _to_whole
)
_define_fixed_type(
    "BooleanToInt",
    gltf_description("type/boolToInt"),
    {"a": False},
    0,
    lambda _, value_type: _to_whole({}, value_type),
)
_define_fixed_type(
    "BooleanToFloat",
    gltf_description("type/boolToFloat"),
    {"a": False},
    0.0,
    lambda *_: Implementation(to_number, FLOAT),
)
_define_fixed_type(
    "FloatToBoolean",
    gltf_description("type/floatToBool"),
    {"a": 0.0},
    False,
    lambda *_: Implementation(is_truthy, BOOL),
)
