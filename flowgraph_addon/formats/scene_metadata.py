"""Describes the scene's own objects to a graph that was not made for this scene."""

from contextlib import suppress
from typing import Any

from ...core.formats.gltf.bounds import BOUNDS
from ..compiling.scene_mapper import SceneMapper


def describe_own_objects(mapper: SceneMapper) -> None:
    """Give each object that was not imported its light, camera, bounds and materials."""
    for index, block in mapper.own_objects():
        with suppress(ValueError):  # glTF has no area lights.
            _describe(mapper, index, block)


def _describe(mapper: SceneMapper, index: int, block: Any) -> None:
    def index_of(data: Any) -> int:
        return int(mapper.pointer_for(data).rpartition("/")[2])

    node = mapper.root["nodes"][index]
    if block.type == "LIGHT":
        light = {"KHR_lights_punctual": {"light": index_of(block.data)}}
        mapper.describe(node, extensions=node.get("extensions", {}) | light)
    elif block.type == "CAMERA":
        mapper.describe(node, camera=index_of(block.data))
    elif block.type == "MESH":
        corners = (block.bound_box[0], block.bound_box[6])
        box = [[round(value, 6) for value in (x, z, -y)] for x, y, z in corners]
        mapper.describe(node, **{BOUNDS: box})
        mesh = mapper.root["meshes"][node["mesh"]]
        parts = [{"material": index_of(s.material)} for s in block.material_slots if s.material]
        first = {"targets": mesh["primitives"][0]["targets"], **(parts[0] if parts else {})}
        mapper.describe(mesh, primitives=[first, *parts[1:]])
