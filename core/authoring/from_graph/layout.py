"""Gives the nodes of a converted tree their positions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...graph import Link
from ...values import WIDTHS
from ...view.placement import COLUMN, ROW, SUBJECT, WIDTH, BoxSocket, NodeBox, Wire, place
from ..model import FLOW, GROUP_OUTPUT, TreeNode
from .wiring import WiredNode, Wiring

Places = Mapping[str, tuple[float, float]]
"""Where the user has put some nodes, by name, with y downwards."""
PAGE_GAP = 120
GROUP_WIDTH = 360
"""The most room that a group node may take, since only a long title tells it from the others."""
SOCKET_STEP = 22
"""How far apart Blender draws sockets."""


def placed_nodes(wiring: Wiring, pages: Sequence[Places]) -> list[TreeNode]:
    """Return the nodes with positions: each page as it was, one below another, then the rest."""
    fed = {(link.to_node, link.to_socket) for link in wiring.links}
    order = [name for run in wiring.runs() for name in run]
    boxes = {name: _box(index, wiring.nodes[name], fed) for index, name in enumerate(order)}
    left, floor = dict(boxes), None
    for page in pages:
        if own := [name for name in page if name in left]:
            shift = 0 if floor is None else floor - min(page[name][1] for name in own)
            for name in own:
                box = left.pop(name)
                box.x, box.y = page[name][0], page[name][1] + shift
            floor = max(boxes[name].y + boxes[name].height for name in own) + PAGE_GAP
    exits = [left.pop(name) for name in list(left) if wiring.nodes[name].node.kind == GROUP_OUTPUT]
    wires = [
        Wire(
            Link(left[link.from_node].node, link.from_socket),
            Link(left[link.to_node].node, link.to_socket),
            wiring.is_flow(link),
        )
        for link in wiring.links
        if link.from_node in left and link.to_node in left
    ]
    nodes = [wiring.nodes[name] for name in order]
    place({box.node: box for box in left.values()}, wires, lambda wire: _rise(nodes, wire))
    stretch = (GROUP_WIDTH + COLUMN - WIDTH) / COLUMN if any(e.node.group for e in nodes) else 1
    for box in left.values():
        box.y += floor or 0
        box.x *= stretch
    for box in exits:
        box.x = max(each.x for each in boxes.values()) + COLUMN * stretch
    return [
        replace(each.node, position=(float(boxes[name].x), -float(boxes[name].y)))
        for name, each in wiring.nodes.items()
    ]


def _rise(nodes: Sequence[WiredNode], wire: Wire) -> float:
    """Return how much further below its node's top a flow's input is drawn than its output."""
    source, target = nodes[wire.source.node], nodes[wire.target.node]
    output = [each.key for each in source.sockets.outputs].index(wire.source.socket)
    input_ = [each.key for each in target.sockets.inputs].index(wire.target.socket)
    return SOCKET_STEP * (input_ - output)


def _box(index: int, wired: WiredNode, fed: set[tuple[str, str]]) -> NodeBox:
    """Return a node's box. An input that is not linked has a row for each of its numbers.

    An input flow shares its row with an output.
    """
    inputs, outputs = ([BoxSocket(each.key, each.type) for each in side] for side in wired.sockets)
    widths = (WIDTHS.get(s.type, 1) for s in inputs if (wired.node.name, s.name) not in fed)
    fields = sum(min(width, 4) for width in widths if width > 1)
    beside = min(sum(each.type == FLOW for each in inputs), len(outputs))
    rows = wired.rows + wired.notes + (fields - beside) * ROW / SUBJECT
    return NodeBox(index, inputs, outputs, rows)
