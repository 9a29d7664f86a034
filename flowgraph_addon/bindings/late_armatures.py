"""A property that repeats an object's Armature modifiers at the end of its stack.

A file's bones move the finished mesh. Blender cannot reorder the modifiers of an override, but it
can add some, and as a property that is recorded and taken back like any other change.
"""

from bpy.props import BoolProperty
from bpy.types import ArmatureModifier, Object

from ..scene_map.dependencies import rigs_of

DEFORMS_LAST = "flowgraph_deforms_last"
NAME = "Flowgraph Armature"


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    return [
        (
            Object,
            DEFORMS_LAST,
            BoolProperty(options={"HIDDEN"}, get=_has_late_armatures, set=_set_late_armatures),
        )
    ]


def _has_late_armatures(skin: Object) -> bool:
    return any(each.name.startswith(NAME) for each in skin.modifiers)


def _set_late_armatures(skin: Object, is_on: bool) -> None:
    for modifier in [each for each in skin.modifiers if each.name.startswith(NAME)]:
        skin.modifiers.remove(modifier)
    active = skin.modifiers.active
    for rig in rigs_of(skin) if is_on else ():
        added = skin.modifiers.new(NAME, "ARMATURE")
        assert isinstance(added, ArmatureModifier)
        added.object, skin.modifiers.active = rig, active
