"""Finds the materials that Geometry Nodes give an object, without evaluating them."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Material, NodeTree, Object


class GeneratedMaterials:
    """Reads each node tree once. It must not be kept across an edit."""

    def __init__(self) -> None:
        self._by_tree: dict[NodeTree, list[object]] = {}

    def of(self, each: Object) -> list[Material]:
        """Return the materials that an object's node trees, or their modifiers' inputs, name."""
        found: list[object] = []
        for modifier in each.modifiers if each.type == "MESH" else ():
            if (tree := getattr(modifier, "node_group", None)) and modifier.show_viewport:
                if tree not in self._by_tree:
                    self._by_tree[tree] = list(filter(None, _named_in(tree)))
                found += (*_inputs_of(modifier), *self._by_tree[tree])
        return [material for material in dict.fromkeys(found) if isinstance(material, Material)]


def _inputs_of(modifier: Any) -> Iterator[object]:
    for item in modifier.node_group.interface.items_tree:
        if getattr(item, "socket_type", "") != "NodeSocketMaterial":
            continue
        if hasattr(modifier, "properties"):  # Since Blender 5.2.
            yield getattr(getattr(modifier.properties.inputs, item.identifier, None), "value", None)
        else:
            yield modifier.get(item.identifier)


def _named_in(tree: Any) -> Iterator[object]:
    for node in (each for each in tree.nodes if not each.mute):
        yield getattr(node, "material", None)
        yield from (
            e.default_value for e in node.inputs if e.type == "MATERIAL" and not e.is_linked
        )
        if group := getattr(node, "node_tree", None):
            yield from _named_in(group)
