"""Lays out one page of a graph that is only viewed. A further link is drawn only if it is short."""

from typing import NamedTuple

from ..graph import Graph, LabelledBox, Link
from .names import Names
from .placement import FLOW, BoxSocket, NodeBox, Wire, forwards, parents_of, place

REACH = 700
"""The longest further link that is drawn, in the units of Blender's node editor."""
SOCKETS_A_SIDE = 48
"""The most sockets that a box has on each side."""


class PageLayout(NamedTuple):
    """All that is drawn for one page: a box for each node, wires, and labelled boxes."""

    boxes: dict[int, NodeBox]
    wires: list[Wire]
    labelled_boxes: tuple[LabelledBox, ...] = ()


def lay_out(graph: Graph, names: Names, nodes: list[int]) -> PageLayout:
    """Return an automatic layout of some nodes, given in the order of `Outline.nodes`."""
    wires = drawable_wires(graph, nodes)

    def placed(wires: list[Wire]) -> PageLayout:
        layout = unplaced_layout(graph, names, nodes, wires)
        place(layout.boxes, layout.wires)
        return layout

    boxes, wires, _ = placed(wires)
    parents = parents_of(boxes, wires)

    def is_drawn(wire: Wire) -> bool:
        a, b = boxes[wire.source.node], boxes[wire.target.node]
        is_first = parents.get(b.node) == a.node if wire.is_flow else parents.get(a.node) == b.node
        return is_first or b.x - a.x + abs(b.y - a.y) <= REACH

    return placed(list(filter(is_drawn, wires)))


def unplaced_layout(graph: Graph, names: Names, nodes: list[int], wires: list[Wire]) -> PageLayout:
    """Return a layout whose boxes have their sockets, but no positions yet."""
    entering = {
        link: n.origin if n.is_fan_out else index
        for index, n in enumerate(graph.nodes)
        if n.flows
        for link in n.flows.values()
    }
    boxes = {node: _node_box(graph, names, node, wires, entering) for node in nodes}
    return PageLayout(boxes, [wire for wire in wires if _has_sockets(boxes, wire)])


def drawable_wires(graph: Graph, nodes: list[int]) -> list[Wire]:
    """Return the wires among some nodes. Blender cannot draw one that closes a loop."""
    shown, wires = set(nodes), []
    for index in nodes:
        node = graph.nodes[index]
        for name, source in node.inputs.items():
            if isinstance(source, Link) and source.node in shown:
                wires.append(Wire(source, Link(index, name), False))
        for name, target in graph.flow_targets(index):
            if target.node in shown:
                wires.append(Wire(Link(index, name), target, True))
    return forwards(nodes, wires)[0]


def _node_box(
    graph: Graph, names: Names, index: int, wires: list[Wire], entering: dict[Link, int]
) -> NodeBox:
    node, sockets = graph.nodes[index], graph.nodes[index].sockets
    fed = {(w.target.socket, w.is_flow) for w in wires if w.target.node == index}
    feeding = {(w.source.socket, w.is_flow) for w in wires if w.source.node == index}
    sources = {name: each.node for name, each in node.inputs.items() if isinstance(each, Link)}
    inputs = [
        BoxSocket(name, FLOW, entering.get(Link(index, name))) for name in sockets.flow_inputs
    ]
    inputs += [BoxSocket(name, type_, sources.get(name)) for name, type_ in sockets.inputs.items()]
    drawn = {(w.source.socket, w.target) for w in wires if w.source.node == index}
    targets = {
        name: link.node for name, link in graph.flow_targets(index) if (name, link) not in drawn
    }
    outputs = [BoxSocket(name, FLOW, targets.get(name)) for name in sockets.flow_outputs]
    outputs += [BoxSocket(name, type_) for name, type_ in sockets.outputs.items()]
    inputs = [p._replace(elsewhere=None) if (p.name, p.type == FLOW) in fed else p for p in inputs]
    left, right = _shown(inputs, fed), _shown(outputs, feeding)
    left_out = len(inputs) + len(outputs) - len(left) - len(right)
    has_row = node.has_flows or bool(node.config) or bool(names.subject(index))
    return NodeBox(index, left, right, int(has_row), left_out)


def _shown(sockets: list[BoxSocket], wired: set[tuple[str, bool]]) -> list[BoxSocket]:
    """Return the sockets that fit on one side of a box, preferring those with wires."""

    def is_wired(socket: BoxSocket) -> bool:
        return (socket.name, socket.type == FLOW) in wired

    kept = set(sorted(sockets, key=lambda socket: not is_wired(socket))[:SOCKETS_A_SIDE])
    return [p for p in sockets if p in kept]


def _has_sockets(boxes: dict[int, NodeBox], wire: Wire) -> bool:
    ends = (
        (boxes[wire.source.node].outputs, wire.source.socket),
        (boxes[wire.target.node].inputs, wire.target.socket),
    )
    return all(
        any(socket.name == name and (socket.type == FLOW) == wire.is_flow for socket in sockets)
        for sockets, name in ends
    )
