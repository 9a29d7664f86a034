"""Rigid body constraints as the limits and drives of the draft's joints, and back."""

from math import inf
from typing import Any, NamedTuple

from bpy.types import RigidBodyConstraint

from ...core.formats.gltf.document import Json

MOTOR_DAMPING = 1000.0
"""So high that a motor has its speed within a step, if it is strong enough."""


class Freedom(NamedTuple):
    """A way to move: along (`lin`) or around (`ang`) one of Blender's axes."""

    kind: str
    axis: str

    @property
    def type(self) -> str:
        return "linear" if self.kind == "lin" else "angular"

    @property
    def number(self) -> int:
        """The axis in glTF."""
        return "xzy".index(self.axis)

    def converted(self, constraint: str, low: float, high: float) -> tuple[float, float]:
        """Return a range in Blender as one in glTF, or the other way round.

        Blender's Y is glTF's -Z, and all of its constraints but the piston count angles clockwise.
        """
        is_clockwise = self.kind == "ang" and constraint != "PISTON"
        return (low, high) if is_clockwise == (self.axis == "y") else (0.0 - high, 0.0 - low)


EVERY = [Freedom(kind, axis) for kind in ("lin", "ang") for axis in "xyz"]
SLIDE, TWIST = Freedom("lin", "x"), Freedom("ang", "x")
FREE: dict[Any, list[Freedom]] = {
    "FIXED": [],
    "POINT": EVERY[3:],
    "HINGE": [Freedom("ang", "z")],
    "SLIDER": [SLIDE],
    "PISTON": [SLIDE, TWIST],
}
"""By type of constraint, what it leaves free. The other types lock nothing."""


def describe_joint(constraint: RigidBodyConstraint) -> Json:
    """Return an item of `physicsJoints`, with lengths in Blender's units."""
    free, limits = FREE.get(constraint.type, EVERY), list[Json]()
    for type_ in ("linear", "angular"):
        if locked := sorted(e.number for e in EVERY if e.type == type_ and e not in free):
            limits.append({f"{type_}Axes": locked, "min": 0.0, "max": 0.0})
    for each in free if constraint.type not in ("POINT", "MOTOR") else ():
        name = f"limit_{each.kind}_{each.axis}"
        low, high = (getattr(constraint, f"{name}_{end}") for end in ("lower", "upper"))
        if getattr(constraint, f"use_{name}") and low <= high:
            low, high = each.converted(constraint.type, low, high)
            limits.append({f"{each.type}Axes": [each.number], "min": low, "max": high})
    drives = {"MOTOR": _motors, "GENERIC_SPRING": _springs}.get(constraint.type)
    parts = {"limits": limits, "drives": drives(constraint) if drives else []}
    return {key: part for key, part in parts.items() if part}


def fill_constraint(constraint: RigidBodyConstraint, joint: Json, unit: float) -> None:
    """Give a constraint the limits of an item of `physicsJoints`, as nearly as it can hold them."""
    ranges: dict[Freedom, tuple[float, float]] = {}
    for each in EVERY:
        for limit in joint.get("limits", ()):
            if each.number in (axes := limit.get(f"{each.type}Axes", ())):
                factor, high = unit if each.kind == "lin" else 1.0, limit.get("max", inf)
                low = limit.get("min", -inf) if len(axes) == 1 else -high
                ranges[each] = low * factor, high * factor
    free = [each for each in EVERY if ranges.get(each) != (0, 0)]
    types = (name for name, own in FREE.items() if own == free)
    is_limited_ball = free == FREE["POINT"] and not ranges.keys().isdisjoint(free)
    constraint.type = "GENERIC" if is_limited_ball else next(types, "GENERIC")
    for each, ends in ranges.items():
        name, (low, high) = f"limit_{each.kind}_{each.axis}", each.converted(constraint.type, *ends)
        setattr(constraint, f"use_{name}", constraint.type == "GENERIC" or each in free)
        setattr(constraint, f"{name}_lower", low)
        setattr(constraint, f"{name}_upper", high)


def _motors(constraint: RigidBodyConstraint) -> list[Json]:
    """Blender's motors drive the first object against the second, and Max Impulse is a force."""
    return [
        {
            "type": each.type,
            "mode": "acceleration",
            "axis": each.number,
            "velocityTarget": 0.0 - getattr(constraint, f"motor_{each.kind}_target_velocity"),
            "damping": MOTOR_DAMPING,
            "maxForce": getattr(constraint, f"motor_{each.kind}_max_impulse"),
        }
        for each in (SLIDE, TWIST)
        if getattr(constraint, f"use_motor_{each.kind}")
    ]


def _springs(constraint: RigidBodyConstraint) -> list[Json]:
    names = {each: each.axis if each.kind == "lin" else f"ang_{each.axis}" for each in EVERY}
    return [
        {
            "type": each.type,
            "mode": "force",
            "axis": each.number,
            "positionTarget": 0.0,
            "stiffness": getattr(constraint, f"spring_stiffness_{name}"),
            "velocityTarget": 0.0,
            "damping": getattr(constraint, f"spring_damping_{name}"),
        }
        for each, name in names.items()
        if getattr(constraint, f"use_spring_{name}")
    ]
