"""Hides the animations of materials on which the importer of Blender 4 fails.

They get no F-curves, and play and export with the file's own keys.
"""

import re

import bpy

from ...core.formats.gltf.document import Json, dig
from .stock import StockImporter

MATERIAL_POINTER = re.compile(r"/materials/([0-9]+)/(.*)")
ALWAYS_FATAL = re.compile(
    r"(emissive|normal|occlusion|metallicRoughness)Texture/extensions/"
    r"|(clearcoat|clearcoatRoughness|sheenColor)Factor"
)
FATAL_BESIDE = {
    "baseColorFactor": "baseColorTexture",
    "metallicFactor": "metallicRoughnessTexture",
    "roughnessFactor": "metallicRoughnessTexture",
    "transmissionFactor": "transmissionTexture",
}
"""By a factor, the texture that it must not multiply."""


def hide_fatal_channels(gltf: StockImporter, root: Json) -> None:
    """Take those channels out of what the importer has parsed of a file's JSON."""
    for animation in gltf.data.animations or () if bpy.app.version < (5, 0) else ():
        animation.channels = [
            each
            for each in animation.channels
            if not _is_fatal(root, dig(each.target.extensions, "KHR_animation_pointer/pointer"))
        ]


def _is_fatal(root: Json, pointer: object) -> bool:
    match = MATERIAL_POINTER.fullmatch(pointer) if isinstance(pointer, str) else None
    if match is None or int(match[1]) >= len(root.get("materials") or ()):
        return False
    index, (within, _, key) = int(match[1]), match[2].rpartition("/")
    if key not in FATAL_BESIDE:
        return bool(ALWAYS_FATAL.search(match[2]))
    has_texture = dig(root["materials"][index], f"{within}/{FATAL_BESIDE[key]}") is not None
    return has_texture or (key == "baseColorFactor" and _has_vertex_colours(root, index))


def _has_vertex_colours(root: Json, material: int) -> bool:
    primitives = (each for mesh in root.get("meshes") or () for each in mesh["primitives"])
    return any(e.get("material") == material and "COLOR_0" in e["attributes"] for e in primitives)
