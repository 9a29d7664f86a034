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
"""In the units of Blender's node editor."""
PORTS = 48
"""The most sockets that a card has on each side."""
Place = tuple[float, float]
End = tuple[int, str, bool]
"""The socket at which a graph keeps a link: an output flow, or else an input value."""


class BoxSocket(NamedTuple):
    name: str
    type: str
    elsewhere: int | None = None
    """The node at the other end of a link that the page does not draw."""


class Wire(NamedTuple):
    source: Link
    target: Link
    is_flow: bool

    @property
    def end(self) -> End:
        return (*(self.source if self.is_flow else self.target), self.is_flow)

    @property
    def other(self) -> Link:
        return self.target if self.is_flow else self.source


@dataclass
class NodeBox:
    node: int
    inputs: list[BoxSocket]
    outputs: list[BoxSocket]
    rows: int
    """Between its outputs and its inputs, for what it acts on."""
    left_out: int
    """The count of its sockets that it has no room for."""
    x: float = 0
    y: float = 0
    """Of the top edge, downwards."""

    @property
    def height(self) -> float:
        rows = len(self.inputs) + len(self.outputs)
        return HEADER + ROW * rows + SUBJECT * (self.rows + bool(self.left_out))


class PageLayout(NamedTuple):
    cards: dict[int, NodeBox]
    wires: list[Wire]
    frames: tuple[LabelledBox, ...] = ()


def lay_out(graph: Graph, names: Names, nodes: list[int]) -> PageLayout:
    """`nodes` are in the order that `Outline.nodes` gives."""
    wires, order = forwards(graph, nodes)

    def placed(wires: list[Wire]) -> PageLayout:
        sheet = unplaced_layout(graph, names, nodes, wires)
        _place(graph, sheet.cards, sheet.wires, order)
        return sheet

    cards, wires, _ = placed(wires)
    parents = _parents(graph, cards, wires)

    def is_drawn(wire: Wire) -> bool:
        a, b = cards[wire.source.node], cards[wire.target.node]
        is_first = parents.get(b.node) == a.node if wire.is_flow else parents.get(a.node) == b.node
        return is_first or b.x - a.x + abs(b.y - a.y) <= REACH

    return placed(list(filter(is_drawn, wires)))


def forwards(graph: Graph, nodes: list[int]) -> tuple[list[Wire], list[int]]:
    """The links but for those that close a loop, which Blender cannot draw, and their order."""
    wires = _wires(graph, nodes)
    order = {node: rank for rank, node in enumerate(_sources_first(nodes, wires))}
    return [each for each in wires if order[each.source.node] < order[each.target.node]], [*order]


def arrange(
    graph: Graph, names: Names, places: Mapping[int, Place], folded: Container[End]
) -> PageLayout:
    """A page as the user has left it, with every link that is not folded away."""
    wires = [wire for wire in _wires(graph, list(places)) if wire.end not in folded]
    sheet = unplaced_layout(graph, names, list(places), wires)
    for node, card in sheet.cards.items():
        card.x, card.y = places[node]
    return sheet


def undrawn(graph: Graph, sheet: PageLayout) -> set[End]:
    return {wire.end for wire in set(_wires(graph, list(sheet.cards))).difference(sheet.wires)}


def unplaced_layout(graph: Graph, names: Names, nodes: list[int], wires: list[Wire]) -> PageLayout:
    entering = {
        link: n.origin if n.is_fan_out else place
        for place, n in enumerate(graph.nodes)
        if n.flows
        for link in n.flows.values()
    }
    cards = {node: _card(graph, names, node, wires, entering) for node in nodes}
    return PageLayout(cards, [wire for wire in wires if _has_ports(cards, wire)])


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
    """Where links form a loop, one from a flow node's output value is the one to go backwards."""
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


def _card(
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
    """One that sorts after them."""
    last = names[-1] if names else "000"
    following = str(int(last) + 1).zfill(len(last)) if last.isascii() and last.isdecimal() else ""
    return following if following > last else f"{last}+"


def _shown(ports: list[BoxSocket], wired: set[tuple[str, bool]]) -> list[BoxSocket]:
    def is_wired(port: BoxSocket) -> bool:
        return (port.name, port.type == FLOW) in wired

    kept = set(sorted(ports, key=lambda port: not is_wired(port))[:PORTS])
    return [p for p in ports if p in kept]


def _has_ports(cards: dict[int, NodeBox], wire: Wire) -> bool:
    ends = (
        (cards[wire.source.node].outputs, wire.source.socket),
        (cards[wire.target.node].inputs, wire.target.socket),
    )
    return all(
        any(port.name == name and (port.type == FLOW) == wire.is_flow for port in ports)
        for ports, name in ends
    )


def _parents(graph: Graph, cards: dict[int, NodeBox], wires: list[Wire]) -> dict[int, int]:
    """The node that each hangs from: a flow node's way in, and a value's first reader."""
    position, parents = {node: rank for rank, node in enumerate(cards)}, {}
    for (source, _), (target, _), is_flow in wires:
        first, then = (source, target) if is_flow else (target, source)
        if position[first] < position[then] and (is_flow or not graph.nodes[source].has_flows):
            parents[then] = first
    return parents


def _place(graph: Graph, cards: dict[int, NodeBox], wires: list[Wire], order: list[int]) -> None:
    sources, readers, parents = defaultdict(list), defaultdict(list), _parents(graph, cards, wires)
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
    for node, card in cards.items():
        here, parent = column[node], parents.get(node)
        if parent is None:
            lane, top = range(here, here + 1), max(floor)
        elif graph.nodes[node].has_flows:
            lane = range(column[parent] + 1, here + 1)
            top = max(floor[lane.start :] if parent in continued else [cards[parent].y])
            continued.add(parent)
        else:
            lane, top = range(here, column[parent]), cards[parent].y
        card.x, card.y = here * COLUMN, max(top, *(floor[each] for each in lane))
        # The lane stays clear for the link, down to the first socket.
        is_flow = graph.nodes[node].has_flows
        depth = (
            HEADER + ROW * (len(card.outputs) + 1) + SUBJECT * card.rows
            if is_flow
            else HEADER + ROW
        )
        for each in lane:
            floor[each] = card.y + (card.height + GAP if each == here else depth)
