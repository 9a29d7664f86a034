"""The scene objects that a graph names."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...graph import Constant, Graph, Node
from ...scene.model import NODES
from ...scene_usage import ANY
from ...values import REF
from .properties import FLAGS, LIGHTS_PATH

MATERIALS, CAMERAS, LIGHTS = "/materials", "/cameras", f"/{LIGHTS_PATH}"
OWNER = re.compile(
    rf"(/nodes|/materials|/cameras|{LIGHTS}|/animations|/meshes|/skins)/(\d+|\*)(?=/|\Z)"
)


class Reference(NamedTuple):
    """One place where a graph node names a scene object."""

    node: int
    """The index of the graph node."""
    collection: str
    member: int | None
    """The object's index in its collection, or None where that is computed during play."""
    pointer: str


def references(graph: Graph) -> Iterator[Reference]:
    """Yield each scene object that a node names, by a constant input or by its settings."""
    for place, node in enumerate(graph.nodes):
        for pointer in named_by(node):
            if match := OWNER.match(pointer):
                yield Reference(
                    place, match[1], None if match[2] == ANY else int(match[2]), pointer
                )


def watched_nodes(graphs: Iterable[Graph]) -> set[int]:
    """Return the scene nodes whose clicks, hovers or flags some graphs use by a constant index."""
    named = (each for graph in graphs for each in references(graph) if each.collection == NODES)
    return {
        each.member
        for each in named
        if each.member is not None and each.pointer.rpartition("/")[2] in (*FLAGS, str(each.member))
    }


def named_by(node: Node) -> tuple[str, ...]:
    """Return the pointers in a node's constant inputs and in its settings."""
    pointers, types = node.usage.names, node.sockets.inputs
    if REF not in types.values():
        return pointers
    given = (each for name, each in node.inputs.items() if types[name] == REF)
    return *(each.value for each in given if isinstance(each, Constant)), *pointers
