"""Corrects which armature the stock exporter binds a skin to."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from ..scene_map.dependencies import skin_modifier


def bind_to_own_armatures(tree: Any) -> None:
    """Bind each skin to its modifier's armature, and in an instance to the one in that.

    The exporter takes a parent that is any armature, or else the first with the name.
    """
    objects = [e for e in tree.nodes.values() if isinstance(e.blender_object, Object)]
    rigs = [each for each in objects if each.blender_object.pose and each.blender_bone is None]
    nearest: dict[tuple[str | None, Object], str] = {}
    for rig in sorted(rigs, key=lambda each: len(list(_line(tree, each)))):
        for above in _line(tree, rig):
            nearest.setdefault((above, rig.blender_object), rig.uuid)
    for skin in objects if rigs else ():
        if modifier := skin_modifier(skin.blender_object):
            found = (nearest.get((above, modifier.object)) for above in _line(tree, skin))
            if own := next(filter(None, found), None):
                skin.armature = own
                vars(skin).pop("armature_needed", None)


def _line(tree: Any, node: Any) -> Iterator[str | None]:
    """Yield the ids of a node and its ancestors, and then None for the scene."""
    while node:
        yield node.uuid
        node = tree.nodes.get(node.parent_uuid)
    yield None
