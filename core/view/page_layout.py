"""Lays out one page, left to right.

Flows run along the top. The values that a flow node is first to read hang below the link that
leads to it. Columns fill from the top in the order of running, so links cross only where a node
has several readers or several ways in. Such a further link is drawn only if it is short.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..graph import Graph, LabelledBox, Link
from ..runtime.operation import operation_of
from .names import Names

FLOW = "flow"
"""The type of a flow socket."""
WIDTH, COLUMN, GAP = 200, 250, 24
HEADER, ROW, SUBJECT = 34, 23, 28
REACH = 700
"""The longest further link that is drawn, in the units of Blender's node editor."""
SOCKETS_A_SIDE = 48
"""The most sockets that a box has on each side."""
Place = tuple[float, float]
End = tuple[int, str, bool]
"""The socket at which a graph keeps a link: an output flow, or else an input value."""


class BoxSocket(NamedTuple):
    """A socket as a `NodeBox` shows it."""

    name: str
    type: str
    elsewhere: int | None = None
    """The node at the other end of a link that the page does not draw."""


class Wire(NamedTuple):
    """A link as it is drawn: from an output socket to an input socket."""

    source: Link
    target: Link
    is_flow: bool

    @property
    def end(self) -> End:
        """The socket at which the graph keeps this link."""
        return (*(self.source if self.is_flow else self.target), self.is_flow)

    @property
    def other(self) -> Link:
        """The socket that the graph's link points to."""
        return self.target if self.is_flow else self.source


@dataclass
class NodeBox:
    """A node as it is drawn: its sockets, size and position."""

    node: int
    inputs: list[BoxSocket]
    outputs: list[BoxSocket]
    rows: int
    """The number of rows between the outputs and the inputs, which show what the node acts on."""
    left_out: int
    """The number of sockets that the box has no room for."""
    x: float = 0
    y: float = 0
    """The position of the top edge, measured downwards."""

    @property
    def height(self) -> float:
        rows = len(self.inputs) + len(self.outputs)
        return HEADER + ROW * rows + SUBJECT * (self.rows + bool(self.left_out))


class PageLayout(NamedTuple):
    """All that is drawn for one page: a box for each node, wires, and labelled boxes."""

    boxes: dict[int, NodeBox]
    wires: list[Wire]
    labelled_boxes: tuple[LabelledBox, ...] = ()


def lay_out(graph: Graph, names: Names, nodes: list[int]) -> PageLayout:
    """Return an automatic layout of some nodes, given in the order of `Outline.nodes`."""
    wires, order = forwards(graph, nodes)

    def placed(wires: list[Wire]) -> PageLayout:
        layout = unplaced_layout(graph, names, nodes, wires)
        _place(graph, layout.boxes, layout.wires, order)
        return layout

    boxes, wires, _ = placed(wires)
    parents = _parents(graph, boxes, wires)

    def is_drawn(wire: Wire) -> bool:
        a, b = boxes[wire.source.node], boxes[wire.target.node]
        is_first = parents.get(b.node) == a.node if wire.is_flow else parents.get(a.node) == b.node
        return is_first or b.x - a.x + abs(b.y - a.y) <= REACH

    return placed(list(filter(is_drawn, wires)))


def forwards(graph: Graph, nodes: list[int]) -> tuple[list[Wire], list[int]]:
    """Return the wires among some nodes, and the nodes in an order that those wires follow.

    Wires that close a loop are left out, since Blender cannot draw them.
    """
    wires = _wires(graph, nodes)
    order = {node: rank for rank, node in enumerate(_sources_first(nodes, wires))}
    return [each for each in wires if order[each.source.node] < order[each.target.node]], [*order]


def arrange(
    graph: Graph, names: Names, places: Mapping[int, Place], folded: Container[End]
) -> PageLayout:
    """Return a page as the user has left it, with every link that is not folded away."""
    wires = [wire for wire in _wires(graph, list(places)) if wire.end not in folded]
    layout = unplaced_layout(graph, names, list(places), wires)
    for node, box in layout.boxes.items():
        box.x, box.y = places[node]
    return layout


def undrawn(graph: Graph, layout: PageLayout) -> set[End]:
    """Return the links among a layout's nodes that it does not draw."""
    return {wire.end for wire in set(_wires(graph, list(layout.boxes))).difference(layout.wires)}


def unplaced_layout(graph: Graph, names: Names, nodes: list[int], wires: list[Wire]) -> PageLayout:
    """Return a layout whose boxes have their sockets, but no positions yet."""
    entering = {
        link: n.origin if n.is_fan_out else place
        for place, n in enumerate(graph.nodes)
        if n.flows
        for link in n.flows.values()
    }
    boxes = {node: _node_box(graph, names, node, wires, entering) for node in nodes}
    return PageLayout(boxes, [wire for wire in wires if _has_sockets(boxes, wire)])


def _wires(graph: Graph, nodes: list[int]) -> list[Wire]:
    shown, wires = set(nodes), []
    for index in nodes:
        node = graph.nodes[index]
        for name, source in node.inputs.items():
            if isinstance(source, Link) and source.node in shown:
                wires.append(Wire(source, Link(index, name), False))
        for name, target in graph.flow_targets(index):
            if target.node in shown:
                wires.append(Wire(Link(index, name), target, True))
    return wires


def _sources_first(nodes: list[int], wires: list[Wire]) -> list[int]:
    """Return the nodes in an order in which wires go forwards.

    Where wires form a loop, one from a flow node's output value is the one to go backwards.
    """
    position = {node: rank for rank, node in enumerate(nodes)}
    flowing = {end.node for wire in wires if wire.is_flow for end in (wire.source, wire.target)}
    needs = defaultdict(list)
    for source, target, is_flow in wires:
        is_later = source.node in flowing and position[source.node] > position[target.node]
        if is_flow or not is_later:
            needs[target.node].append(source.node)
    entered: set[int] = set()
    order: list[int] = []

    def visit(node: int) -> None:
        if node not in entered:
            entered.add(node)
            for source in needs[node]:
                visit(source)
            order.append(node)

    for node in nodes:
        visit(node)
    return order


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
    if operation_of(node).has_open_flows:  # One to spare, for the next link.
        outputs.append(BoxSocket(_next_name(sockets.flow_outputs), FLOW))
    outputs += [BoxSocket(name, type_) for name, type_ in sockets.outputs.items()]
    inputs = [p._replace(elsewhere=None) if (p.name, p.type == FLOW) in fed else p for p in inputs]
    left, right = _shown(inputs, fed), _shown(outputs, feeding)
    left_out = len(inputs) + len(outputs) - len(left) - len(right)
    has_row = node.has_flows or bool(node.config) or bool(names.subject(index))
    return NodeBox(
        index,
        left,
        right,
        3 if "pointer" in operation_of(node).settings else int(has_row),
        left_out,
    )


def _next_name(names: tuple[str, ...]) -> str:
    """Return a socket name that sorts after the given ones."""
    last = names[-1] if names else "000"
    following = str(int(last) + 1).zfill(len(last)) if last.isascii() and last.isdecimal() else ""
    return following if following > last else f"{last}+"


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


def _parents(graph: Graph, boxes: dict[int, NodeBox], wires: list[Wire]) -> dict[int, int]:
    """Return the node that each hangs from: a flow node's way in, or a value's first reader."""
    position, parents = {node: rank for rank, node in enumerate(boxes)}, {}
    for (source, _), (target, _), is_flow in wires:
        first, then = (source, target) if is_flow else (target, source)
        if position[first] < position[then] and (is_flow or not graph.nodes[source].has_flows):
            parents[then] = first
    return parents


def _place(graph: Graph, boxes: dict[int, NodeBox], wires: list[Wire], order: list[int]) -> None:
    """Set the position of each box."""
    sources, readers, parents = defaultdict(list), defaultdict(list), _parents(graph, boxes, wires)
    for (source, _), (target, _), _ in wires:
        sources[target].append(source)
        readers[source].append(target)
    column: dict[int, int] = {}
    for node in order:
        head = node
        while not graph.nodes[head].has_flows and head in parents:
            head = parents[head]
        after = [*sources[node], *([parents[head]] if head in parents else ())]
        column[node] = 1 + max([column.get(each, -1) for each in after], default=-1)
    for node in reversed(order):
        if readers[node] and not graph.nodes[node].has_flows:
            column[node] = min(column[reader] for reader in readers[node]) - 1
    floor = [0.0] * (1 + max(column.values(), default=0))
    continued: set[int] = set()
    for node, box in boxes.items():
        here, parent = column[node], parents.get(node)
        if parent is None:
            lane, top = range(here, here + 1), max(floor)
        elif graph.nodes[node].has_flows:
            lane = range(column[parent] + 1, here + 1)
            top = max(floor[lane.start :] if parent in continued else [boxes[parent].y])
            continued.add(parent)
        else:
            lane, top = range(here, column[parent]), boxes[parent].y
        box.x, box.y = here * COLUMN, max(top, *(floor[each] for each in lane))
        # The lane stays clear for the link, down to the first socket.
        is_flow = graph.nodes[node].has_flows
        depth = (
            HEADER + ROW * (len(box.outputs) + 1) + SUBJECT * box.rows if is_flow else HEADER + ROW
        )
        for each in lane:
            floor[each] = box.y + (box.height + GAP if each == here else depth)
