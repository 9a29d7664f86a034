"""Tells a Babylon.js or Flowlab graph what else it has to know of the scene's objects."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ...core import Asset
from ...core.formats.flowlab.identity import EXTENSION as FLOWLAB
from ...core.formats.gltf.bounds import BOUNDS
from ...core.formats.gltf.document import Json
from ...core.scene.model import NODES
from ...core.scene_usage import ANY, used

if TYPE_CHECKING:
    from ..io.scene_mapper import SceneMapper

COPY = re.compile(r"\.\d{3,}\Z")


def furnish(mapper: SceneMapper, asset: Asset, scene: Any) -> None:
    meshes = [each for each in scene.objects if each.type == "MESH"]
    if FLOWLAB in asset.guests:
        typed = [each for each in scene.objects if each.flowgraph_type]
        _place_types(mapper, mapper.join_own(meshes) | mapper.join(typed))
    elif any(f"{NODES}/{ANY}" in used(graph, "clicks") for graph in filter(None, asset.graphs)):
        mapper.join_own(meshes)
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


def _place_types(mapper: SceneMapper, nodes: dict[Any, int]) -> None:
    """An object names its type itself, so that a duplicate has it too. Other meshes are plain."""
    from ...core.formats.flowlab.level import new_type

    level = mapper.root["extensions"][FLOWLAB]
    own = {each["name"]: {**each, "nodes": []} for each in level["types"] if each["payload"]}
    plain: dict[str, Json] = {}
    for block, index in sorted(nodes.items(), key=lambda each: each[1]):
        name = COPY.sub("", block.name)
        name += " (plain)" * (name in own)
        if block.flowgraph_type in own:
            own[block.flowgraph_type]["nodes"].append(index)
        elif block.type == "MESH":
            plain.setdefault(name, new_type(name, None, []))["nodes"].append(index)
    mapper.describe(level, types=[*own.values(), *plain.values()])
