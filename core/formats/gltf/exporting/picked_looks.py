"""Gives handlers the object that was hit, as Play does, where a child shows one of its looks."""

from collections import defaultdict

from ....scene.model import NODES
from ..document import Json
from .graph_editor import GraphEditor, redirect
from .graph_writer import setting
from .matches import MISSING, GraphScene
from .relayed_events import HANDLERS, SELECT
from .watched_nodes import WatchedNodes


def name_picked_objects(graph: Json, root: Json, scene: GraphScene) -> Json:
    """Return a graph, which has the file's indices, with each look's object in place of it."""
    indices, nodes = scene.indices[NODES], scene.asset.scene.nodes
    owners = {
        indices[index]: indices[parent]
        for index, each in enumerate(scene.nodes)
        if each.is_variant and indices[index] != MISSING
        if (parent := nodes[index].parent) is not None
    }
    if not owners:
        return graph
    file, editor, is_changed = WatchedNodes(root), GraphEditor(graph), False
    below: dict[object, list[int]] = defaultdict(list)
    for look in owners:
        for each in file.path(look):
            below[each].append(look)
    readers = editor.readers()
    for index, node in editor.using(*HANDLERS):
        socket = "selectedNode" if editor.op_of(node) == SELECT else "hoveredNode"
        given = value = {"node": index, "socket": socket}
        for look in below[setting(node, "nodeIndex")] if (index, socket) in readers else ():
            is_look = editor.add("ref/eq", {"a": given, "b": f"{NODES}/{look}"})
            value, is_changed = editor.select(is_look, f"{NODES}/{owners[look]}", value), True
        redirect(readers.get((index, socket), ()), value)
    return editor.finish() if is_changed else graph
