"""Tells whether the Rigid Body settings of an object or a scene have been edited."""

from functools import cache
from typing import Any
from zlib import crc32

import bpy
from bpy.types import ID, Mesh, Object, Scene

from ..bindings import fcurves
from ..scene_map.modifier_sources import input_of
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


def of_mesh(mesh: Mesh) -> object:
    """Return what changes with a mesh's vertices and faces."""
    return crc32(points_of(mesh).tobytes()), len(mesh.polygons), len(mesh.loops)


def of_modifiers(each: Object) -> list[object]:
    """Return what changes with the settings of an object's modifiers, but for animated ones."""
    found: list[object] = []
    animated = fcurves.animated_paths(each) if each.modifiers else ()
    for modifier in (m for m in each.modifiers if m.type != "ARMATURE"):
        if not any(path.startswith(modifier.path_from_id()) for path in animated):
            found += fcurves.settings_of(modifier)
            group = getattr(modifier, "node_group", None)
            items = group.interface.items_tree if group else ()
            inputs = (e.identifier for e in items if getattr(e, "in_out", "") == "INPUT")
            found += (_plain(input_of(modifier, identifier)) for identifier in inputs)
    return found


@cache
def _names(kind: str) -> list[str]:
    properties = getattr(bpy.types, kind).bl_rna.properties
    return [each.identifier for each in properties if not each.is_readonly]


def _plain(value: Any) -> object:
    if type(value) in (bool, float, int, str) or value is None:
        return value
    return value.session_uid if isinstance(value, ID) else value[:]
