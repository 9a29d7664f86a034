"""From what an asset's pointers name to Blender's objects, and back."""

from collections.abc import Iterable
from typing import Any

from ...core.formats.gltf.properties import LIGHTS_PATH
from ...core.view.names import owner_of
from ..bindings.binding import BindingContext
from ..scene_map.coordinates import bone_name


class Blocks:
    """Finds what an asset's pointers name."""

    def __init__(self, stored: Any, scene: Any) -> None:
        self._context = BindingContext(stored, stored.load_source().scene, scene)
        self._places = blocks_by_owner(self._context.layout)

    def at(self, pointer: str) -> tuple[Any, str]:
        """The data-block or None, and the name of the bone if it is one."""
        owner, bound = owner_of(pointer), self._context
        is_node = owner in self._places and owner.startswith("/nodes/")
        entry = bound.layout["nodes"][int(owner.rpartition("/")[2])] if is_node else {}
        found = bound.blocks(
            [entry["object"]] if "object" in entry else self._places.get(owner, ())
        )
        if not found:
            return None, ""
        return found[0], bone_name(found[0], entry) if "bone" in entry else ""


def object_names(bound: BindingContext) -> dict[str, str]:
    """What the outliner calls the nodes that are objects, by pointer."""
    names = {}
    for index, node in enumerate(bound.layout["nodes"]):
        if "bone" not in node and (objects := bound.blocks([node.get("object"), *node["parts"]])):
            names[f"/nodes/{index}"] = objects[0].name
    return names


def objects_for(pointers: Iterable[str], stored: Any, scene: Any) -> list[Any]:
    """The objects that are, or that use, some nodes, materials, cameras or lights."""
    blocks, pool = blocks_by_owner(stored.read_layout()), [each.id for each in stored.blocks]
    wanted = {pool[index] for pointer in pointers for index in blocks.get(pointer, ())} - {None}
    return [each for each in scene.objects if wanted & _parts(each)]


def pointers_for(each: Any, stored: Any) -> list[str]:
    """The nodes, materials, cameras and lights that an object is or uses."""
    parts = _parts(each)
    own = {index for index, block in enumerate(stored.blocks) if block.id in parts}
    owners = blocks_by_owner(stored.read_layout()).items()
    return [pointer for pointer, blocks in owners if not own.isdisjoint(blocks)]


def _parts(each: Any) -> set[Any]:
    return {each, each.data, *(slot.material for slot in each.material_slots)} - {None}


def blocks_by_owner(layout: Any, with_carriers: bool = False) -> dict[str, list[int]]:
    """By the pointer of each node, material and so on, its places among the stored data-blocks.

    A node has the objects that show it, and with its carriers all that holds its properties.
    """
    nodes = []
    for node in layout["nodes"]:
        carrier = [node["object"]] if "object" in node else []
        nodes.append(
            node["parts"] + carrier + node.get("morphs", [])
            if with_carriers
            else node["parts"] or carrier
        )
    return {
        **{f"/nodes/{index}": blocks for index, blocks in enumerate(nodes)},
        **{f"/materials/{index}": each["blocks"] for index, each in enumerate(layout["materials"])},
        **{f"/cameras/{index}": blocks for index, blocks in layout["cameras"].items()},
        **{f"/{LIGHTS_PATH}/{index}": blocks for index, blocks in layout["lights"].items()},
        **{f"/animations/{index}": blocks for index, blocks in enumerate(layout["animations"])},
    }
