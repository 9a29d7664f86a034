"""Finds the size that an Action gives to an object which it pops up."""

from itertools import islice
from math import hypot

from bpy.types import Object, PoseBone

from ...core.values import Vector
from ..bindings import fcurves

SHOWN = 0.25
"""The share of its greatest size from which on an object counts as shown."""


def last_shown_scale(holder: Object | PoseBone) -> Vector | None:
    """Return the scale at the last key at which the own Action shows an object or a bone."""
    owner, path = holder.id_data, holder.path_from_id("scale")
    users = islice(fcurves.action_users(owner), 1) if isinstance(owner, Object) else ()
    every = (curve for user in users for curve in fcurves.action_curves(user) or ())
    curves = {e.array_index: e for e in every if e.data_path == path and not e.mute}
    frames = sorted({key.co[0] for each in curves.values() for key in each.keyframe_points})
    scales = [
        tuple(curves[i].evaluate(frame) if i in curves else holder.scale[i] for i in range(3))
        for frame in frames
    ]
    greatest = max((hypot(*each) for each in scales), default=0.0)
    return next((each for each in reversed(scales) if hypot(*each) > SHOWN * greatest), None)
