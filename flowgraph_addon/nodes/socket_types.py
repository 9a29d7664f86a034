"""How each type of socket is coloured, and which field holds its constant."""

from typing import NamedTuple

from ...core.authoring.conversions import can_convert
from ...core.authoring.model import (
    ACTION,
    ANGLE,
    CAMERA,
    COLLECTION,
    COLOUR,
    FLOW,
    LIGHT,
    MATERIAL,
    OBJECT,
    ROTATION,
)
from ...core.authoring.terms import TARGET_TYPES
from ...core.values import (
    BOOL,
    FLOAT,
    FLOAT2,
    FLOAT2X2,
    FLOAT3,
    FLOAT3X3,
    FLOAT4,
    FLOAT4X4,
    INT,
    REF,
    STRING,
)


class SocketStyle(NamedTuple):
    colour: tuple[float, float, float]
    """That of Blender's own socket for the type, if it has one."""
    field: str
    """The property of `ValueFields` that is drawn for a constant."""


OTHER = "other"
"""Stands for every type that has no style of its own."""
_GREY, _MATRIX = (0.63, 0.63, 0.63), (0.72, 0.2, 0.52)
STYLES = {
    FLOW: SocketStyle((1.0, 1.0, 1.0), ""),
    FLOAT: SocketStyle(_GREY, "number"),
    ANGLE: SocketStyle(_GREY, "angle"),
    INT: SocketStyle((0.35, 0.55, 0.36), "integer"),
    BOOL: SocketStyle((0.8, 0.65, 0.84), "boolean"),
    FLOAT3: SocketStyle((0.39, 0.39, 0.78), "vector"),
    ROTATION: SocketStyle((0.65, 0.39, 0.78), "rotation"),
    COLOUR: SocketStyle((0.78, 0.78, 0.16), "colour"),
    OBJECT: SocketStyle((0.93, 0.62, 0.36), "object"),
    MATERIAL: SocketStyle((0.92, 0.46, 0.51), "material"),
    ACTION: SocketStyle((0.2, 0.66, 0.62), "action"),
    LIGHT: SocketStyle((0.96, 0.88, 0.55), "light"),
    CAMERA: SocketStyle((0.55, 0.78, 0.55), "camera"),
    COLLECTION: SocketStyle((0.96, 0.96, 0.96), "collection"),
    STRING: SocketStyle((0.44, 0.7, 1.0), "string"),
    FLOAT2: SocketStyle((0.39, 0.55, 0.78), "vector2"),
    FLOAT4: SocketStyle((0.5, 0.36, 0.72), "vector4"),
    FLOAT2X2: SocketStyle(_MATRIX, "text"),
    FLOAT3X3: SocketStyle(_MATRIX, "text"),
    FLOAT4X4: SocketStyle(_MATRIX, "text"),
    REF: SocketStyle((0.8, 0.5, 0.3), "string"),
    OTHER: SocketStyle((0.4, 0.4, 0.4), "string"),
}
_CARRIED_AS = {ANGLE: FLOAT, ROTATION: FLOAT4, COLOUR: FLOAT4, **dict.fromkeys(TARGET_TYPES, REF)}


def style_of(type_: str) -> SocketStyle:
    return STYLES.get(type_) or STYLES[OTHER]


def socket_idname(type_: str) -> str:
    """Return the `bl_idname` of the socket class for a type."""
    return f"FlowgraphSocket_{type_ if type_ in STYLES else OTHER}"


def fits(given: str, wanted: str) -> bool:
    """Whether a link may lead from one type of socket to another, and needs no conversion."""
    is_same = _CARRIED_AS.get(given, given) == _CARRIED_AS.get(wanted, wanted)
    return is_same and can_convert(given, wanted)
