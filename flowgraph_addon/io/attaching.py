"""Gives a scene that was made in Blender a graph: an empty one, or one from a file."""

import json
from typing import Any

import bpy

from ...core import Diagnostic
from ...core.formats import BABYLON, guests
from ...core.formats.gltf.document import EXTENSION, Document, Json, dig
from ...core.formats.gltf.pack import pack
from ...core.formats.gltf.references import CAMERAS, LAMPS, MATERIALS, references
from ...core.scene.model import ANIMATIONS, NODES
from . import drafts, frames, sounds
from .objects import blocks_by_owner
from .roster import Roster
from .sources import load_source
from .stored import add_asset

_known: dict[int, tuple[str, list[Diagnostic]]] = {}
"""By collection: a revision, and what is unbound in it. A panel asks on each redraw."""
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
    return add_asset(scene, "Flow Graph", json.dumps(root))


def attach(scene: Any, name: str, document: Document) -> Any:
    """Bind what a file has to what has its name. Raises FlowgraphError."""
    if BABYLON in guests(document.json):
        _prepare_babylon(document.json)
    source = pack(document)
    asset = load_source(source)
    if len(asset.graphs) == len(asset.guests):
        asset.graph()
    collection = add_asset(scene, name, source, attached=True)
    roster, names = Roster(collection.flowgraph, scene), asset.scene.names
    named = {each.name: (each, "") for each in scene.objects}
    for armature in (each for each in scene.objects if each.pose):
        named = {bone.name: (armature, bone.name) for bone in armature.pose.bones} | named
    found = {i: named.pop(name) for i, name in enumerate(names[NODES]) if name in named}
    for index in sorted(found, key=lambda each: _depth(*found[each])):
        roster.bind(f"{NODES}/{index}", *found[index])
    for kind in (MATERIALS, LAMPS, CAMERAS, ANIMATIONS):
        for index, own in enumerate(names[kind]):
            if own and (block := getattr(bpy.data, DATA[kind]).get(own)):
                roster.bind(f"{kind}/{index}", block)
    roster.refresh()
    roster.save()
    return collection


def _prepare_babylon(root: Json) -> None:
    from ...core.formats.babylon.sounds import SECONDS
    from ...core.formats.babylon.world import FRAME, MIRRORED, OWN

    carrier = root["extensions"][BABYLON]
    if dig(carrier, FRAME) == OWN:
        carrier[FRAME] = MIRRORED
    for entry, sound in sounds.decoded(root):
        entry[SECONDS] = sound.length / sound.specs[0]


def named_by_graphs(stored: Any) -> list[str]:
    """The nodes, materials and so on that an asset's graphs name, or may compute."""
    owners = blocks_by_owner(stored.read_layout())
    graphs = (drafts.open_draft(stored, index).graph for index in range(stored.graph_count()))
    named = {(each.collection, each.member) for graph in graphs for each in references(graph)}
    parts = ((owner, *owner.rpartition("/")[::2]) for owner in owners)
    return [owner for owner, kind, key in parts if {(kind, int(key)), (kind, None)} & named]


def unbound(stored: Any) -> list[Diagnostic]:
    """Of an attached graph. An animation has its own keys to fall back on."""
    uid = stored.id_data.session_uid
    if uid not in _known or _known[uid][0] != stored.revision:
        _known[uid] = stored.revision, _unbound(stored)
    return _known[uid][1]


def _unbound(stored: Any) -> list[Diagnostic]:
    layout = stored.read_layout()
    if not layout.get("attached"):
        return []
    owners = blocks_by_owner(layout)
    message = "The graph names this, but it is bound to nothing. Choose something under Bindings."
    return [
        Diagnostic("not-shown", "warning", message, each)
        for each in named_by_graphs(stored)
        if not (owners[each] or each.startswith(ANIMATIONS))
    ]


def _depth(block: Any, bone: str) -> tuple[int, int]:
    among_bones = 1 + len(block.data.bones[bone].parent_recursive) if bone else 0
    return len([*frames.above(block)]), among_bones
