"""Gives a scene that was made in Blender a graph: an empty one, or one from a file."""

import json
from pathlib import Path
from typing import Any

import bpy

from ...core.formats.gltf.document import EXTENSION
from ...core.formats.gltf.editing.files import open_graph_file
from ...core.formats.gltf.pack import pack
from ...core.formats.gltf.references import CAMERAS, LAMPS, MATERIALS, references
from ...core.scene.model import ANIMATIONS, NODES
from . import drafts, frames
from .objects import blocks_by_owner
from .roster import Roster
from .sources import load_source

DATA = {
    NODES: "objects",
    MATERIALS: "materials",
    LAMPS: "lights",
    CAMERAS: "cameras",
    ANIMATIONS: "actions",
}
"""For each of an asset's collections, Blender's."""


def new_graph(scene: Any) -> Any:
    """Returns the collection that holds it."""
    root = {"asset": {"version": "2.0"}, "extensions": {EXTENSION: {"graphs": [{}]}}}
    return _add_asset(scene, "Flow Graph", json.dumps(root))


def attach(scene: Any, path: str) -> Any:
    """Bind what the file has to what has its name. Raises FlowgraphError."""
    source = pack(open_graph_file(path))
    asset = load_source(source)
    if not asset.graphs:
        asset.graph()
    collection = _add_asset(scene, Path(path).stem, source, attached=True)
    roster, names = Roster(collection.flowgraph, scene), asset.scene.names
    named = {each.name: (each, "") for each in scene.objects}
    for armature in (each for each in scene.objects if each.pose):
        named = {bone.name: (armature, bone.name) for bone in armature.pose.bones} | named
    found = {i: named.pop(name) for i, name in enumerate(names[NODES]) if name in named}
    for index in sorted(found, key=lambda each: _depth(*found[each])):
        roster.bind(f"{NODES}/{index}", *found[index])
    for kind in (MATERIALS, LAMPS, CAMERAS, ANIMATIONS):
        for index, name in enumerate(names[kind]):
            if name and (block := getattr(bpy.data, DATA[kind]).get(name)):
                roster.bind(f"{kind}/{index}", block)
    roster.refresh()
    roster.save()
    return collection


def named_by_graphs(stored: Any) -> list[str]:
    """The nodes, materials and so on that an asset's graphs name, or may compute."""
    owners = blocks_by_owner(stored.read_layout())
    graphs = (drafts.open_draft(stored, index).graph for index in range(stored.graph_count()))
    named = {(each.collection, each.member) for graph in graphs for each in references(graph)}
    parts = ((owner, *owner.rpartition("/")[::2]) for owner in owners)
    return [owner for owner, kind, key in parts if {(kind, int(key)), (kind, None)} & named]


def unbound(stored: Any) -> list[str]:
    """Of an attached graph. An animation has its own keys to fall back on."""
    layout = stored.read_layout()
    if not layout.get("attached"):
        return []
    owners = blocks_by_owner(layout)
    return [
        each
        for each in named_by_graphs(stored)
        if not (owners[each] or each.startswith(ANIMATIONS))
    ]


def _depth(block: Any, bone: str) -> tuple[int, int]:
    return len([*frames.above(block)]), 1 + len(
        block.data.bones[bone].parent_recursive
    ) if bone else 0


def _add_asset(scene: Any, name: str, source: str, **more: Any) -> Any:
    asset = load_source(source)
    names = asset.scene.names
    layout: dict[str, Any] = {
        "root": None,
        "unit": 1.0,
        "lighting": "SPEC",
        "nodes": [{"parts": []} for _ in names[NODES]],
        "materials": [{"blocks": [], "alpha": None} for _ in names[MATERIALS]],
        "cameras": {index: [] for index in range(len(names[CAMERAS]))},
        "lights": {index: [] for index in range(len(names[LAMPS]))},
        "animations": [[] for _ in names[ANIMATIONS]],
    }
    collection: Any = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    stored = collection.flowgraph
    stored.source, stored.layout, stored.graph = (
        source,
        json.dumps(layout | more),
        asset.default_graph,
    )
    drafts.revise(stored)
    return collection
