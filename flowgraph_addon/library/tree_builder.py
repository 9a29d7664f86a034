"""Builds a tidy tree from rows of the artist's nodes."""

from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Node

from ...core.authoring.model import FLOW, SettingValue, Socket
from ...core.values import Value
from ..nodes.links import GROUP_INPUT_NODE
from ..nodes.node_data import OperationNode, node_idname
from ..nodes.sockets import BehaviourSocket, add_interface_socket, interface_sockets, own_sockets
from ..nodes.tree_data import new_tree
from ..nodes.typed_api import given
from . import placing

INPUT_WIDTH = 110
Settings = dict[str, SettingValue]


class TreeInput(NamedTuple):
    """An input of the tree that is being built."""

    position: int


class TreeBuilder:
    """Each row is a flow that runs level. What gives a node its values stands just before it."""

    def __init__(self, name: str) -> None:
        self.tree = new_tree(name)
        self._rows: list[list[BehaviourSocket]] = []
        self._inputs: dict[Node, list[tuple[TreeInput, BehaviourSocket]]] = {}
        self._feeders: dict[Node, list[tuple[BehaviourSocket, BehaviourSocket]]] = {}
        """By node: the output of each node that only serves it, with the first input fed."""

    def input(self, label: str, type_: str, default: Value = None) -> TreeInput:
        add_interface_socket(self.tree, "INPUT", Socket("", label, type_, default))
        return TreeInput(len(interface_sockets(self.tree, "INPUT")) - 1)

    def inputs(self, label: str, type_: str, count: int) -> list[TreeInput]:
        return [self.input(numbered(label, position), type_) for position in range(count)]

    def add(self, name: str, settings: Settings, /, **inputs: Value) -> OperationNode:
        """Add a node. Each input is a constant, an input of the tree, or another node's output."""
        node = self.tree.nodes.new(node_idname(f"artist/{name}"))
        assert isinstance(node, OperationNode)
        node.write_settings(settings)
        sockets = {each.key: each for each in own_sockets(node.inputs)}
        for socket, value in ((sockets[key], each) for key, each in inputs.items()):
            if isinstance(value, TreeInput):
                self._inputs.setdefault(node, []).append((value, socket))
            elif isinstance(value, BehaviourSocket):
                self.tree.links.new(value, socket)
                if all(each.value_type != FLOW for each in own_sockets(given(value.node).outputs)):
                    self._feeders.setdefault(node, []).append((value, socket))
            else:
                socket.value = value
        return node

    def row(self, start: Node, flow: str, nodes: Sequence[Node]) -> None:
        """Run some nodes one after another, from an output flow."""
        last = output(start, flow)
        self._rows.append([last])
        for node in nodes:
            self.tree.links.new(last, node.inputs[0])
            self._rows[-1].append(own_sockets(node.inputs)[0])
            last = own_sockets(node.outputs)[0]

    def finish(self) -> None:
        """Link the tree's inputs, and place the nodes."""
        # Each node has a Group Input of its own, so that no link passes behind another node.
        for node, pairs in self._inputs.items():
            source = self.tree.nodes.new(GROUP_INPUT_NODE)
            source.width, outputs = INPUT_WIDTH, own_sockets(source.outputs)
            for (position,), socket in pairs:
                self.tree.links.new(outputs[position], socket)
            for each in source.outputs:
                each.hide = not each.is_linked
            self._feeders.setdefault(node, []).append((outputs[pairs[0][0].position], pairs[0][1]))
        self._place_rows()
        for node in self._feeders if not self._rows else ():
            self._place_feeders(node)
        self._centre()

    def _centre(self) -> None:
        """Put the nodes around the origin, where an editor first looks, and select none."""
        nodes = list(self.tree.nodes)
        xs = [e.location.x + across for e in nodes for across in (0, e.width)]
        ys = [e.location.y - down for e in nodes for down in (0, placing.height_of(e))]
        for node in nodes:
            node.location.x -= (min(xs) + max(xs)) // 2
            node.location.y -= (min(ys) + max(ys)) // 2
            node.select = False
        self.tree.nodes.active = None

    def _room_before(self, node: Node) -> float:
        """Return the width of what feeds a node."""
        feeders = (given(each.node) for each, _ in self._feeders.get(node, ()))
        return max((e.width + placing.GAP / 2 + self._room_before(e) for e in feeders), default=0)

    def _place_feeders(self, node: Node) -> list[Node]:
        """Stack what feeds a node before it and below its flow. Return those nodes."""
        placed: list[Node] = []
        flows = [each for each in own_sockets(node.inputs) if each.value_type == FLOW]
        top = placing.place_of(flows[0])[1] - placing.ROW / 2 if flows else node.location.y
        pairs = sorted(self._feeders.get(node, ()), key=lambda each: placing.depth_of(each[1]))
        for source, socket in pairs:
            feeder, (x, y) = given(source.node), placing.place_of(socket)
            placing.move_socket_to(source, (x - placing.GAP / 2, y))
            feeder.location.y = min(feeder.location.y, top)
            placed += [feeder, *self._place_feeders(feeder)]
            top = _bottom(placed) - placing.ROW / 2
        return placed

    def _place_rows(self) -> None:
        placed: list[Node] = []
        for last, *inputs in self._rows:
            start, nodes = given(last.node), list[Node]()
            is_continued = start in placed and last == start.outputs[0]
            if start not in placed:
                nodes += [start, *self._place_feeders(start)]
            for socket in inputs:
                node, (x, y) = given(socket.node), placing.place_of(last)
                # A branch drops at once, or its link would pass behind what feeds the row above.
                room = self._room_before(node) if nodes or is_continued else 0
                placing.move_socket_to(socket, (x + placing.GAP + room, y))
                nodes += [node, *self._place_feeders(node)]
                last = own_sockets(node.outputs)[0]
            if placed and not is_continued:
                drop = max(each.location.y for each in nodes) - _bottom(placed) + placing.GAP / 2
                for node in nodes:
                    node.location.y -= drop
            placed += nodes


def output(node: Node, key: str) -> BehaviourSocket:
    """Return the output of a node that has a key."""
    return next(each for each in own_sockets(node.outputs) if each.key == key)


def numbered(label: str, position: int) -> str:
    """Return the label of one of several inputs, which are numbered from the second on."""
    return f"{label} {position + 1}" if position else label


def _bottom(nodes: Sequence[Node]) -> float:
    return min(each.location.y - placing.height_of(each) for each in nodes)
