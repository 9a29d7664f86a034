"""Tells `check` what a scene draws, since a program's document has only what its graph needs."""

from collections import defaultdict

import bpy
from bpy.types import ID, Object

from ...core.formats.gltf.references import LIGHTS, MATERIALS
from ...core.scene.model import NODES
from ..scene_map.blocks import Blocks, instanced_collection
from ..scene_map.model import Place, SceneMap

PLAIN = {"EMPTY", "MESH", "CURVE", "FONT", "SURFACE", "LIGHT"}
"""The types of object that make no difference while they are invisible, unlike a camera."""


def drawing_nodes(scene_map: SceneMap, blocks: Blocks) -> dict[str, list[int]]:
    """Return the nodes that draw each node, material and light, by its pointer, where known."""
    found, users = {}, _nodes_by_data(scene_map)
    for index, node in enumerate(scene_map.nodes):
        objects = blocks.all({node.carrier, *node.parts})
        kinds = {_kind(each) for top in objects for each in (top, *top.children_recursive)}
        if kinds and kinds <= PLAIN:
            found[f"{NODES}/{index}"] = [] if kinds == {"EMPTY"} else [index]
    switched = {(MATERIALS, each) for node in scene_map.nodes for each in node.materials}
    for collection in (MATERIALS, LIGHTS):
        for index, member in enumerate(scene_map.members[collection]):
            shared = [each for block in blocks.all(member.blocks) for each in users[block]]
            known = [each for each in shared if each is not None]
            is_known = known and known == shared and (collection, index) not in switched
            if member.users or is_known:
                found[f"{collection}/{index}"] = member.users or known
    return found


def _nodes_by_data(scene_map: SceneMap) -> dict[ID | None, list[int | None]]:
    """Return the nodes of the objects that have each material or light; None if one has no node."""
    found = defaultdict[ID | None, list[int | None]](list)
    for each in bpy.data.objects:
        node = scene_map.places.get(Place((), each.session_uid))
        for block in (each.data, *(slot.material for slot in each.material_slots)):
            found[block].append(node)
    return found


def _kind(each: Object) -> str:
    """Return an object's type. One with an instance or a part in physics has none."""
    is_more = instanced_collection(each) or each.rigid_body or each.rigid_body_constraint
    return "" if is_more else each.type
