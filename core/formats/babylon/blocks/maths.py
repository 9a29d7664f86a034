"""Arithmetic, comparisons and bits. Mixed types give what JavaScript makes of them."""

import math
import operator
from collections.abc import Callable
from functools import partial
from math import nan

from ....maths import ieee, matrix, quaternion
from ....ops.pure_functions import lift
from ....runtime.node_context import NodeContext
from ....runtime.operands import Function, Operand, computed, constant
from ....values import BOOL, FLOAT, FLOAT4, INT, REF, STRING, Value
from ..catalogue import Config, Shape, block, placed, taken
from ..operations import Resolver, Variant, about, after, existing, fixed, giving, operation
from ..values import (
    MATRICES,
    QUATERNION,
    UNDEFINED,
    VECTORS,
    WIDTHS,
    Kind,
    default_for,
    is_truthy,
    kind_of,
    numeric,
    to_integer,
    to_number,
)

NUMBERS = (FLOAT, INT)
define = partial(operation, family="maths")


def _components(scalar: Function, first: Kind, *others: Kind) -> Variant | None:
    """The first input decides the type. Where another is of a different one, it counts as NaN."""
    kinds = (first, *others)
    if UNDEFINED in kinds or (first in MATRICES and not MATRICES.keys() >= {*others}):
        return None
    if first == INT:
        converters = [float if kind == INT else lambda _: nan for kind in kinds]
        return after(Variant(lambda *each: to_integer(scalar(*each)), INT), converters)
    if first in VECTORS or first in MATRICES:
        width, family = WIDTHS[first], VECTORS if first in VECTORS else MATRICES
        variant = giving(first, lift(scalar, len(kinds), width))
        return after(variant, [_resized(width, family.get(kind, 0)) for kind in kinds])
    convert = numeric if others else to_number
    return after(Variant(scalar, FLOAT), [None if kind == FLOAT else convert for kind in kinds])


def _resized(width: int, given: int) -> Function | None:
    missing = (nan,) * width
    return None if given == width else lambda a: (*(a if given else ()), *missing)[:width]


def _componentwise(
    name: str, op: str, inputs: str, default: Value, scalar: Function | None = None
) -> None:
    """`inputs` has a letter for each: `n` if its default is 0, or `a` if it has none."""
    function = scalar or existing(op, *[FLOAT] * len(inputs))
    sockets = {s: 0.0 if kind == "n" else None for s, kind in zip("abc", inputs, strict=False)}
    define(name, about(op), sockets, default, lambda _, *kinds: _components(function, *kinds))


for _name in ("Abs", "Sign", "Trunc", "Floor", "Sin", "Cos", "Tan", "ASin", "ACos", "ATan"):
    _componentwise(_name, f"math/{_name.lower()}", "n", 0.0)
for _name in ("Ceil", "Fract", "Saturate", "Sinh", "Cosh", "Tanh"):
    _componentwise(_name, f"math/{_name.lower()}", "a", None)
for _name in ("ASinh", "ACosh", "ATanh", "Log", "Log2", "Log10"):
    _componentwise(_name, f"math/{_name.lower()}", "a", 0.0)


def _smooth_step(a: float, b: float, c: float) -> float:
    return float(not c < a) if a == b else float(existing("math/smoothStep", *[FLOAT] * 3)(a, b, c))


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


def _round(config: Config, kind: Kind) -> Variant | None:
    is_away = config.get("roundHalfAwayFromZero")
    return _components(ieee.round_half_away if is_away else round_half_up, kind)


define(
    "Round",
    "Rounds; halves go up, unless they are to go away from zero.",
    {"a": None},
    None,
    _round,
)


def _arithmetic(name: str, op: str) -> None:
    scalar = existing(op, FLOAT, FLOAT)

    def resolve(config: Config, a: Kind, b: Kind) -> Variant | None:
        if a == b == INT:
            return Variant(existing(op, INT, INT), INT)
        if a == b == QUATERNION and name in ("Multiply", "Divide"):
            return giving(a, quaternion.multiply) if name == "Multiply" else None
        if a == b in MATRICES and name == "Multiply" and not config.get("useMatrixPerComponent"):
            return giving(a, matrix.multiply)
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
            return Variant(scalar, FLOAT)
        return after(Variant(scalar, FLOAT), [None if k == FLOAT else numeric for k in (a, b)])

    def default(config: Config) -> Value:
        return default_for(config.get("type"))

    define(name, about(op), lambda config: dict.fromkeys("ab", default(config)), default, resolve)


for _name in ("Add", "Subtract", "Multiply", "Divide"):
    _arithmetic(_name, f"math/{_name[:3].lower()}")
for _name, _op in {"E": "E", "PI": "Pi", "Tau": "Tau", "Inf": "Inf", "NaN": "NaN"}.items():
    fixed(_name, about(f"math/{_op}"), {}, 0.0, existing(f"math/{_op}"), "maths")


def _random_shape(config: Config) -> Shape:
    ends = {"min": config.get("min", 0.0), "max": config.get("max", 1.0)}
    return Shape(ends, {"value": 0.0, "isValid": False})


@block("Random", _random_shape, is_random=True)
def random(n: NodeContext) -> dict[str, Operand]:
    """A random number, new for each activation. With a seed, Babylon's own series."""
    low, high = (taken(n, end, FLOAT, to_number).get for end in ("min", "max"))
    seed = placed(n).config.get("seed")
    draw = _series(n, seed) if type(seed) is float and seed else n.random()
    return {"value": computed(lambda: draw() * (high() - low()) + low()), "isValid": constant(True)}


def _series(n: NodeContext, seed: float) -> Callable[[], float]:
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
    """JavaScript's `===`, but for integers, which are compared by value."""
    kind = kind_of(a)
    return bool(kind == kind_of(b) and (a == b if kind in (*NUMBERS, STRING, REF) else a is b))


def _equality(_config: Config, a: Kind, b: Kind) -> Variant | None:
    if UNDEFINED in (a, b):
        return None
    if a in NUMBERS and b in NUMBERS:
        return Variant(operator.eq, BOOL)
    if (a == b and (a in VECTORS or a in MATRICES)) or {a, b} == {FLOAT4, QUATERNION}:
        return Variant(existing("math/eq", FLOAT4, FLOAT4), BOOL)
    return Variant(strictly_equal, BOOL)


def _of_numbers(function: Function, takes_nan: bool = False) -> Resolver:
    def checked(*numbers: float) -> Value:
        return None if any(map(math.isnan, numbers)) else function(*numbers)

    def resolve(_config: Config, *kinds: Kind) -> Variant | None:
        if not {*NUMBERS} >= {*kinds}:
            return None
        # The default is false, as is a comparison with NaN: only `isValid` needs the check.
        return Variant(function, BOOL, checked=None if takes_nan else checked)

    return resolve


_test = partial(define, is_steady=True)
_test("Equality", about("math/eq"), dict.fromkeys("ab"), False, _equality)
_test("IsNaN", about("math/isNaN"), {"a": None}, False, _of_numbers(math.isnan, takes_nan=True))
_test("IsInf", about("math/isInf"), {"a": None}, False, _of_numbers(math.isinf))
for _name, _op in {
    "LessThan": "lt",
    "LessThanOrEqual": "le",
    "GreaterThan": "gt",
    "GreaterThanOrEqual": "ge",
}.items():
    _test(
        _name,
        about(f"math/{_op}"),
        dict.fromkeys("ab"),
        False,
        _of_numbers(getattr(operator, _op)),
    )


def _bitwise(name: str, op: str, inputs: str) -> None:
    whole = existing(op, *[INT] * len(inputs))

    def resolve(_config: Config, *kinds: Kind) -> Variant | None:
        if len({*kinds}) > 1 or kinds[0] not in (BOOL, INT, FLOAT):
            return None
        if kinds[0] == FLOAT:
            return Variant(lambda *each: float(whole(*map(to_integer, each))), FLOAT)
        return Variant(existing(op, *kinds), kinds[0])

    def default(config: Config) -> Value:
        return default_for(config.get("valueType") or "FlowGraphInteger")

    define(name, about(op), lambda config: dict.fromkeys(inputs, default(config)), default, resolve)


def _of_integers(name: str, op: str, inputs: str, default: Value = 0) -> None:
    """Anything but an integer counts as 0."""
    variant = Variant(existing(op, *[INT] * len(inputs)), kind_of(default))

    def resolve(_config: Config, *kinds: Kind) -> Variant | None:
        converters = [None if kind == INT else lambda _: 0 for kind in kinds]
        return None if UNDEFINED in kinds else after(variant, converters)

    _test(name, about(op), dict.fromkeys(inputs, 0), default, resolve)


for _name in ("And", "Or", "Xor", "Not"):
    _bitwise(f"Bitwise{_name}", f"math/{_name.lower()}", "a" if _name == "Not" else "ab")
_of_integers("BitwiseLeftShift", "math/lsl", "ab")
_of_integers("BitwiseRightShift", "math/asr", "ab")
_of_integers("LeadingZeros", "math/clz", "a")
_of_integers("TrailingZeros", "math/ctz", "a")
_of_integers("OneBitsCounter", "math/popcnt", "a")
_of_integers("IntToBoolean", "type/intToBool", "a", False)


def _to_float(_config: Config, kind: Kind) -> Variant | None:
    return Variant(float, FLOAT) if kind == INT else None


def _to_whole(config: Config, _kind: Kind) -> Variant:
    modes = {"floor": ieee.floor, "ceil": existing("math/ceil", FLOAT), "round": round_half_up}
    mode = config.get("roundingMode")
    rounded = modes.get(mode, float) if isinstance(mode, str) else float
    return Variant(lambda a: to_integer(rounded(to_number(a))), INT)


_test("IntToFloat", about("type/intToFloat"), {"a": 0}, 0.0, _to_float)
_test("FloatToInt", "Drops the fraction, or rounds as it is set to.", {"a": 0.0}, 0, _to_whole)
_test("BooleanToInt", about("type/boolToInt"), {"a": False}, 0, lambda _, kind: _to_whole({}, kind))
_test(
    "BooleanToFloat",
    about("type/boolToFloat"),
    {"a": False},
    0.0,
    lambda *_: Variant(to_number, FLOAT),
)
_test(
    "FloatToBoolean",
    about("type/floatToBool"),
    {"a": 0.0},
    False,
    lambda *_: Variant(is_truthy, BOOL),
)
