"""Writes values by frame into new Actions."""

from collections.abc import Sequence
from math import copysign
from typing import Any

import bpy
from bpy.types import ID, Action, FCurve
from mathutils import Euler, Quaternion

from ..bindings.fields import Field, FieldValue


class ActionWriter:
    """A new Action for one data-block."""

    def __init__(self, owner: ID, name: str) -> None:
        action: Any = bpy.data.actions.new(name)
        self.action: Action = action
        if bpy.app.version < (4, 4):
            self._curves = action.fcurves
        else:
            strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
            slot = action.slots.new(owner.id_type, owner.name)
            self._curves = strip.channelbag(slot, ensure=True).fcurves

    def key(self, field: Field, frames: Sequence[int], values: Sequence[FieldValue]) -> None:
        """Give a field a value at each of some frames."""
        path = field.owner().path_from_id(field.attribute)
        values = _without_jumps(field, values)
        columns = zip(*values, strict=True) if isinstance(values[0], tuple) else [values]
        for index, column in enumerate(columns):
            curve = self._curves.find(path, index=index) or self._curves.new(path, index=index)
            _fill(curve, frames, column)


def _without_jumps(field: Field, values: Sequence[FieldValue]) -> Sequence[FieldValue]:
    """Write each rotation in the form nearest to the last, so that motion blur is right."""
    found = list(values)
    for i in range(1, len(found)):
        if values[i] == values[i - 1]:
            found[i] = found[i - 1]
        elif field.attribute == "rotation_euler":
            mode = field.owner().rotation_mode
            found[i] = Euler(found[i], mode).to_matrix().to_euler(mode, Euler(found[i - 1]))[:]
        elif field.attribute == "rotation_quaternion":
            sign = copysign(1, Quaternion(found[i]).dot(Quaternion(found[i - 1])))
            found[i] = tuple(sign * part for part in found[i])
    return found


def _fill(curve: FCurve, frames: Sequence[int], values: Sequence[float]) -> None:
    """Key every frame but those in the middle of a hold."""
    last = len(values) - 1
    kept = [
        i for i, v in enumerate(values) if i in (0, last) or not values[i - 1] == v == values[i + 1]
    ]
    points: Any = curve.keyframe_points
    points.clear()
    points.add(len(kept))
    points.foreach_set("co", [float(part) for i in kept for part in (frames[i], values[i])])
    modes = points[0].bl_rna.properties["interpolation"].enum_items
    mode = modes["CONSTANT" if isinstance(values[0], int) else "LINEAR"].value
    points.foreach_set("interpolation", [mode] * len(kept))
    curve.update()
