"""Gives handlers the skinned mesh that was hit, where Babylon.js names the parent that it gave it.

That parent has no mesh, so by the specification it is never what was hit.
"""

from collections import defaultdict

from ....values import REF
from ..document import Json
from .detached_nodes import is_skinned, skeleton_ancestors
from .graph_editor import GraphEditor, redirect
from .graph_writer import setting
from .relayed_events import HANDLERS, SELECT
from .watched_nodes import WatchedNodes


def name_picked_skins(root: Json, file: WatchedNodes, editor: GraphEditor) -> bool:
    """Let skinned meshes note their events, for handlers to read. Says whether any have to."""
    below: dict[object, list[int]] = defaultdict(list)
    for mesh in (index for index, node in enumerate(file.nodes) if is_skinned(node)):
        for each in file.path(mesh):
            below[each].append(mesh)
    if not below:
        return False
    readers, variables, noted = editor.readers(), dict[tuple[str, str], int](), set()
    for index, node in editor.using(*HANDLERS):
        op = editor.op_of(node)
        socket = "selectedNode" if op == SELECT else "hoveredNode"
        given = value = {"node": index, "socket": socket}
        for mesh in below[setting(node, "nodeIndex")] if (index, socket) in readers else ():
            parent = next(reversed(skeleton_ancestors(root, file, mesh)), None)
            if parent is not None and "mesh" in file.nodes[parent]:
                continue
            named = "" if parent is None else f"/nodes/{parent}"
            if (op, named) not in variables:
                variables[op, named] = editor.variable(f"{named} {op} mesh".strip(), REF)
            if (op, mesh) not in noted:
                noted.add((op, mesh))
                note = editor.assign({variables[op, named]: f"/nodes/{mesh}"})
                editor.handle(op, note, nodeIndex=mesh)
            is_parent = editor.add("ref/eq", {"a": given, "b": named})
            value = editor.select(is_parent, editor.get(variables[op, named]), value)
        redirect(readers.get((index, socket), ()), value)
    return bool(noted)
