"""Gives a node that works on several types the one that its links call for."""

from collections.abc import Sequence

from bpy.types import Node

from ...core.authoring.conversions import can_convert
from ...core.authoring.model import Socket
from .links import Connection, connections
from .node_data import OperationNode
from .socket_types import fits
from .tree_data import VARIABLE, TreeData


def follow_links(tree: TreeData) -> None:
    """Change the type of each node whose links fit better with another. Each changes only once."""
    settled: set[str] = set()
    while node := _retype_one(list(connections(tree)), settled):
        settled.add(node.name)


def _is_flexible(node: Node, settled: set[str]) -> bool:
    return (
        isinstance(node, OperationNode)
        and bool(node.definition.type_setting)
        and not node.named(VARIABLE)
        and node.name not in settled
    )


def _retype_one(links: Sequence[Connection], settled: set[str]) -> OperationNode | None:
    for link in links:
        if fits(link.from_socket.value_type, link.to_socket.value_type):
            continue
        for node in (link.to_node, link.from_node):
            if not (isinstance(node, OperationNode) and _is_flexible(node, settled)):
                continue
            # A type that was chosen by hand gives way only to a later link that it cannot take.
            types = link.from_socket.value_type, link.to_socket.value_type
            if node.typed_with and (can_convert(*types) or node.typed_with == node.link_summary()):
                continue
            if _retype(node, links, settled):
                return node
    return None


def _retype(node: OperationNode, links: Sequence[Connection], settled: set[str]) -> bool:
    key, settings = node.definition.type_setting, node.read_settings()
    # A link counts for less if the node at its other end can change too, and least downstream.
    arriving = [
        (link.to_socket.key, link.from_socket.value_type, 2 if is_flexible else 8)
        for link in links
        if link.to_node == node
        for is_flexible in [_is_flexible(link.from_node, settled)]
    ]
    leaving = [
        (link.from_socket.key, link.to_socket.value_type, 1 if is_flexible else 8)
        for link in links
        if link.from_node == node
        for is_flexible in [_is_flexible(link.to_node, settled)]
    ]

    def score(choice: object) -> tuple[int, ...]:
        assert isinstance(choice, str)
        sockets = node.sockets_for({**settings, key: choice}, None)
        sides = (_score(sockets.inputs, arriving), _score(sockets.outputs, leaving))
        return tuple(map(sum, zip(*sides, strict=True)))

    best = max((each.key for each in node.definition.settings[key].choices), key=score)
    if score(best)[:2] <= score(settings[key])[:2]:
        return False
    node.write_settings({key: best})
    node.refresh()
    return True


def _score(sockets: Sequence[Socket], ends: Sequence[tuple[str, str, int]]) -> tuple[int, int, int]:
    """Return the weights of the links that work and of those that fit, and how many are exact."""
    types = {each.key: each.type for each in sockets}
    own = [(types.get(key, ""), other, weight) for key, other, weight in ends]
    working = sum(weight for a, b, weight in own if can_convert(a, b))
    fitting = sum(weight for a, b, weight in own if fits(a, b))
    return working, fitting, sum(a == b for a, b, _ in own)
