"""Gives a scene that was made in Blender a graph from a file."""

import bpy
from bpy.types import ID, Scene

from ...core.formats import formats_in
from ...core.formats.gltf.document import Document, Json
from ...core.formats.gltf.physics.writing import remove_bodies
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.formats.stored_copy import without_geometry
from ...core.scene.model import ANIMATIONS, NODES
from ..compiling.format_adapter import adapters_of
from ..storage import import_record
from ..storage.sources import load_source
from ..storage.stored import StoredAsset, add_asset

DATA = {
    NODES: "objects",
    MATERIALS: "materials",
    LIGHTS: "lights",
    CAMERAS: "cameras",
    ANIMATIONS: "actions",
}
"""For each of glTF's collections, the name of the matching one in `bpy.data`."""


def attach(scene: Scene, name: str, document: Document) -> StoredAsset:
    """Add a file's graph to a scene, bound to the data-blocks and bones of the same names.

    Raises FlowgraphError.
    """
    settings: Json = {}
    for adapter in adapters_of(each.traits for each in formats_in(document.json)):
        settings |= adapter.prepare_attached(document.json)
    remove_bodies(document.json)  # The scene's own count.
    source = without_geometry(document)
    asset = load_source(source)
    if not any(each.is_editable for each in asset.formats):
        asset.graph()
    stored, names = add_asset(scene, name, source, attached=True, **settings), asset.scene.names
    named = {
        bone.name: (each, bone.name)
        for each in scene.objects
        if each.pose
        for bone in each.pose.bones
    }
    named |= {each.name: (each, "") for each in scene.objects}
    choices: list[tuple[str, ID | None, str]] = [
        (f"{NODES}/{index}", *named.pop(own))
        for index, own in enumerate(names[NODES])
        if own in named
    ]
    for kind in (MATERIALS, LIGHTS, CAMERAS, ANIMATIONS):
        for index, own in enumerate(names[kind]):
            if own and (block := getattr(bpy.data, DATA[kind]).get(own)):
                choices.append((f"{kind}/{index}", block, ""))
    import_record.bind(stored, choices)
    return stored
