"""Finds out how all trees declare and send events, since a receiver depends on that."""

from collections.abc import Sequence

from .artist.events import EVENT
from .model import Tree
from .resolving import merged_events
from .tables import GraphTables


def survey(tables: GraphTables, trees: Sequence[Tree]) -> None:
    """Note the events of some trees, among which are all their groups."""
    tables.declared_events = merged_events(trees)
    for tree in trees:
        linked = {link.to_node for link in tree.links if link.to_socket == "object"}
        for node in tree.nodes:
            if node.kind == "artist/sendEvent" and node.settings.get("to") == "OBJECT":
                name = str(node.settings.get("event", EVENT.default))
                tables.directed.add(name)
                if node.name in linked:
                    tables.directed_by_link.add(name)
