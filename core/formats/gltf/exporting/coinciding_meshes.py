"""Lets a mesh that reacts get the clicks where another lies exactly on it, as it does in Play.

Of two hits at the same distance, a viewer takes the mesh that it loaded first. It loads a parent
before its children, and those in their order.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from ..document import EXTENSION, Json, dig
from .file_nodes import FileNodes, Matrix
from .graph_fitting import GraphFit, fit_graph
from .graph_writer import setting
from .watched_nodes import WatchedNodes


def put_reacting_first(root: Json) -> None:
    """Reorder the nodes around coinciding meshes. No index changes; the file may get more nodes."""
    graphs: list[Json] = dig(root, f"extensions/{EXTENSION}/graphs")
    clicked, hovered = (
        _with_handlers(graphs, "event/onSelect"),
        _with_handlers(graphs, "event/onHover"),
    )
    if not (clicked or hovered):
        return
    file, count = FileNodes(root), len(root["nodes"])
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for node, world in _worlds(file, -1 - root.get("scene", 0)):
        if "mesh" in file.nodes[node] and "skin" not in file.nodes[node]:
            alike[_extent(root, node, world)].append(node)
    groups = [each for each in alike.values() if len(each) > 1]
    read = WatchedNodes(root).named_with("children", "mesh", "weights") if groups else set()
    for nodes in groups:
        ranks = [[each.isdisjoint(file.ancestry(n)) for each in (clicked, hovered)] for n in nodes]
        reacting = nodes[ranks.index(min(ranks))]
        for other in nodes[: nodes.index(reacting)]:
            _put_before(root, file, reacting, other, read)
    file.write()
    for graph in graphs if len(file.nodes) > count else ():
        graph.update(fit_graph(graph, GraphFit(lengths={"/nodes": count})))


def _with_handlers(graphs: list[Json], prefix: str) -> set[object]:
    """Return the nodes that have a handler whose operation begins with a prefix."""
    return {
        setting(node, "nodeIndex")
        for graph in graphs
        for node in graph.get("nodes", ())
        if graph["declarations"][node["declaration"]]["op"].startswith(prefix)
    }


def _worlds(file: FileNodes, scene: int) -> Iterator[tuple[int, Matrix]]:
    """Yield each node of a scene with its world matrix, in the order of loading."""
    pending: list[tuple[int, Matrix]] = [(each, np.eye(4)) for each in file.children(scene)[::-1]]
    while pending:
        node, above = pending.pop()
        yield node, (world := above @ file.product([node]))
        pending += [(each, world) for each in file.children(node)[::-1]]


def _extent(root: Json, node: int, world: Matrix) -> Hashable:
    """Return what is equal for two nodes if their meshes have the same bounds in the same place."""
    primitives = root["meshes"][root["nodes"][node]["mesh"]]["primitives"]
    positions = [root["accessors"][each["attributes"]["POSITION"]] for each in primitives]
    bounds = frozenset((*each["min"], *each["max"]) for each in positions)
    return bounds, *world.round(6).ravel().tolist()


def _put_before(root: Json, file: FileNodes, node: int, other: int, read: set[int]) -> None:
    """Have one node's mesh loaded before another's, but change no node that a graph may `read`."""
    path, other_path = [*file.ancestry(node)], {*file.ancestry(other)}
    branch = next(each for each in reversed(path) if each not in other_path)
    if (parent := file.parents[branch]) in read:
        return
    if parent != other:
        file.put_first(parent, [branch])
    elif "targets" not in root["meshes"][file.nodes[other]["mesh"]]["primitives"][0]:
        surface = file.add(other, f"{file.nodes[other].get('name', 'Node')} Mesh")
        file.nodes[surface]["mesh"] = file.nodes[other].pop("mesh")
