"""Tells whether the Rigid Body settings of an object or a scene have been edited."""

from functools import cache
from typing import Any
from zlib import crc32

import bpy
from bpy.types import Mesh, Object, Scene

from ..bindings import fcurves
from ..storage import body_records
from .gravity import gravity_of
from .shapes import points_of


def of_world(scene: Scene) -> object:
    """Return what changes with a scene's gravity."""
    pull, strength = gravity_of(scene, None)
    return pull[:], strength


def of_settings(each: Object) -> list[object]:
    """Return what changes with an object's own settings. Keyed ones are left out."""
    found: list[object] = []
    for settings in filter(None, (each.rigid_body, each.rigid_body_constraint)):
        curves = fcurves.action_curves(each.animation_data) or ()
        keyed = {curve.data_path.rpartition(".")[2] for curve in curves}
        names = (name for name in _names(type(settings).__name__) if name not in keyed)
        found += [_plain(getattr(settings, name)) for name in names]
        found.append(body_records.is_trigger(each))
    return found


def of_shape(each: Object) -> list[object]:
    """Return what changes with the mesh of a body."""
    if not (each.rigid_body and isinstance(each.data, Mesh)):
        return []
    return [crc32(points_of(each.data).tobytes()), *map(fcurves.settings_of, each.modifiers)]


@cache
def _names(kind: str) -> list[str]:
    properties = getattr(bpy.types, kind).bl_rna.properties
    return [each.identifier for each in properties if not each.is_readonly]


def _plain(value: Any) -> object:
    if type(value) in (bool, float, int, str) or value is None:
        return value
    return value.session_uid if isinstance(value, Object) else value[:]
