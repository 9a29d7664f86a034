"""Rotations and quaternions."""

from functools import cache
from itertools import permutations
from math import atan2, hypot, nan
from typing import Any

from ..graph import Sockets
from ..maths import quaternion
from ..maths.ieee import acos, mix, sqrt
from ..maths.quaternion import NEARLY_ONE, from_axis_angle
from ..maths.vector import cross, dot, lerp, normalize, perpendicular, rotate2d, scale
from ..runtime.node_context import NodeContext
from ..runtime.operands import Function, Operand, call
from ..runtime.operation import Setting, SettingContext
from ..values import FLOAT, FLOAT2, FLOAT3, FLOAT4, Vector
from . import settings
from .definition import value_op
from .pure_functions import Overload, function

AXES = {"x": (1.0, 0.0, 0.0), "y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}
TINY = 1e-12
ROUNDING = 1e-6
"""How far from 1 the length of a unit vector saved in single precision can be."""


def _direction(a: Vector) -> Vector:
    unit, valid = normalize(a)
    return unit if valid else (nan,) * len(a)


def _slerp(a: Vector, b: Vector, c: float) -> Vector:
    length_a, length_b = hypot(*a), hypot(*b)
    if length_a < TINY or length_b < TINY:
        return lerp(a, b, c)
    u, v = _direction(a), _direction(b)
    cosine = dot(u, v)
    if len(a) == 2:
        sine = u[0] * v[1] - u[1] * v[0]
        turned = rotate2d(u, c * atan2(sine + 0.0, cosine))
    elif cosine > NEARLY_ONE:
        return lerp(a, b, c)
    else:
        axis = perpendicular(u) if cosine < -NEARLY_ONE else _direction(cross(u, v))
        turned = quaternion.rotate(u, from_axis_angle(axis, c * acos(max(cosine, -1.0))))
    return scale(turned, mix(length_a, length_b, c))


def _angle_between(a: Vector, b: Vector) -> float:
    cosine = dot(a, b)
    return 2 * acos(cosine / abs(cosine) if 1 < abs(cosine) < 1 + ROUNDING else cosine)


def _to_axis_angle(a: Vector) -> tuple[Vector, float]:
    w = a[3]
    if NEARLY_ONE < abs(w) < 1 + ROUNDING:
        return AXES["x"], 0.0
    sine = sqrt(1 - w * w)
    return (a[0] / sine, a[1] / sine, a[2] / sine), 2 * acos(w)


def _from_directions(a: Vector, b: Vector) -> Vector:
    cosine, normal = dot(a, b), cross(a, b)
    if abs(cosine) > NEARLY_ONE or hypot(*normal) < TINY:
        return (*perpendicular(a), 0.0) if cosine < 0 else quaternion.IDENTITY
    return (*scale(_direction(normal), sqrt(0.5 - 0.5 * cosine)), sqrt(0.5 + 0.5 * cosine))


def _from_up_forward(up: Vector, forward: Vector) -> Vector:
    normal = cross(up, forward)
    side = perpendicular(forward) if hypot(*normal) < TINY else _direction(normal)
    return quaternion.from_axes(side, cross(forward, side), forward)


def _order(items: list[Any], scope: SettingContext) -> str:
    order = settings.string(items, scope)
    if tuple(order) not in permutations("xyz"):
        raise ValueError("it names each of x, y and z once")
    return order


@cache
def _turning(order: str) -> Function:
    axes = [AXES[name] for name in order]
    return lambda *angles: quaternion.from_turns(axes, angles)


@value_op(
    "math/quatFromAngles",
    Sockets(dict.fromkeys(AXES, FLOAT), {"value": FLOAT4}),
    settings={"order": Setting(_order, "yxz")},
)
def from_angles(n: NodeContext) -> Operand:
    """A rotation from three angles, each about an axis that the earlier ones have turned."""
    return call(_turning(n.config["order"]), [n.operand(name) for name in n.config["order"]])


function(
    "math/rotate2D",
    "Turns a 2D vector by an angle.",
    Overload([FLOAT2, FLOAT], FLOAT2, rotate2d),
    inputs=("a", "angle"),
)
function(
    "math/rotate3D",
    "Turns a 3D vector by a quaternion.",
    Overload([FLOAT3, FLOAT4], FLOAT3, quaternion.rotate),
    inputs=("a", "rotation"),
)
function(
    "math/slerp",
    "Swings the vector a towards b as c goes from 0 to 1.",
    *(Overload([t, t, FLOAT], t, _slerp) for t in (FLOAT2, FLOAT3)),
)
function(
    "math/quatConjugate", "The opposite rotation.", Overload([FLOAT4], FLOAT4, quaternion.conjugate)
)
function(
    "math/quatMul",
    "The rotation b, then a.",
    Overload([FLOAT4, FLOAT4], FLOAT4, quaternion.multiply),
)
function(
    "math/quatAngleBetween",
    "The angle between two rotations.",
    Overload([FLOAT4, FLOAT4], FLOAT, _angle_between),
)
function(
    "math/quatFromAxisAngle",
    "The rotation by an angle about an axis.",
    Overload([FLOAT3, FLOAT], FLOAT4, from_axis_angle),
    inputs=("axis", "angle"),
)
function(
    "math/quatToAxisAngle",
    "The axis and angle of a rotation.",
    Overload([FLOAT4], [FLOAT3, FLOAT], _to_axis_angle),
    outputs=("axis", "angle"),
)
function(
    "math/quatFromDirections",
    "The shortest rotation from direction a to direction b.",
    Overload([FLOAT3, FLOAT3], FLOAT4, _from_directions),
)
function(
    "math/quatFromUpForward",
    "The rotation that points +Z forward, with +Y as near up as it can be.",
    Overload([FLOAT3, FLOAT3], FLOAT4, _from_up_forward),
    inputs=("up", "forward"),
)
function(
    "math/quatSlerp",
    "Turns from rotation a to b as c goes from 0 to 1.",
    Overload([FLOAT4, FLOAT4, FLOAT], FLOAT4, quaternion.slerp),
)
