"""Finds the materials that Geometry Nodes give an object, without evaluating them."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Collection, Material, NodeTree, Object

from ..scene_map.modifier_sources import input_of

SCATTERS = "GeometryNodeInstanceOnPoints"
SOCKETS = ("NodeSocketMaterial", "NodeSocketObject", "NodeSocketCollection")


class GeneratedMaterials:
    """Reads each node tree once. It must not be kept across an edit."""

    def __init__(self) -> None:
        self._by_tree: dict[NodeTree, list[object]] = {}

    def of(self, each: Object) -> list[Material]:
        """Return the materials that an object's node trees, or their modifiers' inputs, name."""
        return [e for e in dict.fromkeys(self._named_by(each)) if isinstance(e, Material)]

    def scattered_by(self, each: Object) -> list[Material]:
        """Return the materials of the objects that an object's node trees may put on points."""
        named, objects = self._named_by(each), list[Object]()
        for block in named if SCATTERS in named else ():
            if isinstance(block, Collection | Object):
                objects += block.all_objects if isinstance(block, Collection) else [block]
        return [slot.material for own in objects for slot in own.material_slots if slot.material]

    def _named_by(self, each: Object) -> list[object]:
        found: list[object] = []
        for modifier in each.modifiers if each.type == "MESH" else ():
            if (tree := getattr(modifier, "node_group", None)) and modifier.show_viewport:
                if tree not in self._by_tree:
                    self._by_tree[tree] = list(filter(None, _named_in(tree)))
                found += (*_inputs_of(modifier), *self._by_tree[tree])
        return found


def _inputs_of(modifier: Any) -> Iterator[object]:
    for item in modifier.node_group.interface.items_tree:
        if getattr(item, "socket_type", "") in SOCKETS:
            yield input_of(modifier, item.identifier)


def _named_in(tree: Any) -> Iterator[object]:
    for node in (each for each in tree.nodes if not each.mute):
        yield SCATTERS if node.bl_idname == SCATTERS else getattr(node, "material", None)
        yield from (
            e.default_value for e in node.inputs if e.bl_idname in SOCKETS and not e.is_linked
        )
        if group := getattr(node, "node_tree", None):
            yield from _named_in(group)
