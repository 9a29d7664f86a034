"""The constraints that the timeline applies itself, so that a graph may move their targets."""

from typing import Any

from mathutils import Matrix, Vector

AXES = ("x", "y", "z")
REQUIRED: dict[str, dict[str, object]] = {
    "DAMPED_TRACK": {},
    "TRACK_TO": {"track_axis": "TRACK_NEGATIVE_Z", "up_axis": "UP_Y", "use_target_z": False},
    "COPY_LOCATION": {f"invert_{axis}": False for axis in AXES},
    "CHILD_OF": {
        f"use_{part}_{axis}": True for part in ("location", "rotation", "scale") for axis in AXES
    },
}
"""By type of constraint, the settings that `apply` takes for granted."""
READ = ("type", "track_axis", "use_x", "use_y", "use_z", "use_offset")


def is_known(constraint: Any) -> bool:
    """Whether `apply` gives what Blender would for a constraint."""
    return (
        constraint.type in REQUIRED
        and all(getattr(constraint, name) == v for name, v in REQUIRED[constraint.type].items())
        and not constraint.subtarget
        and {constraint.owner_space, constraint.target_space} == {"WORLD"}
    )


def settings(constraint: Any) -> list[object]:
    """Return all that `apply` reads of a constraint."""
    inverse = constraint.inverse_matrix.copy() if constraint.type == "CHILD_OF" else None
    return [inverse, *(getattr(constraint, name, None) for name in READ)]


def apply(constraint: Any, placed: Matrix, target: Matrix) -> Matrix:
    """Return a world matrix after a constraint at full influence, given its target's."""
    if constraint.type == "CHILD_OF":
        inverse: Matrix = constraint.inverse_matrix
        return target @ inverse @ placed
    position, turn, scale = placed.decompose()
    if constraint.type == "COPY_LOCATION":
        copied = target.translation + position if constraint.use_offset else target.translation
        for index, axis in enumerate(AXES):
            if getattr(constraint, f"use_{axis}"):
                position[index] = copied[index]
    else:
        axis = constraint.track_axis.removeprefix("TRACK_").replace("NEGATIVE_", "-")
        towards = target.translation - position
        if constraint.type == "TRACK_TO":
            turn = towards.to_track_quat(axis, "Y")
        else:
            front = Vector([float(name in axis) for name in "XYZ"]) * (-1 if "-" in axis else 1)
            turn = (turn @ front).rotation_difference(towards) @ turn
    return Matrix.LocRotScale(position[:], turn, scale[:])
