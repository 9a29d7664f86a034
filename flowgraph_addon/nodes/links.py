"""Follows a tree's links through its reroutes."""

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Node, NodeSocket, NodeTree

from .sockets import BehaviourSocket

REROUTE, FRAME = "NodeReroute", "NodeFrame"
GROUP_INPUT_NODE, GROUP_OUTPUT_NODE = "NodeGroupInput", "NodeGroupOutput"


class LinkEnds(NamedTuple):
    """One of Blender's links, which stays readable when that is removed."""

    from_node: Node
    from_socket: NodeSocket
    to_node: Node
    to_socket: NodeSocket
    is_muted: bool


class Connection(NamedTuple):
    """An output and an input that are linked, directly or through reroutes."""

    from_node: Node
    from_socket: BehaviourSocket
    to_node: Node
    to_socket: BehaviourSocket


def links_of(tree: NodeTree) -> list[LinkEnds]:
    return [
        LinkEnds(start, output, end, input_, link.is_muted)
        for link in tree.links
        if (start := link.from_node) and (output := link.from_socket)
        if (end := link.to_node) and (input_ := link.to_socket)
    ]


def _by_reroute(links: list[LinkEnds]) -> dict[str, list[LinkEnds]]:
    """Return the links that lead to each reroute, by its name."""
    found: dict[str, list[LinkEnds]] = {}
    for link in links:
        if link.to_node.bl_idname == REROUTE:
            found.setdefault(link.to_node.name, []).append(link)
    return found


def _origins(
    link: LinkEnds, feeding: dict[str, list[LinkEnds]]
) -> Iterator[tuple[Node, BehaviourSocket]]:
    chain, passed = [link], set()
    for node, start, *_ in chain:
        if node.bl_idname != REROUTE:
            if isinstance(start, BehaviourSocket):
                yield node, start
        elif node.name not in passed:
            passed.add(node.name)
            chain.extend(feeding.get(node.name, ()))


def connections(tree: NodeTree) -> Iterator[Connection]:
    """Yield what the unmuted links connect. `is_valid` is ignored: a flow may run in a circle."""
    links = [each for each in links_of(tree) if not each.is_muted]
    feeding = _by_reroute(links)
    for link in links:
        if isinstance(link.to_socket, BehaviourSocket) and link.to_node.bl_idname != REROUTE:
            for node, start in _origins(link, feeding):
                yield Connection(node, start, link.to_node, link.to_socket)


def reroute_sources(tree: NodeTree) -> dict[str, BehaviourSocket]:
    """Return an output that reaches each reroute, by the reroute's name."""
    feeding = _by_reroute(links_of(tree))
    return {
        name: start for name, links in feeding.items() for _, start in _origins(links[0], feeding)
    }
