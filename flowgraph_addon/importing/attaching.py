"""Gives a scene that was made in Blender a graph: an empty one, or one from a file."""

import json
from typing import Any

import bpy

from ...core.formats import formats_in
from ...core.formats.gltf.document import EXTENSION, Document, Json
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.formats.stored_copy import without_geometry
from ...core.scene.model import ANIMATIONS, NODES
from ..compiling.format_adapter import adapters_of, refresh
from ..compiling.scene_mapper import SceneMapper
from ..scene_map import coordinates
from ..storage.sources import load_source
from ..storage.stored import add_asset

DATA = {
    NODES: "objects",
    MATERIALS: "materials",
    LIGHTS: "lights",
    CAMERAS: "cameras",
    ANIMATIONS: "actions",
}
"""For each of an asset's collections, Blender's."""


def new_graph(scene: Any) -> Any:
    """Returns the collection that holds it."""
    root = {"asset": {"version": "2.0"}, "extensions": {EXTENSION: {"graphs": [{}]}}}
    return add_asset(scene, "Flow Graph", json.dumps(root))


def attach(scene: Any, name: str, document: Document) -> Any:
    """Bind what a file has to what has its name. Raises FlowgraphError."""
    settings: Json = {}
    for adapter in adapters_of(each.traits for each in formats_in(document.json)):
        settings |= adapter.prepare_attached(document.json)
    source = without_geometry(document)
    asset = load_source(source)
    if not any(each.is_editable for each in asset.formats):
        asset.graph()
    collection = add_asset(scene, name, source, attached=True, **settings)
    mapper, names = SceneMapper(collection.flowgraph, scene), asset.scene.names
    named = {each.name: (each, "") for each in scene.objects}
    for armature in (each for each in scene.objects if each.pose):
        named = {bone.name: (armature, bone.name) for bone in armature.pose.bones} | named
    found = {i: named.pop(name) for i, name in enumerate(names[NODES]) if name in named}
    for index in sorted(found, key=lambda each: _depth(*found[each])):
        mapper.bind(f"{NODES}/{index}", *found[index])
    for kind in (MATERIALS, LIGHTS, CAMERAS, ANIMATIONS):
        for index, own in enumerate(names[kind]):
            if own and (block := getattr(bpy.data, DATA[kind]).get(own)):
                mapper.bind(f"{kind}/{index}", block)
    refresh(mapper, asset, scene)
    return collection


def _depth(block: Any, bone: str) -> tuple[int, int]:
    among_bones = 1 + len(block.data.bones[bone].parent_recursive) if bone else 0
    return len([*coordinates.above(block)]), among_bones
