"""The ways in which Blender can deform a skin that a file cannot.

A file moves each vertex of the finished mesh by its bones, in proportion to its weights.
"""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from ..bindings.authored_values import Override
from ..bindings.fields import Field, NamedItem, as_object_parent, switched_off
from ..bindings.late_armatures import DEFORMS_LAST
from ..scene_map.dependencies import skin_modifier

AS_IN_A_FILE = {
    "use_deform_preserve_volume": (False, "Preserve Volume"),
    "use_bone_envelopes": (False, "bone envelopes"),
    "use_vertex_groups": (True, "an Armature modifier that ignores weights"),
    "vertex_group": ("", "a vertex group on the Armature modifier"),
    "show_viewport": (True, "a disabled Armature modifier"),
}
"""By an Armature modifier's setting, its value in a file, and the name of what the other is."""
BONES_AS_IN_A_FILE = {
    "bbone_segments": (1, "Bendy Bones"),
    "use_envelope_multiply": (False, "bone envelopes"),
    "use_deform": (True, "weights for a bone that does not deform"),
}


def plain_skinning(skin: Object) -> Iterator[tuple[Override, str]]:
    """Yield each change that makes a skin deform as in a file, with what it turns off."""
    if skin.parent_type == "ARMATURE":
        for change in as_object_parent(skin):
            yield change, "an armature as the parent type"
    modifier = skin_modifier(skin)
    what = "a second Armature modifier" if modifier else "the Armature modifier of such an object"
    for each in (each for each in _armature_modifiers(skin) if each != modifier):
        if each.show_viewport:
            yield from ((change, what) for change in switched_off(skin, [each.name]))
    if modifier:
        member, data = NamedItem.of(skin, "modifiers", modifier.name), modifier.object.data
        for name, (value, what) in AS_IN_A_FILE.items():
            if getattr(modifier, name) != value:
                yield (Field(skin, name, member), value), what
        if data.pose_position == "REST":
            yield (Field(data, "pose_position"), "POSE"), "Rest Position"
        for bone in filter(None, map(data.bones.get, skin.vertex_groups.keys())):
            for name, (value, what) in BONES_AS_IN_A_FILE.items():
                if getattr(bone, name) != value:
                    yield (Field(data, name, NamedItem.of(data, "bones", bone.name)), value), what


def deformed_last(skin: Object, always: bool = False) -> Iterator[Override]:
    """Yield the changes by which bones move a mesh after its other modifiers, as in a file.

    Without `always`, there are none if the bones come last already.
    """
    kinds = [each.type for each in skin.modifiers if each.show_viewport]
    modifier = skin_modifier(skin)
    later = kinds[kinds.index("ARMATURE") :] if modifier else ()
    if modifier and (always or any(each != "ARMATURE" for each in later)):
        yield Field(skin, DEFORMS_LAST), True
        yield from switched_off(skin, [modifier.name])


def _armature_modifiers(skin: Any) -> list[Any]:
    found = [each for each in skin.modifiers if each.type == "ARMATURE" and each.object]
    return [] if skin.type == "LATTICE" else found
