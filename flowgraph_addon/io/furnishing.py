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
    from .roster import Roster

COPY = re.compile(r"\.\d{3,}\Z")


def furnish(roster: Roster, asset: Asset, scene: Any) -> None:
    meshes = [each for each in scene.objects if each.type == "MESH"]
    if FLOWLAB in asset.guests:
        typed = [each for each in scene.objects if each.flowgraph_type]
        _place_types(roster, roster.join_own(meshes) | roster.join(typed))
    elif any(f"{NODES}/{ANY}" in used(graph, "clicks") for graph in filter(None, asset.graphs)):
        roster.join_own(meshes)
    for index, block in roster.own_objects():
        with suppress(ValueError):  # glTF has no area lights.
            _describe(roster, index, block)


def _describe(roster: Roster, index: int, block: Any) -> None:
    def index_of(data: Any) -> int:
        return int(roster.pointer_for(data).rpartition("/")[2])

    node = roster.root["nodes"][index]
    if block.type == "LIGHT":
        light = {"KHR_lights_punctual": {"light": index_of(block.data)}}
        roster.describe(node, extensions=node.get("extensions", {}) | light)
    elif block.type == "CAMERA":
        roster.describe(node, camera=index_of(block.data))
    elif block.type == "MESH":
        corners = (block.bound_box[0], block.bound_box[6])
        box = [[round(value, 6) for value in (x, z, -y)] for x, y, z in corners]
        roster.describe(node, **{BOUNDS: box})
        mesh = roster.root["meshes"][node["mesh"]]
        parts = [{"material": index_of(s.material)} for s in block.material_slots if s.material]
        first = {"targets": mesh["primitives"][0]["targets"], **(parts[0] if parts else {})}
        roster.describe(mesh, primitives=[first, *parts[1:]])


def _place_types(roster: Roster, nodes: dict[Any, int]) -> None:
    """An object names its type itself, so that a duplicate has it too. Other meshes are plain."""
    from ...core.formats.flowlab.level import new_type

    level = roster.root["extensions"][FLOWLAB]
    own = {each["name"]: {**each, "nodes": []} for each in level["types"] if each["payload"]}
    plain: dict[str, Json] = {}
    for block, index in sorted(nodes.items(), key=lambda each: each[1]):
        name = COPY.sub("", block.name)
        name += " (plain)" * (name in own)
        if block.flowgraph_type in own:
            own[block.flowgraph_type]["nodes"].append(index)
        elif block.type == "MESH":
            plain.setdefault(name, new_type(name, None, []))["nodes"].append(index)
    roster.describe(level, types=[*own.values(), *plain.values()])
