"""Finds the integers of a graph that are only ever the index of a node, a material or the like."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from ..graph import Graph, Link, Node
from ..runtime.operation import operation_of
from ..scene.model import NODES, SceneModel
from ..values import INT

COMPARED = ("math/eq",)
CHOSEN = ("math/select", "math/switch")
"""The operations that pass integers on unchanged, apart from their `selection`."""


class IndexTypes:
    """Joins the sockets, variables and event values between which integers are only copied.

    Such a set holds indices if a pointer uses it as one, and nothing uses it as a number.
    """

    def __init__(self, graph: Graph, scene: SceneModel) -> None:
        self._parents: dict[Hashable, Hashable] = {}
        uses: list[tuple[Hashable, str | None]] = []
        for index, node in enumerate(graph.nodes):
            for socket, key in _integer_sockets(index, node):
                source = node.inputs.get(socket) if key[0] == "input" else None
                if isinstance(source, Link):
                    self._join(key, ("output", *source))
                if carrier := _carrier(index, node, socket):
                    self._join(key, carrier)
                else:
                    uses.append((key, _collection(node, socket, scene)))
        found: dict[Hashable, set[str | None]] = defaultdict(set)
        for used, collection in uses:
            found[self._find(used)].add(collection)
        self._collections = {root: each.pop() for root, each in found.items() if len(each) == 1}

    def of_input(self, node: int, socket: str) -> str | None:
        """Return the collection into which an input is an index, or None."""
        return self._collections.get(self._find(("input", node, socket)))

    def of_variable(self, variable: int) -> str | None:
        return self._collections.get(self._find(("variable", variable)))

    def of_event_value(self, event: int, name: str) -> str | None:
        return self._collections.get(self._find(("event", event, name)))

    def _find(self, key: Hashable) -> Hashable:
        parents = self._parents
        while (parent := parents.get(key, key)) != key:
            parents[key] = parents.get(parent, parent)
            key = parents[key]
        return key

    def _join(self, first: Hashable, second: Hashable) -> None:
        self._parents[self._find(first)] = self._find(second)


def _integer_sockets(index: int, node: Node) -> Iterator[tuple[str, tuple[str, int, str]]]:
    for side, sockets in (("input", node.sockets.inputs), ("output", node.sockets.outputs)):
        yield from ((name, (side, index, name)) for name, type_ in sockets.items() if type_ == INT)


def _carrier(index: int, node: Node, socket: str) -> Hashable:
    """Return what a socket shares its integers with, or None if it makes or uses them."""
    usage = node.usage
    if usage.gets:
        return "variable", usage.gets[0]
    if usage.sets:
        return "variable", int(socket) if socket.isdecimal() else usage.sets[0]
    if (event := usage.receives if usage.sends is None else usage.sends) is not None:
        return "event", event, socket
    return ("node", index) if node.op in COMPARED + CHOSEN and socket != "selection" else None


def _collection(node: Node, socket: str, scene: SceneModel) -> str | None:
    """Return the collection whose member a pointer's parameter chooses, or None."""
    if socket in operation_of(node).node_indices:
        return NODES
    path = ""
    for segment in node.config["pointer"].segments if node.usage.property else ():
        if not isinstance(segment, str):
            return path if segment.name == socket and path in scene.names else None
        path += f"/{segment}"
    return None
