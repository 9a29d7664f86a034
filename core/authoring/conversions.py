"""The implicit conversions between socket types, which follow those of Geometry Nodes."""

from ..graph import Constant
from ..values import BOOL, FLOAT, FLOAT2, FLOAT3, FLOAT4, INT, REF, WIDTHS
from .emitter import Emitter
from .model import ANGLE, COLLECTION, COLOUR, ROTATION
from .terms import TARGET_TYPES, Term, from_euler, graph_type, literal

SCALARS = (BOOL, INT, FLOAT, ANGLE)
NUMERIC = (*SCALARS, FLOAT2, FLOAT3, FLOAT4, COLOUR)
LUMINANCE = (0.2126, 0.7152, 0.0722, 0.0)
TYPE_WORDS = {
    BOOL: "Boolean",
    INT: "Integer",
    FLOAT2: "2D Vector",
    FLOAT3: "Vector",
    FLOAT4: "4D Vector",
    REF: "Reference",
    **{f"float{n}x{n}": f"{n}x{n} Matrix" for n in (2, 3, 4)},
}


def type_label(type_: str) -> str:
    """Return what the editor calls a socket type."""
    return TYPE_WORDS.get(type_) or type_.capitalize()


def can_convert(given: str, wanted: str) -> bool:
    """Whether a link may lead from a socket of one type to a socket of another."""
    pair = {given, wanted}
    if len(pair) == 1 or pair.issubset(NUMERIC):
        return True
    if ROTATION in pair:
        return not pair.isdisjoint((FLOAT, ANGLE, FLOAT3, FLOAT4))
    return REF in pair and COLLECTION not in pair and not pair.isdisjoint(TARGET_TYPES)


def converted(emit: Emitter, term: Term, wanted: str) -> Term:
    """Return a term as another socket type, for which `can_convert` holds."""
    if term.type == wanted:
        return term
    return Term(wanted, _convert(emit, term, wanted).source)


def quaternion_of(term: Term) -> Term:
    """Return a rotation as a float4. A constant may hold Euler angles."""
    known = term.folded(FLOAT4, lambda given: from_euler(given) if len(given) == 3 else given)
    return known or Term(FLOAT4, term.source)


def _convert(emit: Emitter, term: Term, wanted: str) -> Term:
    given, plain = term.type, Term(graph_type(term.type), term.source)
    if given == ROTATION:
        if wanted == FLOAT4:
            return quaternion_of(term)
        is_euler = term.is_always(lambda given: len(given) == 3)
        angles = Term(FLOAT3, term.source) if is_euler else _euler_of(emit, plain)
        return converted(emit, angles, wanted)
    if plain.type == graph_type(wanted):
        return term
    if wanted == ROTATION:
        angles = converted(emit, term, FLOAT3)
        return angles if isinstance(angles.source, Constant) else rotation_from(emit, angles)
    if given not in SCALARS:
        return _from_vector(emit, plain, given == COLOUR, wanted)
    if wanted == BOOL:
        return emit.math("gt", plain, 0 if given == INT else 0.0)
    if wanted == INT:
        return emit.math(f"type/{plain.type}ToInt", plain)
    number = plain if plain.type == FLOAT else emit.math(f"type/{given}ToFloat", plain)
    if wanted == COLOUR:
        return emit.math("combine4", number, number, number, 1.0)
    width = WIDTHS[graph_type(wanted)]
    return number if width == 1 else emit.math(f"combine{width}", *[number] * width)


def _from_vector(emit: Emitter, vector: Term, is_colour: bool, wanted: str) -> Term:
    width = WIDTHS[vector.type]
    if wanted == BOOL and not is_colour:
        return emit.math("gt", emit.math("length", vector), 0.0)
    if wanted in SCALARS:
        weights = LUMINANCE if is_colour else (1 / width,) * width
        return converted(emit, emit.math("dot", vector, weights), wanted)
    parts = [*emit.results(f"extract{width}", vector), *[literal(0.0)] * 2]
    if wanted == COLOUR:
        parts[3] = literal(1.0)
    width = WIDTHS[graph_type(wanted)]
    return emit.math(f"combine{width}", *parts[:width])


def rotation_from(emit: Emitter, angles: Term) -> Term:
    """Return the quaternion of a vector of XYZ Euler angles."""
    if known := angles.folded(FLOAT4, from_euler):
        return known
    x, y, z = emit.results("extract3", angles)
    return emit.result(emit.add("math/quatFromAngles", {"order": "zyx"}, x=x, y=y, z=z))


def _euler_of(emit: Emitter, rotation: Term) -> Term:
    math = emit.math
    xx, xy, xz = emit.results("extract3", math("rotate3D", (1.0, 0.0, 0.0), rotation))
    yx, yy, yz = emit.results("extract3", math("rotate3D", (0.0, 1.0, 0.0), rotation))
    zz = emit.results("extract3", math("rotate3D", (0.0, 0.0, 1.0), rotation))[2]
    level = math("length", math("combine2", xx, xy))
    # With the X axis upright, the turns about X and Z are one, and Z takes all of it.
    is_upright = math("lt", level, 1e-7)
    about_x = emit.select(is_upright, 0.0, math("atan2", yz, zz))
    about_z = emit.select(is_upright, math("atan2", math("neg", yx), yy), math("atan2", xy, xx))
    return math("combine3", about_x, math("atan2", math("neg", xz), level), about_z)
