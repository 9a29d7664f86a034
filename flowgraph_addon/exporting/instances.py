"""Corrects where the stock exporter writes collection instances otherwise than Blender has them."""

from bpy.types import Collection, Object

from ..scene_map.blocks import Blocks, instanced_collection
from . import stock
from .exported_scene import ExportedScene
from .stock import Settings, StockTree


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
    for node in repeated:
        node.keep_tag = False
        repeated += [tree.nodes[key] for key in node.children]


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
