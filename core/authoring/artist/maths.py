"""Nodes that compute values, named and laid out as those of Geometry Nodes are."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...values import BOOL, FLOAT, FLOAT3, INT
from ..conversions import type_label
from ..definition import Category, Choice, NodeSetting, NodeShape
from ..expansion import Expansion
from ..model import ACTION, ANGLE, COLOUR, MATERIAL, OBJECT, ROTATION, Socket
from ..terms import Term
from .defining import artist_node, socket, type_choice

MATH = Category.MATH


class Formula(NamedTuple):
    """One choice of a node's operation."""

    compute: str | Callable[..., Term]
    """The name of a standard function, or a function of the expansion and the inputs."""
    labels: str = "A, B"
    result: str = ""
    """The type of the output, if it is not that of the inputs."""


def _formulas(
    name: str, title: str, summary: str, type_: str, synonyms: str, table: Mapping[str, Formula]
) -> None:
    """Define a node whose operation is chosen from a table."""

    def inputs(shape: NodeShape) -> list[Socket]:
        labels = table[str(shape.settings["operation"])].labels.split(", ")
        return [
            socket("factor", FLOAT, 1.0, label)
            if label == "Scale"
            else socket(key, type_, label=label)
            for key, label in zip("abc", labels, strict=False)
        ]

    def outputs(shape: NodeShape) -> list[Socket]:
        result = table[str(shape.settings["operation"])].result or type_
        return [socket("value", result, label="Result")]

    def expand(x: Expansion) -> None:
        compute = table[x.settings["operation"]].compute
        terms = [x.input(each.key) for each in x.resolved.sockets.inputs]
        x.outputs["value"] = compute(x, *terms) if callable(compute) else x.math(compute, *terms)

    expand.__doc__ = summary
    choices = [Choice(key, key.replace("_", " ").title(), "") for key in table]
    settings = {"operation": NodeSetting("Operation", "What is computed", choices[0].key, choices)}
    words = ", ".join([*(each.label.lower() for each in choices), synonyms])
    artist_node(name, title, MATH, inputs, outputs, settings, words)(expand)


def _safely(name: str) -> Callable[[Expansion, Term, Term], Term]:
    """Return a division that gives 0 for a divisor of 0, as Blender's does."""
    return lambda x, a, b: x.select(x.math("eq", b, 0.0), 0.0, x.math(name, a, b))


def _floored_modulo(x: Expansion, a: Term, b: Term) -> Term:
    whole = x.math("mul", x.math("floor", x.math("div", a, b)), b)
    return x.select(x.math("eq", b, 0.0), 0.0, x.math("sub", a, whole))


def _divide_vectors(x: Expansion, a: Term, b: Term) -> Term:
    pairs = zip(x.results("extract3", a), x.results("extract3", b), strict=True)
    return x.math("combine3", *(_safely("div")(x, *pair) for pair in pairs))


def _negated(name: str) -> Callable[[Expansion, Term, Term], Term]:
    return lambda x, a, b: x.math("not", x.math(name, a, b))


def _is_near(x: Expansion, a: Term, b: Term, epsilon: Term) -> Term:
    return x.math("le", x.math("abs", x.math("sub", a, b)), x.math("max", epsilon, 1e-6))


SHARED = {"ADD": Formula("add"), "SUBTRACT": Formula("sub"), "MULTIPLY": Formula("mul")}
EXTREMES = {"MINIMUM": Formula("min"), "MAXIMUM": Formula("max")}
_formulas(
    "math",
    "Math",
    "Computes with numbers.",
    FLOAT,
    "plus, minus, times",
    {
        **SHARED,
        "DIVIDE": Formula(_safely("div")),
        "MULTIPLY_ADD": Formula(
            lambda x, a, b, c: x.math("add", x.math("mul", a, b), c), "Value, Multiplier, Addend"
        ),
        "POWER": Formula("pow", "Base, Exponent"),
        "SQUARE_ROOT": Formula(lambda x, a: x.math("sqrt", x.math("max", a, 0.0)), "Value"),
        "ABSOLUTE": Formula("abs", "Value"),
        **EXTREMES,
        "CLAMP": Formula("clamp", "Value, Min, Max"),
        "SIGN": Formula("sign", "Value"),
        "ROUND": Formula(lambda x, a: x.math("floor", x.math("add", a, 0.5)), "Value"),
        "FLOOR": Formula("floor", "Value"),
        "CEIL": Formula("ceil", "Value"),
        "FRACTION": Formula("fract", "Value"),
        "MODULO": Formula(_floored_modulo),
        "SINE": Formula("sin", "Radians"),
        "COSINE": Formula("cos", "Radians"),
        "TANGENT": Formula("tan", "Radians"),
        "ARCTAN2": Formula("atan2", "Y, X"),
        "TO_RADIANS": Formula("rad", "Degrees"),
        "TO_DEGREES": Formula("deg", "Radians"),
    },
)
_formulas(
    "vectorMath",
    "Vector Math",
    "Computes with vectors.",
    FLOAT3,
    "direction",
    {
        **SHARED,
        "DIVIDE": Formula(_divide_vectors),
        "SCALE": Formula(lambda x, a, b: x.math("mul", a, x.convert(b, FLOAT3)), "Vector, Scale"),
        "LENGTH": Formula("length", "Vector", FLOAT),
        "DISTANCE": Formula(lambda x, a, b: x.math("length", x.math("sub", a, b)), result=FLOAT),
        "NORMALIZE": Formula("normalize", "Vector"),
        "DOT_PRODUCT": Formula("dot", result=FLOAT),
        "CROSS_PRODUCT": Formula("cross"),
        "ABSOLUTE": Formula("abs", "Vector"),
        **EXTREMES,
    },
)
_formulas(
    "compare",
    "Compare",
    "Compares two numbers.",
    FLOAT,
    "test, same",
    {
        "GREATER_THAN": Formula("gt", result=BOOL),
        "GREATER_OR_EQUAL": Formula("ge", result=BOOL),
        "LESS_THAN": Formula("lt", result=BOOL),
        "LESS_OR_EQUAL": Formula("le", result=BOOL),
        "EQUAL": Formula(_is_near, "A, B, Epsilon", BOOL),
        "NOT_EQUAL": Formula(
            lambda x, *each: x.math("not", _is_near(x, *each)), "A, B, Epsilon", BOOL
        ),
    },
)
_formulas(
    "booleanMath",
    "Boolean Math",
    "Combines conditions.",
    BOOL,
    "logic, invert",
    {
        "AND": Formula("and"),
        "OR": Formula("or"),
        "NOT": Formula("not", "Boolean"),
        "NOT_AND": Formula(_negated("and")),
        "NOR": Formula(_negated("or")),
        "EQUAL": Formula("eq"),
        "NOT_EQUAL": Formula("xor"),
    },
)
XYZ, VECTOR = [socket(key, FLOAT) for key in "xyz"], [socket("vector", FLOAT3)]


@artist_node("combineXYZ", "Combine XYZ", MATH, XYZ, VECTOR, synonyms="make vector, join")
def combine(x: Expansion) -> None:
    """Makes a vector from three numbers."""
    x.outputs["vector"] = x.math("combine3", *map(x.input, "xyz"))


@artist_node("separateXYZ", "Separate XYZ", MATH, VECTOR, XYZ, synonyms="split, break vector")
def separate(x: Expansion) -> None:
    """Splits a vector into three numbers."""
    x.outputs.update(zip("xyz", x.results("extract3", x.input("vector")), strict=True))


def _typed(shape: NodeShape, key: str, label: str = "") -> Socket:
    return socket(key, str(shape.settings["type"]), label=label)


@artist_node(
    "mix",
    "Mix",
    MATH,
    lambda shape: [socket("factor", FLOAT, 0.5), _typed(shape, "a"), _typed(shape, "b")],
    lambda shape: [_typed(shape, "value", "Result")],
    {"type": type_choice(FLOAT, FLOAT3, COLOUR, ROTATION)},
    "blend, lerp, interpolate",
    type_setting="type",
)
def mix(x: Expansion) -> None:
    """Goes from A to B as the factor goes from 0 to 1."""
    a, b, factor = x.input("a"), x.input("b"), x.math("saturate", x.input("factor"))
    if x.settings["type"] == ROTATION:
        x.outputs["value"] = x.math("quatSlerp", a, b, factor)
    else:
        x.outputs["value"] = x.math("mix", a, b, x.convert(factor, a.type))


@artist_node(
    "switch",
    "Switch",
    MATH,
    lambda shape: [socket("condition", BOOL), _typed(shape, "false"), _typed(shape, "true")],
    lambda shape: [_typed(shape, "value", "Result")],
    {"type": type_choice(FLOAT, INT, BOOL, FLOAT3, COLOUR, ROTATION, OBJECT)},
    "select, choose, either",
    type_setting="type",
)
def switch(x: Expansion) -> None:
    """Gives one of two values."""
    condition = x.input("condition")
    if condition.constant is None:
        x.outputs["value"] = x.select(condition, x.input("true"), x.input("false"))
    else:
        x.outputs["value"] = x.raw_input("true" if condition.constant else "false")


def _random_inputs(shape: NodeShape) -> list[Socket]:
    type_ = str(shape.settings["type"])
    if type_ == BOOL:
        return [socket("probability", FLOAT, 0.5)]
    most = {FLOAT: 1.0, INT: 100, FLOAT3: (1.0, 1.0, 1.0)}[type_]
    return [socket("min", type_), socket("max", type_, most)]


@artist_node(
    "random",
    "Random Value",
    MATH,
    _random_inputs,
    lambda shape: [_typed(shape, "value")],
    {"type": type_choice(FLOAT, INT, FLOAT3, BOOL)},
    "chance, dice, noise",
    type_setting="type",
)
def random(x: Expansion) -> None:
    """A random value, which is new for each node that runs and reads it."""
    type_ = x.settings["type"]
    draws = [x.result(x.add("math/random")) for _ in range(3 if type_ == FLOAT3 else 1)]
    if type_ == BOOL:
        value = x.math("lt", draws[0], x.input("probability"))
    elif type_ == INT:
        least = x.input("min")
        count = x.convert(x.math("add", x.math("sub", x.input("max"), least), 1), FLOAT)
        value = x.math("add", least, x.convert(x.math("mul", draws[0], count), INT))
    else:
        amount = x.math("combine3", *draws) if type_ == FLOAT3 else draws[0]
        value = x.math("mix", x.input("min"), x.input("max"), amount)
    x.outputs["value"] = value


VALUE_TYPES = (FLOAT, INT, BOOL, FLOAT3, ANGLE, ROTATION, COLOUR, MATERIAL, ACTION)


@artist_node(
    "value",
    "Value",
    MATH,
    lambda shape: [_typed(shape, "value")],
    lambda shape: [_typed(shape, "value")],
    {"type": type_choice(*VALUE_TYPES)},
    ", ".join(["constant", "number", *(type_label(each).lower() for each in VALUE_TYPES)]),
    type_setting="type",
)
def value(x: Expansion) -> None:
    """A value, for several nodes to share."""
    x.outputs["value"] = x.raw_input("value")
