"""Places the boxes of nodes, left to right.

Flows run along the top. The values that a flow node is first to read hang below the link that
leads to it. Columns fill from the top in the order of running, so links cross only where a node
has several readers or several ways in.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..graph import Link

FLOW = "flow"
"""The type of a flow socket."""
WIDTH, COLUMN, GAP = 200, 250, 24
HEADER, ROW, SUBJECT = 34, 23, 28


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


@dataclass
class NodeBox:
    """A node as it is drawn: its sockets, size and position."""

    node: int
    inputs: list[BoxSocket]
    outputs: list[BoxSocket]
    rows: float
    """The number of rows between the outputs and the inputs, which show what the node acts on."""
    left_out: int = 0
    """The number of sockets that the box has no room for."""
    x: float = 0
    y: float = 0
    """The position of the top edge, measured downwards."""

    @cached_property
    def has_flows(self) -> bool:
        return any(socket.type == FLOW for socket in (*self.inputs, *self.outputs))

    @property
    def height(self) -> float:
        rows = len(self.inputs) + len(self.outputs)
        return HEADER + ROW * rows + SUBJECT * (self.rows + bool(self.left_out))


def forwards(nodes: list[int], wires: list[Wire]) -> tuple[list[Wire], list[int]]:
    """Return the wires that close no loop, and the nodes in an order that those wires follow."""
    order = {node: rank for rank, node in enumerate(_sources_first(nodes, wires))}
    return [each for each in wires if order[each.source.node] < order[each.target.node]], [*order]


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


def parents_of(boxes: dict[int, NodeBox], wires: list[Wire]) -> dict[int, int]:
    """Return the node that each hangs from: a flow node's way in, or a value's first reader."""
    position, parents = {node: rank for rank, node in enumerate(boxes)}, {}
    for (source, _), (target, _), is_flow in wires:
        first, then = (source, target) if is_flow else (target, source)
        if position[first] < position[then] and (is_flow or not boxes[source].has_flows):
            parents[then] = first
    return parents


def place(
    boxes: dict[int, NodeBox], wires: list[Wire], rise: Callable[[Wire], float] = lambda _: 0
) -> None:
    """Set the position of each box. Each flow node comes before the values that it reads.

    `rise` says how much higher than its source a flow's target has to be, for the link to be level.
    """
    wires, order = forwards(list(boxes), wires)
    sources, readers, parents = defaultdict(list), defaultdict(list), parents_of(boxes, wires)
    for (source, _), (target, _), _ in wires:
        sources[target].append(source)
        readers[source].append(target)
    column: dict[int, int] = {}
    for node in order:
        head = node
        while not boxes[head].has_flows and head in parents:
            head = parents[head]
        after = [*sources[node], *([parents[head]] if head in parents else ())]
        column[node] = 1 + max([column.get(each, -1) for each in after], default=-1)
    for node in reversed(order):
        if readers[node] and not boxes[node].has_flows:
            column[node] = min(column[reader] for reader in readers[node]) - 1
    floor = [0.0] * (1 + max(column.values(), default=0))
    rises, headroom = _rises(boxes, wires, parents, rise)
    for node, box in boxes.items():
        here, parent = column[node], parents.get(node)
        if parent is None:
            lane, top = range(here, here + 1), max(floor) + headroom[node]
        elif boxes[node].has_flows:
            lane = range(column[parent] + 1, here + 1)
            below = max(floor[lane.start :]) + headroom[node]
            top = boxes[parent].y - rises[node] if node in rises else below
        else:
            lane, top = range(here, column[parent]), boxes[parent].y
        box.x, box.y = here * COLUMN, max(top, *(floor[each] for each in lane))
        # The lane stays clear for the link, down to the first socket.
        is_flow = boxes[node].has_flows
        depth = (
            HEADER + ROW * (len(box.outputs) + 1) + SUBJECT * box.rows if is_flow else HEADER + ROW
        )
        for each in lane:
            floor[each] = box.y + (box.height + GAP if each == here else depth)


def _rises(
    boxes: dict[int, NodeBox],
    wires: list[Wire],
    parents: dict[int, int],
    rise: Callable[[Wire], float],
) -> tuple[dict[int, float], dict[int, float]]:
    """Return the rise of each node that continues its parent's row, and the room above each node
    that the rest of its row needs.
    """
    first: dict[int, int] = {}
    for node in (each for each in boxes if each in parents and boxes[each].has_flows):
        first.setdefault(parents[node], node)
    own = (w for w in reversed(wires) if w.is_flow and first.get(w.source.node) == w.target.node)
    rises, headroom = {wire.target.node: rise(wire) for wire in own}, dict.fromkeys(boxes, 0.0)
    for node in (each for each in reversed(boxes) if each in rises):
        headroom[parents[node]] = max(headroom[node] + rises[node], 0)
    return rises, headroom
