"""Finds what has taken the place of an imported material, light or camera on its objects."""

from collections.abc import Iterator

from bpy.types import ID, Object

from ...core.formats.gltf.document import Json, dig
from ...core.formats.gltf.exporting.hierarchy import NUMBERED
from ...core.formats.gltf.read_only_properties import value_at
from ...core.formats.gltf.references import CAMERAS, MATERIALS
from ..scene_map.blocks import Blocks
from ..scene_map.material_variants import original_materials
from ..scene_map.model import SceneMap


def replacements(
    root: Json, scene_map: SceneMap, blocks: Blocks, collection: str, index: int
) -> Iterator[ID | None]:
    """Yield what each object that was imported with an item of a file has there now."""
    for own, node in zip(root.get("nodes") or (), scene_map.nodes, strict=False):
        if collection == MATERIALS:
            primitives = value_at(root, f"/meshes/{own.get('mesh')}/primitives") or ()
            slots = list(dict.fromkeys(each.get("material") for each in primitives))
            for each in blocks.all(node.parts) if index in slots else ():
                yield _material_at(each, slots.index(index))
        else:
            path = "camera" if collection == CAMERAS else "extensions/KHR_lights_punctual/light"
            for each in blocks.all(node.parts) if dig(own, path) == index else ():
                yield each.data


def is_copy(block: ID, original: ID) -> bool:
    """Whether a data-block has the name that Blender gives a copy of another."""
    names = {NUMBERED.sub("", each.name) for each in (block, original)}
    return block.id_type == original.id_type and len(names) == 1


def _material_at(each: Object, slot: int) -> ID | None:
    return next(iter(original_materials(each)[slot:]), None)
