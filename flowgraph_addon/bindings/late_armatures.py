"""A property that repeats an object's Armature modifier at the end of its stack.

A file's bones move the finished mesh. Blender cannot reorder the modifiers of an override, but it
can add some, and as a property that is recorded and taken back like any other change.
"""

from bpy.props import BoolProperty
from bpy.types import ArmatureModifier, Object, WarpModifier

from ..scene_map.dependencies import skin_modifier

DEFORMS_LAST = "flowgraph_deforms_last"
NAME = "Flowgraph Armature"
OFFSET = f"{NAME} Offset"
"""A Warp modifier before it, which does nothing until it is given two objects."""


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
    if is_on and (modifier := skin_modifier(skin)):
        warp, added = skin.modifiers.new(OFFSET, "WARP"), skin.modifiers.new(NAME, "ARMATURE")
        assert isinstance(warp, WarpModifier) and isinstance(added, ArmatureModifier)
        warp.falloff_type = "NONE"
        added.object, skin.modifiers.active = modifier.object, active
