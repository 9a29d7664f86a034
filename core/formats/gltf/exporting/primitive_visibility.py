"""Makes Babylon.js hide a mesh of several primitives along with its ancestors.

There, such primitives follow the ancestors' visibility only once their node's own has been set.
"""

from ....scene.model import VISIBLE
from ....values import BOOL
from ..document import Json, dig
from ..properties import FLAGS
from .graph_writer import GraphWriter, setting
from .watched_nodes import VISIBILITY, WatchedNodes


def fit_primitive_visibility(root: Json) -> None:
    """Have each graph start by showing those of such meshes that are visible already."""
    split = [
        index
        for index, node in enumerate(root.get("nodes", ()))
        if "mesh" in node
        and len(root["meshes"][node["mesh"]]["primitives"]) > 1
        and dig(node, VISIBILITY) is not False
    ]
    if not split:
        return
    file = WatchedNodes(root)
    split = [each for each in split if not file.can_hide.isdisjoint(file.path(each)[:-1])]
    for graph in file.graphs if split else ():
        done = _set_on_start(graph)
        pointers = (f"/nodes/{each}/{VISIBILITY}" for each in split)
        if missing := [each for each in pointers if each not in done]:
            graph.update(_showing_on_start(graph, missing))
        for each in split:
            file.nodes[each].setdefault("extensions", {}).setdefault(FLAGS[VISIBLE], {})


def _set_on_start(graph: Json) -> set[str]:
    """Return the pointers that a graph is sure to set at its start, as one exported before does."""
    nodes, found = graph.get("nodes", []), set()
    ops = [graph["declarations"][int(each["declaration"])]["op"] for each in nodes]
    pending = [index for index, op in enumerate(ops) if op == "event/onStart"]
    seen = set(pending)
    for index in pending:
        if ops[index] == "pointer/set":
            found.add(str(setting(nodes[index], "pointer")))
        elif ops[index] in ("event/onStart", "flow/sequence"):
            later = {int(each["node"]) for each in nodes[index].get("flows", {}).values()} - seen
            seen |= later
            pending += later
    return found


def _showing_on_start(graph: Json, pointers: list[str]) -> Json:
    """Return a graph that begins by setting some pointers to true."""
    writer = GraphWriter(graph)
    start = writer.append(writer.new_node("event/onStart", {}))
    writer.insert_after(start, sequence := writer.new_node("flow/sequence", {}), "out")
    flows = sequence["flows"] = {}
    for position, pointer in enumerate(pointers):
        show = writer.add(
            "pointer/set", {"value": True}, pointer=pointer, type=writer.type_index(BOOL)
        )
        flows[f"{position:05}"] = show | {"socket": "in"}
    for node in writer.originals:
        writer.relink(node)
        writer.keep(node)
    return writer.finish()
