"""Value operations: examples worked from the specification, and laws that must hold."""

import math
from itertools import permutations
from math import inf, nan, pi

import numpy as np
import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.ops import REGISTRY
from flowgraph_core.runtime.operation import NodeError, SocketContext
from flowgraph_core.values import DEFAULTS, WIDTHS
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.graphs import compute, outputs_of, same

MIN, MAX = -(2**31), 2**31 - 1
HALF = math.sqrt(0.5)
X, Y, Z, IDENTITY = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, 0.0, 1.0)

EXACT = [
    ("Tau", (), 6.283185307179586),
    *(("add", (x, 0.0), x) for x in (16777217.0, 2.0**53 - 1, 1.79e308, 5e-324)),
    ("neg", (0.0,), -0.0),
    ("abs", (-0.0,), 0.0),
    ("sign", (-0.0,), -0.0),
    ("sign", (nan,), nan),
    *(("min", pair, -0.0) for pair in permutations((0.0, -0.0))),
    *(("max", pair, 0.0) for pair in permutations((0.0, -0.0))),
    *((op, pair, nan) for op in ("min", "max") for pair in permutations((1.0, nan))),
    *(
        ("round", (x,), y)
        for x, y in [(-0.3, -0.0), (0.49999999999999994, 0.0), (2.5, 3.0), (-2.5, -3.0)]
    ),
    *(
        (op, (x,), x)
        for op in ("floor", "ceil", "trunc", "round")
        for x in (inf, -inf, nan, -0.0, 1e300)
    ),
    ("ceil", (-0.5,), -0.0),
    ("trunc", (-0.5,), -0.0),
    ("floor", (-0.5,), -1.0),
    ("fract", (-0.25,), 0.75),
    ("fract", (inf,), nan),
    *(("div", p, y) for p, y in [((1.0, -0.0), -inf), ((-1.0, 0.0), -inf), ((0.0, 0.0), nan)]),
    *(
        ("rem", p, y)
        for p, y in [((-7.0, 2.0), -1.0), ((inf, 2.0), nan), ((2.0, 0.0), nan), ((2.0, inf), 2.0)]
    ),
    *(("pow", p, nan) for p in [(1.0, inf), (-1.0, -inf), (1.0, nan), (-8.0, 1 / 3)]),
    *(
        ("pow", p, y)
        for p, y in [
            ((nan, 0.0), 1.0),
            ((-0.0, -3.0), -inf),
            ((-0.0, -2.0), inf),
            ((-10.0, 401.0), -inf),
        ]
    ),
    *((op, (0.0,), -inf) for op in ("log", "log2", "log10")),
    *((op, (-2.0,), nan) for op in ("log", "sqrt", "asin", "acos", "acosh", "atanh")),
    *((op, (inf,), nan) for op in ("sin", "cos", "tan")),
    ("atanh", (-1.0,), -inf),
    ("sinh", (-1000.0,), -inf),
    ("cosh", (-1000.0,), inf),
    ("exp", (1000.0,), inf),
    ("sqrt", (-0.0,), -0.0),
    ("clamp", (5.0, 3.0, 1.0), 3.0),
    ("saturate", (nan,), nan),
    ("smoothStep", (2.0, 0.0, 0.5), 0.15625),
    ("smoothStep", (1.0, 1.0, 2.0), 1.0),
    ("length", ((inf, nan),), inf),
    ("length", (-2.0,), 2.0),
    ("normalize", (-2.0,), (-1.0, True)),
    ("normalize", ((0.0, -0.0),), ((0.0, 0.0), False)),
    ("cross", (X, Y), Z),
    ("eq", ((nan, 1.0), (nan, 1.0)), False),
    ("eq", (Typed("float3"), Typed("float3")), False),
    ("eq", ((0.0, 1.0), (-0.0, 1.0)), True),
    ("add", (MAX, 1), MIN),
    ("sub", (MIN, 1), MAX),
    ("mul", (MAX, MAX), 1),
    *((op, (MIN,), MIN) for op in ("neg", "abs")),
    *(("div", p, y) for p, y in [((-7, 2), -3), ((7, 0), 0), ((MIN, -1), MIN)]),
    *(("rem", p, y) for p, y in [((-7, 2), -1), ((7, -2), 1), ((7, 0), 0), ((MIN, -1), 0)]),
    ("sign", (-5,), -1),
    ("clamp", (0, 3, 1), 1),
    *(("lsl", (1, n), y) for n, y in [(32, 1), (33, 2), (-1, MIN)]),
    *(("asr", (-8, n), y) for n, y in [(32, -8), (33, -4), (-1, -1)]),
    *(("clz", (x,), y) for x, y in [(0, 32), (-1, 0), (1, 31)]),
    *(("ctz", (x,), y) for x, y in [(0, 32), (MIN, 31), (12, 2)]),
    ("popcnt", (-1,), 32),
    ("not", (0,), -1),
    ("xor", (True, True), False),
    *(
        ("type/floatToInt", (x,), y)
        for x, y in [
            (inf, 0),
            (nan, 0),
            (2147483648.0, MIN),
            (4294967301.0, 5),
            (1e20, 1661992960),
            (-1.9, -1),
        ]
    ),
    *(("type/floatToBool", (x,), y) for x, y in [(nan, False), (-0.0, False), (-inf, True)]),
    ("type/intToFloat", (0,), 0.0),
    ("type/intToBool", (-1,), True),
    ("type/boolToInt", (True,), 1),
    ("ref/eq", (Typed("ref"), "/nodes/7"), True),
    ("combine2x2", (1.0, 2.0, 3.0, 4.0), (1.0, 2.0, 3.0, 4.0)),
    ("combine3x3", tuple(map(float, range(9))), tuple(map(float, range(9)))),
    ("extract3x3", (tuple(map(float, range(9))),), tuple(map(float, range(9)))),
    ("extract2x2", (Typed("float2x2", (1.0, 2.0, 3.0, 4.0)),), (1.0, 2.0, 3.0, 4.0)),
    ("transform", ((1.0, 10.0), Typed("float2x2", (1.0, 2.0, 3.0, 4.0))), (31.0, 42.0)),
    ("inverse", (Typed("float2x2", (1.0, 2.0, 2.0, 4.0)),), ((0.0,) * 4, False)),
    ("quatToAxisAngle", ((0.0, 0.0, 0.0, -1.0),), (X, 0.0)),
    ("quatFromDirections", (X, X), IDENTITY),
    (
        "matDecompose",
        ((0.0,) * 12 + (1.0, 2.0, 3.0, 9.0),),
        ((1.0, 2.0, 3.0), IDENTITY, (0.0,) * 3),
    ),
]


@pytest.mark.parametrize(
    ("op", "operands", "expected"), EXACT, ids=lambda x: x if isinstance(x, str) else ""
)
def test_exact_results(op, operands, expected):
    assert repr(compute(op, *operands)) == repr(expected)


@pytest.mark.parametrize(
    ("op", "inputs", "expected"),
    [
        ("slerp", {"a": (2.0, 0.0), "b": (0.0, -4.0), "c": 0.5}, (3 * HALF, -3 * HALF)),
        ("slerp", {"a": (1.0, 0.0), "b": (-1.0, 0.0), "c": 0.5}, (0, 1)),
        ("slerp", {"a": X, "b": (0.0, 3.0, 0.0), "c": 0.5}, (2 * HALF, 2 * HALF, 0)),
        ("slerp", {"a": (0.0, 0.0, 0.0), "b": Y, "c": 0.25}, (0, 0.25, 0)),
        ("slerp", {"a": X, "b": (-1.0, 0.0, 0.0), "c": 1.0}, (-1, 0, 0)),
        ("quatSlerp", {"a": IDENTITY, "b": (0.0, 1.0, 0.0, 0.0), "c": 0.5}, (0, HALF, 0, HALF)),
        ("quatSlerp", {"a": IDENTITY, "b": (0.0, -HALF, 0.0, -HALF), "c": 1.0}, (0, HALF, 0, HALF)),
        ("quatFromUpForward", {"up": Y, "forward": X}, (0, HALF, 0, HALF)),
        ("quatAngleBetween", {"a": (0.0, HALF, 0.0, HALF), "b": (0.0, HALF, 0.0, HALF)}, 0),
        (
            "rgbToOkLCh",
            {"r": 1.0, "g": 0.0, "b": 0.0},
            (0.6279554, 0.2576833, math.radians(29.23388)),
        ),
        ("rgbFromOkLCh", {"l": 1.0, "c": 0.0, "h": 0.0}, (1, 1, 1)),
    ],
)
def test_approximate_results(op, inputs, expected):
    assert compute(op, **inputs) == pytest.approx(expected, abs=1e-6)


def test_switch_returns_a_zero_and_ignores_inputs_that_are_not_cases():
    cases = {"1": 0, "2": 5, "default": 9}
    assert compute("switch", config={"cases": [1.0, 1]}, selection=1, **cases) == 0
    assert compute("switch", config={"cases": [1]}, selection=2, **cases) == 9
    assert compute("switch", config={"cases": [1, 0.5]}, selection=1, **cases) == 9


ANY_FLOAT = st.one_of(st.floats(), st.sampled_from([0.0, -0.0, 1.0, -1.0, 1e308, -1e308, 5e-324]))
STRATEGIES = {type_: st.tuples(*[ANY_FLOAT] * width) for type_, width in WIDTHS.items()}
STRATEGIES |= {"float": ANY_FLOAT, "int": st.integers(MIN, MAX), "bool": st.booleans()}


def overloads(op):
    """The input types that a function accepts, found by trying."""
    if not callable(op.sockets):
        return [op.sockets.inputs]
    found = []
    uniform = [dict.fromkeys("abc", type_) for type_ in STRATEGIES]
    mixed = [{"a": f"float{n}", "b": f"float{n}x{n}"} for n in (2, 3, 4)]
    for types in uniform + mixed + [{"a": t, "b": t, "c": "float"} for t in ("float2", "float3")]:
        try:
            found.append(op.sockets_at(SocketContext(None, {}, types, ())).inputs)
        except NodeError:
            continue
    return found


FUNCTIONS = [
    op
    for name, op in REGISTRY.items()
    if name.startswith(("math/", "type/")) and name not in ("math/select", "math/switch")
]


@pytest.mark.parametrize("op", FUNCTIONS, ids=lambda op: op.name)
@settings(max_examples=40)
@given(st.data())
def test_maths_never_raises_and_gives_the_declared_types(op, data):
    types = data.draw(st.sampled_from(overloads(op)))
    b = Builder()
    values = {name: data.draw(STRATEGIES[type_]) for name, type_ in types.items()}
    for name, type_ in types.items():
        if type_ == "float2x2":
            values[name] = b.math("combine2x2", *values[name])
    result = outputs_of(b, b.node(op.name, **values))
    declared = list(op.sockets_at(SocketContext(None, {}, types, ())).outputs.values())
    for value, type_ in zip(result if len(declared) > 1 else [result], declared, strict=True):
        assert type(value) is type(DEFAULTS[type_])
        if isinstance(value, tuple):
            assert [type(part) for part in value] == [float] * WIDTHS[type_]
        assert type_ != "int" or MIN <= value <= MAX


NUMPY = {
    "floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "div": np.divide, "rem": np.fmod,
    "sqrt": np.sqrt, "log": np.log, "exp": np.exp, "sinh": np.sinh, "atanh": np.arctanh,
    "acosh": np.arccosh, "asin": np.arcsin, "pow": np.float_power, "atan2": np.arctan2,
}  # fmt: skip


@pytest.mark.parametrize("op", NUMPY)
@given(ANY_FLOAT, ANY_FLOAT)
def test_special_values_agree_with_numpy(op, a, b):
    assume(op != "pow" or abs(a) != 1)
    operands = (a, b)[: NUMPY[op].nin]
    with np.errstate(all="ignore"):
        expected = float(NUMPY[op](*operands))
    result = compute(op, *operands)
    assert same(result, expected) or (
        expected != 0 and result == pytest.approx(expected, rel=1e-12)
    )


SMALL = st.integers(-40, 40).map(lambda n: n / 8)
ANGLES = st.tuples(SMALL, SMALL, SMALL)


@given(st.sampled_from([2, 3, 4]).flatmap(lambda n: st.tuples(*[st.tuples(*[SMALL] * n * n)] * 2)))
def test_matrices_agree_with_numpy(pair):
    size = math.isqrt(len(pair[0]))
    a, b = (np.reshape(flat, (size, size), order="F") for flat in pair)
    left, right = (Typed(f"float{size}x{size}", flat) for flat in pair)
    assert compute("matMul", left, right) == pytest.approx((a @ b).flatten("F"))
    assert compute("transpose", left) == tuple(a.flatten("C"))
    assert compute("determinant", left) == pytest.approx(np.linalg.det(a), abs=1e-9)
    if abs(np.linalg.det(a)) > 1e-6:
        assert compute("inverse", left)[0] == pytest.approx(np.linalg.inv(a).flatten("F"), abs=1e-7)


def rotation(angles, order="yxz"):
    return compute(
        "quatFromAngles", config={"order": order}, **dict(zip("xyz", angles, strict=True))
    )


@given(ANGLES, st.sampled_from(["".join(order) for order in permutations("xyz")]))
def test_angles_are_intrinsic_in_the_given_order(angles, order):
    matrix = np.eye(3)
    for name in order:
        axis = "xyz".index(name)
        i, j, turn = (axis + 1) % 3, (axis + 2) % 3, np.eye(3)
        turn[i, i] = turn[j, j] = math.cos(angles[axis])
        turn[j, i], turn[i, j] = math.sin(angles[axis]), -math.sin(angles[axis])
        matrix = matrix @ turn
    turned = compute("rotate3D", (1.0, 2.0, 3.0), rotation=rotation(angles, order))
    assert turned == pytest.approx(matrix @ (1, 2, 3), abs=1e-9)


def test_a_bad_order_of_angles_means_yxz():
    assert rotation((1.0, 2.0, 3.0), "XYZ") == rotation((1.0, 2.0, 3.0), "yxz")


@given(ANGLES, ANGLES, st.tuples(*[SMALL.filter(bool)] * 3))
def test_decomposing_and_composing_gives_the_same_matrix(translation, angles, scale):
    matrix = compute("matCompose", translation=translation, rotation=rotation(angles), scale=scale)
    parts = dict(
        zip(("translation", "rotation", "scale"), compute("matDecompose", matrix), strict=True)
    )
    assert compute("matCompose", **parts) == pytest.approx(matrix, abs=1e-9)


@given(ANGLES, st.one_of(ANGLES, st.sampled_from([1.0, -1.0])))
def test_rotations_from_directions_reach_them(first, second):
    a = compute("rotate3D", X, rotation=rotation(first))
    b = (
        tuple(second * x for x in a)
        if isinstance(second, float)
        else compute("rotate3D", X, rotation=rotation(second))
    )
    assert compute("rotate3D", a, rotation=compute("quatFromDirections", a, b)) == pytest.approx(
        b, abs=1e-5
    )
    facing = compute("quatFromUpForward", up=a, forward=b)
    assert compute("rotate3D", Z, rotation=facing) == pytest.approx(b, abs=1e-6)


@given(ANGLES)
def test_colours_survive_oklch(rgb):
    lch = dict(zip("lch", compute("rgbToOkLCh", **dict(zip("rgb", rgb, strict=True))), strict=True))
    assert -pi <= lch["h"] <= pi
    assert compute("rgbFromOkLCh", **lch) == pytest.approx(rgb, abs=1e-5)
