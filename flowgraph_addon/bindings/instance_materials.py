"""Replaces a material on what an object's Geometry Nodes instance, which its slots do not reach.

That takes a further modifier. A property stands for it, so that Stop takes it back.
"""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Material, Object

from ..scene_map.blocks import TEMPORARY
from . import authored_values
from .fields import Field, NamedItem

REPLACES = "flowgraph_replaces_materials"
NAME = "Flowgraph Materials"


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    flag = BoolProperty(options={"HIDDEN"}, get=_has_modifier, set=_set_modifier)
    return [(Object, REPLACES, flag)]


def replace_on_instances(owner: Any, old: Material, new: Material) -> None:
    """Show one material in place of another, after all earlier replacements."""
    if not _has_modifier(owner):
        authored_values.override([(Field(owner, REPLACES), True)])
        modifier = NamedItem.of(owner, "modifiers", NAME)
        authored_values.override([(Field(owner, "node_group", modifier), _empty_tree())])
    tree = owner.modifiers[NAME].node_group
    node = tree.nodes.new("GeometryNodeReplaceMaterial")
    node.inputs["Old"].default_value, node.inputs["New"].default_value = old, new
    result = next(each for each in tree.nodes if each.type == "GROUP_OUTPUT").inputs[0]
    tree.links.new(result.links[0].from_socket, node.inputs[0])
    tree.links.new(node.outputs[0], result)


def _has_modifier(owner: Object) -> bool:
    return NAME in owner.modifiers


def _set_modifier(owner: Any, is_on: bool) -> None:
    if _has_modifier(owner):
        owner.modifiers.remove(owner.modifiers[NAME])
    if is_on:
        active = owner.modifiers.active
        owner.modifiers.new(NAME, "NODES")
        owner.modifiers.active = active


def _empty_tree() -> Any:
    tree: Any = bpy.data.node_groups.new(NAME, "GeometryNodeTree")
    tree[TEMPORARY] = True
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    given, result = (tree.nodes.new(f"NodeGroup{each}") for each in ("Input", "Output"))
    tree.links.new(given.outputs[0], result.inputs[0])
    return tree
