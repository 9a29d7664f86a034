"""Gives a scene that was made in Blender a graph: an empty one, or one from a file."""

import json
from typing import Any

import bpy

from ...core.formats import guests
from ...core.formats.babylon.identity import EXTENSION as BABYLON
from ...core.formats.gltf.document import EXTENSION, Document, Json, dig
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.formats.stored_copy import without_geometry
from ...core.scene.model import ANIMATIONS, NODES
from . import coordinates, sounds
from .scene_mapper import SceneMapper
from .sources import load_source
from .stored import add_asset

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
    settings = _prepare_babylon(document.json) if BABYLON in guests(document.json) else {}
    source = without_geometry(document)
    asset = load_source(source)
    if not asset.first_guest:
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
    mapper.refresh()
    mapper.save()
    return collection


def _prepare_babylon(root: Json) -> Json:
    """Gives what is special about its layout."""
    from ...core.formats.babylon.sounds import SECONDS
    from ...core.formats.babylon.world import FRAME, MIRRORED, OWN

    carrier = root["extensions"][BABYLON]
    for entry, sound in sounds.decoded(root):
        entry[SECONDS] = sound.length / sound.specs[0]
    if dig(carrier, FRAME) != OWN:
        return {}
    carrier[FRAME] = MIRRORED
    return {"lighting": "COMPAT"}  # Without a glTF scene, an intensity has no unit.


def _depth(block: Any, bone: str) -> tuple[int, int]:
    among_bones = 1 + len(block.data.bones[bone].parent_recursive) if bone else 0
    return len([*coordinates.above(block)]), among_bones
