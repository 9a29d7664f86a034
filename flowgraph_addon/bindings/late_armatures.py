"""A property that repeats an object's Armature modifiers at the end of its stack.

A file's bones move the finished mesh. Blender cannot reorder the modifiers of an override, but it
can add some, and as a property that is recorded and taken back like any other change.
"""

from typing import Any

from bpy.props import BoolProperty
from bpy.types import Object

DEFORMS_LAST = "flowgraph_deforms_last"
NAME = "Flowgraph Armature"


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    return [(Object, DEFORMS_LAST, BoolProperty(options={"HIDDEN"}, get=_has_any, set=_switch))]


def _has_any(each: Any) -> bool:
    return any(modifier.name.startswith(NAME) for modifier in each.modifiers)


def _switch(each: Any, is_on: bool) -> None:
    for modifier in [e for e in each.modifiers if e.name.startswith(NAME)]:
        each.modifiers.remove(modifier)
    rigs = [e.object for e in each.modifiers if e.type == "ARMATURE" and e.object] if is_on else []
    active = each.modifiers.active
    for rig in rigs:
        each.modifiers.new(NAME, "ARMATURE").object = rig
        each.modifiers.active = active
