"""Tells which of a finished file's nodes its graphs and animations name."""

import re
from collections.abc import Iterator

from ....scene.model import VISIBLE
from ..document import EXTENSION, Json, dig
from ..extension_data import objects_within
from ..properties import FLAGS
from .graph_writer import setting

VISIBILITY = f"extensions/{FLAGS[VISIBLE]}/{VISIBLE}"
NODE_POINTER = re.compile(r"/nodes/([^/]+)/(.*)")


class WatchedNodes:
    """A file's node hierarchy, and the pointers into it."""

    def __init__(self, root: Json) -> None:
        self.graphs: list[Json] = dig(root, f"extensions/{EXTENSION}/graphs") or []
        self.nodes: list[Json] = root["nodes"]
        self.parents = {
            child: index
            for index, node in enumerate(self.nodes)
            for child in node.get("children", ())
        }
        graph_nodes = [node for graph in self.graphs for node in graph.get("nodes", ())]
        animated = (each.get("pointer") for each in objects_within(root.get("animations")))
        self.animated = [each for each in animated if isinstance(each, str)]
        pointers = {*(setting(node, "pointer") for node in graph_nodes), *self.animated}
        self.pointers = [each for each in pointers if isinstance(each, str)]
        hidden = {i for i, node in enumerate(self.nodes) if dig(node, VISIBILITY) is False}
        self.can_hide = hidden | self.named_with(VISIBILITY)
        self.watched = self.can_hide | {setting(node, "nodeIndex") for node in graph_nodes}
        """The nodes that can be hidden or have a handler."""

    def named_with(self, *properties: str) -> set[int]:
        """Return the nodes for which a pointer may name one of some properties."""
        return self._named(self.pointers, properties)

    def animated_with(self, *properties: str) -> set[int]:
        """Return the nodes for which an animation has a pointer to one of some properties."""
        return self._named(self.animated, properties)

    def _named(self, pointers: list[str], properties: tuple[str, ...]) -> set[int]:
        found: set[int] = set()
        for match in filter(None, map(NODE_POINTER.fullmatch, pointers)):
            if match[2].startswith(properties):
                found.update([int(match[1])] if match[1].isdecimal() else range(len(self.nodes)))
        return found

    def path(self, node: int) -> list[int]:
        """Return a node's ancestors from the top down, and then the node."""
        return list(self._upwards(node))[::-1]

    def _upwards(self, node: int | None) -> Iterator[int]:
        while node is not None:
            yield node
            node = self.parents.get(node)
