"""Takes back what the stock exporter does to a scene while it samples animations.

It resets pose bones, and assigns matrices, which bakes constraints in and turns mirrors about.
"""

from collections.abc import Iterable

from bpy.types import Object

TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


class KeptPoses:
    """The transforms of the armatures, bones and animated objects among some objects."""

    def __init__(self, objects: Iterable[Object]) -> None:
        posed = (each for each in objects if each.pose or each.animation_data)
        holders = (one for each in posed for one in (each, *(each.pose.bones if each.pose else ())))
        self._values = [(h, name, getattr(h, name)[:]) for h in holders for name in TRANSFORM]

    def restore(self) -> None:
        for holder, name, value in self._values:
            if getattr(holder, name)[:] != value:
                setattr(holder, name, value)
