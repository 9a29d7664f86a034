"""Finds the surfaces that give an object its look, and gives a material to those without."""

from collections.abc import Iterator

import bpy
from bpy.types import NodeTree, Object

from ..compiling.scopes import Scopes
from ..nodes.node_data import OperationNode
from ..nodes.tree_data import TreeData
from ..nodes.typed_api import given

SET_COLOUR = "artist/setColour"
GREY = (0.1, 0.1, 0.1, 1.0)
"""The colour of a new material. A glow would hardly show on Blender's usual white."""
SURFACES = ("MESH", "CURVE", "FONT", "SURFACE", "META")


def surfaces_of(top: Object) -> Iterator[Object]:
    """Yield the objects that give an object its look: itself, its children, what they instance.

    An imported skin also belongs to the Empty that its file has it below.
    """
    found = [top, *top.children_recursive]
    skins = Scopes(given(bpy.context.scene)).skins_apart if top.type == "EMPTY" else {}
    uids = {each.session_uid for each in found}
    found += (each for each, parent in skins.items() if parent.object in uids and each not in found)
    for each in found:
        if _has_surface(each):
            yield each
        if each.instance_type == "COLLECTION" and each.instance_collection:
            found.extend(e for e in each.instance_collection.all_objects if e not in found)


def _has_surface(each: Object) -> bool:
    """Geometry Nodes can make a mesh on hair, a point cloud and the like."""
    return each.type in SURFACES or any(own.type == "NODES" for own in each.modifiers)


def provide_materials(top: Object) -> None:
    """Give a material to an object that has none or, if it has no surface, to those below it."""
    for each in [top] if _has_surface(top) else surfaces_of(top):
        if each.active_material is None and each.data and each.data.is_editable:
            each.active_material = _grey_material(each.name)


def prepare_for(holder: object, tree: NodeTree | None) -> None:
    """Provide an object with materials if it is given a tree that sets a colour."""
    if isinstance(holder, Object) and isinstance(tree, TreeData):
        nodes = (node for each in tree.with_groups() for node in each.nodes)
        if any(isinstance(e, OperationNode) and e.definition.id == SET_COLOUR for e in nodes):
            provide_materials(holder)


def _grey_material(name: str) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if material.node_tree is None:  # Before Blender 5.
        material.use_nodes = True
    material.diffuse_color = GREY  # type: ignore[assignment]
    shader = next(e for e in given(material.node_tree).nodes if e.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = GREY  # type: ignore[attr-defined]
    return material
