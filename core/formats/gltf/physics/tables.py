"""The mutable properties of the physics extensions, in the order of their slots."""

from math import inf, nan

from ....scene.rigid_bodies import ShapeKind
from ....values import BOOL, FLOAT, FLOAT3, FLOAT4
from ..properties import BLACK, WHITE, PropertyTable

GRAVITY = (0.0, -9.81, 0.0)
"""The draft gives none. `extras.gravity` in the document's extension object replaces this."""
SIMULATES = "flowgraphSimulates"
"""A key beside `gravity` that gives a host a switch, in case something else moves the bodies."""
SPACE = "flowgraphSpace"
"""A key beside `gravity` under which a host gives the fields of a `BodySpace`."""
MOTION: PropertyTable = {
    "isKinematic": (BOOL, False),
    "gravityFactor": (FLOAT, 1.0),
    "mass": (FLOAT, nan),
    "centerOfMass": (FLOAT3, (nan,) * 3),
    "inertiaDiagonal": (FLOAT3, (nan,) * 3),
    "inertiaOrientation": (FLOAT4, (nan,) * 4),
    "linearVelocity": (FLOAT3, BLACK),
    "angularVelocity": (FLOAT3, BLACK),
}
MATERIAL: PropertyTable = {
    "staticFriction": (FLOAT, 0.6),
    "dynamicFriction": (FLOAT, 0.6),
    "restitution": (FLOAT, 0.0),
}
JOINT: PropertyTable = {"enableCollision": (BOOL, False)}
LIMIT: PropertyTable = {
    "min": (FLOAT, -inf),
    "max": (FLOAT, inf),
    "stiffness": (FLOAT, inf),
    "damping": (FLOAT, 0.0),
}
DRIVE: PropertyTable = {
    **dict.fromkeys(("positionTarget", "velocityTarget", "stiffness", "damping"), (FLOAT, 0.0)),
    "maxForce": (FLOAT, inf),
}
_ROUND: PropertyTable = {
    "height": (FLOAT, 0.5),
    "radiusBottom": (FLOAT, 0.25),
    "radiusTop": (FLOAT, 0.25),
}
SHAPE_TABLES: dict[ShapeKind, PropertyTable] = {
    "sphere": {"radius": (FLOAT, 0.5)},
    "box": {"size": (FLOAT3, WHITE)},
    "capsule": _ROUND,
    "cylinder": _ROUND,
    "plane": {"sizeX": (FLOAT, inf), "sizeZ": (FLOAT, inf), "doubleSided": (BOOL, False)},
}
SIGNED = {
    *("gravity", "gravityFactor", "centerOfMass", "inertiaOrientation", "linearVelocity"),
    *("angularVelocity", "min", "max", "positionTarget", "velocityTarget"),
}
"""The properties that may be negative."""
