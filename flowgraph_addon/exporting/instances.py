"""Corrects where the stock exporter writes instances otherwise than Blender has them."""

from collections import defaultdict
from typing import Any

import bpy
from bpy.types import Collection, Object

from ..scene_map.blocks import Blocks, instanced_collection
from ..scene_map.coordinates import Z_UP_TO_Y_UP, ancestors, is_near
from ..scene_map.dependencies import rigs_of
from . import stock
from .exported_scene import ExportedScene
from .stock import Settings, StockTree, StockTreeNode


def drop_repeated_collections(tree: StockTree, settings: Settings) -> None:
    """Leave out the second copy that Blender 5.2 makes of an instance's child collections."""
    repeated = []
    for node in tree.nodes.values():
        each = node.blender_object
        if isinstance(each, Object) and (collection := instanced_collection(each)):
            children = (tree.nodes[key] for key in node.children)
            inner = [child for child in children if isinstance(child.blender_object, Collection)]
            others = [child for child in inner if child.blender_object != collection]
            if len(others) < len(inner) or not settings["gltf_hierarchy_full_collections"]:
                repeated += others
    for node in _subtrees(tree, repeated):
        node.keep_tag = False


def add_children_of_outsiders(tree: Any, settings: Settings) -> None:
    """Give each instance the objects of its collection that have their parents outside it."""
    pending = [] if settings["gltf_hierarchy_full_collections"] else list(tree.nodes.values())
    for node in pending:
        each = node.blender_object
        if not (isinstance(each, Object) and (collection := instanced_collection(each))):
            continue
        children, inside = defaultdict(list), set(collection.all_objects)
        for own in collection.all_objects:
            children[own.parent].append(own)
        outsiders = (e for e in list(children) if e and inside.isdisjoint([e, *ancestors(e)]))
        # A skin would be bound to the armature in the scene, and so be in the wrong place.
        for own in [c for e in outsiders for c in children[e] if inside.issuperset(rigs_of(c))]:
            place = node.uuid, node.matrix_world, False, children
            tree.recursive_node_traverse(own, None, *place, is_children_in_collection=True)
            for added in _subtrees(tree, [tree.nodes[node.children[-1]]]):
                added.keep_tag = node.keep_tag
                pending.append(added)


def drop_outside_children(tree: StockTree) -> None:
    """Leave out of each instance the children of its objects that are not in its collection."""
    for node in tree.nodes.values():
        each = node.blender_object
        if not (isinstance(each, Object) and (collection := instanced_collection(each))):
            continue
        inside = set(collection.all_objects)
        pending = [tree.nodes[key] for key in node.children if parent_of(tree, key) != each]
        for below in pending:
            own = below.blender_object
            if isinstance(own, Object) and own not in inside:
                below.keep_tag = False
            is_instancer = isinstance(own, Object) and instanced_collection(own)
            for key in below.children:
                if not is_instancer or own not in inside or parent_of(tree, key) == own:
                    pending.append(tree.nodes[key])


def parent_of(tree: StockTree, key: str) -> Object | None:
    """Return the parent in Blender of a node's object."""
    own = tree.nodes[key].blender_object
    return own.parent if isinstance(own, Object) else None


def drop_repeated_surfaces(tree: StockTree) -> None:
    """Leave out what the option Geometry Nodes Instances adds a second time.

    That is the mesh of a text or curve, and what particles, vertices and faces instance.
    """
    for node in tree.nodes.values():
        each, children = node.blender_object, [tree.nodes[key] for key in node.children]
        added = [child for child in children if child.blender_object is None]
        if not (added and isinstance(each, Object)):
            continue
        is_converted = each.type in ("CURVE", "FONT", "SURFACE") and _has_vertices(each)
        has_both = each.is_instancer and len(added) < len(children)
        for child in added[:1] if is_converted else added if has_both else ():
            child.keep_tag = False


def _has_vertices(curve: Object) -> bool:
    evaluated = curve.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    found = bool(mesh and mesh.vertices)
    evaluated.to_mesh_clear()
    return found


def place_children_once(tree: StockTree) -> None:
    """Take an instancer's transform off its own children, where Blender 4 applies it twice."""
    doubled = []
    for node in tree.nodes.values():
        each = node.blender_object
        if isinstance(each, Object) and instanced_collection(each):
            children = (tree.nodes[key] for key in node.children)
            doubled.append((node, each, [c for c in children if _is_doubled(c, node)]))
    for node, each, own in doubled:
        world = node.matrix_world
        back = world @ each.matrix_world.inverted_safe() @ world.inverted_safe()
        for below in _subtrees(tree, own):
            below.matrix_world = back @ below.matrix_world


def unshift_children(exported: ExportedScene) -> None:
    """Put a node that undoes the instance offset between each instancer and its own children.

    The exporter adds that offset to the instancer's node, so it moves more than the collection.
    """
    blocks, instances = Blocks(), {id(n): place.instance for place, n in exported.nodes.items()}
    for place, node in exported.nodes.items():
        own = [each for each in node.children or () if instances.get(id(each)) == place.instance]
        instancer = blocks.get(place.object) if own and not place.bone else None
        collection = instanced_collection(instancer) if instancer else None
        if collection and collection.instance_offset.length:
            x, y, z = collection.instance_offset[:]
            node.children = [each for each in node.children if each not in own]
            node.children.append(stock.empty(f"{node.name} Offset", [x, z, -y], own))


def _is_doubled(child: StockTreeNode, instancer: StockTreeNode) -> bool:
    """Whether an instancer's own child is placed as if it were in the collection."""
    each = child.blender_object
    if not (isinstance(each, Object) and each.parent == instancer.blender_object):
        return False
    wrong = instancer.matrix_world @ each.matrix_world
    is_turned = each.type in ("CAMERA", "LIGHT") and is_near(
        child.matrix_world, wrong @ Z_UP_TO_Y_UP
    )
    return is_turned or is_near(child.matrix_world, wrong)


def _subtrees(tree: StockTree, tops: list[StockTreeNode]) -> list[StockTreeNode]:
    found = list(tops)
    for node in found:
        found += [tree.nodes[key] for key in node.children]
    return found
