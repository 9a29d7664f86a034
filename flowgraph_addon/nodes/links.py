"""Follows a tree's links through its reroutes."""

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Node, NodeLink, NodeTree

from .sockets import BehaviourSocket

REROUTE, FRAME = "NodeReroute", "NodeFrame"
GROUP_INPUT_NODE, GROUP_OUTPUT_NODE = "NodeGroupInput", "NodeGroupOutput"


class Connection(NamedTuple):
    """An output and an input that are linked, directly or through reroutes."""

    from_node: Node
    from_socket: BehaviourSocket
    to_node: Node
    to_socket: BehaviourSocket


def connections(tree: NodeTree) -> Iterator[Connection]:
    """Yield what the unmuted links connect. `is_valid` is ignored: a flow may run in a circle."""
    feeding: dict[str, list[NodeLink]] = {}
    last: list[NodeLink] = []
    for link in tree.links:
        if link.is_muted:
            continue
        if link.to_node.bl_idname == REROUTE:
            feeding.setdefault(link.to_node.name, []).append(link)
        else:
            last.append(link)
    for link in last:
        end = link.to_socket
        if not isinstance(end, BehaviourSocket):
            continue
        chain, passed = [link], set()
        for each in chain:
            node, start = each.from_node, each.from_socket
            if node.bl_idname != REROUTE:
                if isinstance(start, BehaviourSocket):
                    yield Connection(node, start, link.to_node, end)
            elif node.name not in passed:
                passed.add(node.name)
                chain.extend(feeding.get(node.name, ()))
