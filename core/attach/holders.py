"""Rewrites a graph for the meshes that quantising has moved from their nodes to child nodes."""

from collections.abc import Mapping

from ..formats.gltf.document import Json
from ..formats.gltf.exporting.graph_editor import GraphEditor, redirect
from ..formats.gltf.exporting.graph_fitting import NUMBER, POINTER_OPS
from ..formats.gltf.exporting.graph_writer import setting
from ..pointer_template import Parameter, parse_template
from ..scene.model import NODES, SceneModel
from ..values import INT

PICKED = {
    "event/onSelect": "selectedNode",
    "event/onHoverIn": "hoveredNode",
    "event/onHoverOut": "hoveredNode",
}


def follow_holders(graph: Json, owners: Mapping[int, int], model: SceneModel) -> Json:
    """Return a graph in which a click names a holder's owner, and a mesh is read from its holder.

    `owners` has, for each node that only holds a mesh, the node that had it. The graph has the
    target's indices already, and `model` is the target's scene.
    """
    editor = GraphEditor(graph)
    readers, is_changed = editor.readers(), False
    for index, node in editor.using(*PICKED):
        socket, handled = PICKED[editor.op_of(node)], setting(node, "nodeIndex")
        if (index, socket) in readers:
            below = {a: b for a, b in owners.items() if handled in list(model.ancestry(b))}
            picked = _swapped(editor, {"node": index, "socket": socket}, below)
            redirect(readers[index, socket], picked)
            is_changed |= bool(below)
    holders = {owner: holder for holder, owner in owners.items()}
    morphed = {b: a for b, a in holders.items() if f"{NODES}/{a}/weights/0" in model.stored}
    for _, node in editor.using(*POINTER_OPS):
        match parse_template(str(setting(node, "pointer"))).segments:
            case (
                "nodes",
                Parameter(name, type_),
                "mesh" | "weights.length" | "weights" as key,
                *_,
            ):
                swaps = morphed if key == "weights" else holders
                swap = _swapped_index if type_ == INT else _swapped
                if swaps:
                    node["values"][name] = swap(editor, node["values"][name], swaps)
                    is_changed = True
            case ("nodes", str(owner), "mesh") if NUMBER.fullmatch(owner) and int(owner) in holders:
                node["configuration"]["pointer"]["value"] = [f"{NODES}/{holders[int(owner)]}/mesh"]
                is_changed = True
    return editor.finish() if is_changed else graph


def _swapped(editor: GraphEditor, reference: Json, swaps: Mapping[int, int]) -> Json:
    """Return a link to a node's reference, or to that of the node which takes its place."""
    result = reference
    for old, new in swaps.items():
        is_old = editor.add("ref/eq", {"a": reference, "b": f"{NODES}/{old}"})
        result = editor.select(is_old, f"{NODES}/{new}", result)
    return result


def _swapped_index(editor: GraphEditor, index: Json, swaps: Mapping[int, int]) -> Json:
    # Offsets are never zero, which Babylon.js would take for no case.
    offset = editor.switch(index, {old: new - old for old, new in swaps.items()}, 0)
    return editor.math("add", index, offset)
