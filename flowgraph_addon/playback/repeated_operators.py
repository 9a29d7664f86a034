"""Runs an operator again, on the scene as authored, if it has made a played state permanent.

Apply Transform, for one, writes a played pose into a mesh, and Stop could not take that back.
Blender tells of an operator only afterwards, so it is undone and repeated, as by the panel Adjust
Last Operation.
"""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Operator, ViewLayer

from .. import file_state
from ..bindings import authored_values
from ..nodes.typed_api import given
from ..scene_map.blocks import TEMPORARY
from ..scene_map.coordinates import ancestors
from . import views
from .edited_copies import pinned_objects

FORGETFUL = {"OBJECT_OT_join", "OBJECT_OT_parent_clear", "OBJECT_OT_parent_set"}
"""The operators after which it cannot be told whether they were given something played."""
OF_PANELS = {
    "CONSTRAINT_OT_apply",
    "OBJECT_OT_modifier_apply",
    "OBJECT_OT_modifier_apply_as_shapekey",
}
OPERATORS = {
    *FORGETFUL,
    *OF_PANELS,
    "OBJECT_OT_convert",
    "OBJECT_OT_duplicates_make_real",
    "OBJECT_OT_origin_set",
    "OBJECT_OT_transform_apply",
    "OBJECT_OT_transforms_to_deltas",
    "OBJECT_OT_visual_transform_apply",
    "POSE_OT_armature_apply",
}


@dataclass
class OperatorState:
    """Which of the user's operators has been dealt with."""

    address: int = 0
    """That of the operator which was the last one at the last look."""


_state = file_state.part(OperatorState)


def look() -> Operator | None:
    """Return the user's last operator, unless it was that at the last look already."""
    last = _last_operator()
    before, _state.address = _state.address, last.as_pointer() if last else 0
    return last if _state.address != before else None


def is_due(layer: ViewLayer) -> bool:
    """Whether the update that a running session is told of comes from an operator to repeat."""
    if not ((last := look()) and last.bl_idname in OPERATORS):
        return False
    if last.bl_idname in OF_PANELS and any(e != layer.objects.active for e in pinned_objects()):
        return False  # It would be repeated on the active object.
    given_objects = filter(None, (layer.objects.active, *layer.objects.selected))
    return last.bl_idname in FORGETFUL or any(map(_is_played, given_objects))


def is_being_repeated() -> bool:
    """Whether an undo is that before such an operator runs again. Ctrl-Z leaves no last one."""
    last = _last_operator()
    return bool(last and last.bl_idname in OPERATORS)


def repeat() -> None:
    """Undo the last operator and run it again, with an undo step."""
    window = bpy.context.window or given(bpy.context.window_manager).windows[0]
    area, region = next(views.views(window), (None, None))
    undo_redo: Any = bpy.ops.ed.undo_redo
    with bpy.context.temp_override(window=window, area=area, region=region):
        if is_being_repeated() and undo_redo.poll():
            undo_redo("EXEC_DEFAULT", True)


def _last_operator() -> Operator | None:
    manager = bpy.context.window_manager
    return manager.operators[-1] if manager and manager.operators else None


def _is_played(each: Object) -> bool:
    keys = getattr(each.data, "shape_keys", None)
    blocks = filter(None, (each, each.data, keys, *ancestors(each)))
    return any(e.get(TEMPORARY) or getattr(e, authored_values.RECORD, "") for e in blocks)
