"""The trees of the ready-made behaviours. What one acts on is an input of its tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Node

from ...core.authoring.model import (
    ACTION,
    ANGLE,
    COLOUR,
    MATERIAL,
    OBJECT,
    SettingValue,
    Socket,
)
from ...core.values import FLOAT, Value, Vector
from ..nodes.links import GROUP_INPUT_NODE
from ..nodes.node_data import OperationNode, node_idname
from ..nodes.sockets import BehaviourSocket, add_interface_socket, interface_sockets, own_sockets
from ..nodes.tree_data import new_tree
from ..nodes.typed_api import given
from . import placing

INPUT_WIDTH = 100


class TreeInput(NamedTuple):
    """An input of the tree that is being built."""

    position: int


class TreeBuilder:
    """Adds the artist's nodes to a new tree in rows, each row a flow that runs level."""

    def __init__(self, name: str) -> None:
        self.tree = new_tree(name)
        self._rows: list[list[BehaviourSocket]] = []
        self._fed: dict[Node, list[tuple[TreeInput, BehaviourSocket]]] = {}

    def input(self, label: str, type_: str, default: Value = None) -> TreeInput:
        add_interface_socket(self.tree, "INPUT", Socket("", label, type_, default))
        return TreeInput(len(interface_sockets(self.tree, "INPUT")) - 1)

    def inputs(self, label: str, type_: str, count: int) -> list[TreeInput]:
        return [self.input(numbered(label, position), type_) for position in range(count)]

    def add(self, name: str, settings: dict[str, SettingValue], **inputs: Value) -> OperationNode:
        """Add a node. Each input is a constant, or an input of the tree."""
        node = self.tree.nodes.new(node_idname(f"artist/{name}"))
        assert isinstance(node, OperationNode)
        node.write_settings(settings)
        for socket in own_sockets(node.inputs):
            if isinstance(value := inputs.get(socket.key), TreeInput):
                self._fed.setdefault(node, []).append((value, socket))
            elif value is not None:
                socket.value = value
        return node

    def row(self, start: Node, flow: str, nodes: Sequence[Node]) -> None:
        """Run some nodes one after another, from an output flow."""
        output = next(each for each in own_sockets(start.outputs) if each.key == flow)
        self._rows.append([output])
        for node in nodes:
            self.tree.links.new(output, node.inputs[0])
            self._rows[-1].append(own_sockets(node.inputs)[0])
            output = own_sockets(node.outputs)[0]

    def finish(self) -> None:
        """Place the nodes, and link the tree's inputs."""
        self._place_rows()
        # Each node has a Group Input of its own, so that no link passes behind another node.
        for pairs in self._fed.values():
            source = self.tree.nodes.new(GROUP_INPUT_NODE)
            outputs = own_sockets(source.outputs)
            for (position,), socket in pairs:
                self.tree.links.new(outputs[position], socket)
            for output in source.outputs:
                output.hide = not output.is_linked
            source.width, ((position,), socket) = INPUT_WIDTH, pairs[0]
            x, y = placing.place_of(socket)
            placing.move_socket_to(outputs[position], (x - placing.GAP / 2, y - placing.ROW / 2))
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

    def _place_rows(self) -> None:
        placed: list[Node] = []
        for output, *inputs in self._rows:
            start, nodes = given(output.node), [given(each.node) for each in inputs]
            is_continued = start in placed and output == start.outputs[0]
            for socket, node in zip(inputs, nodes, strict=True):
                x, y = placing.place_of(output)
                gap = placing.GAP + (INPUT_WIDTH + placing.GAP / 2 if node in self._fed else 0)
                placing.move_socket_to(socket, (x + gap, y))
                output = own_sockets(node.outputs)[0]
            if start not in placed:
                nodes.append(start)
            if placed and not is_continued:
                bottom = min(each.location.y - placing.height_of(each) for each in placed)
                drop = max(each.location.y for each in nodes) - bottom + placing.GAP / 2
                for node in nodes:
                    node.location.y -= drop
            placed += nodes


def numbered(label: str, position: int) -> str:
    """Return the label of one of several inputs, which are numbered from the second on."""
    return f"{label} {position + 1}" if position else label


def play(build: TreeBuilder, count: int, is_swing: bool) -> None:
    targets, actions = build.inputs("Target", OBJECT, count), build.inputs("Action", ACTION, count)

    def players(**settings: SettingValue) -> list[OperationNode]:
        pairs = zip(targets, actions, strict=True)
        return [build.add("playAction", settings, object=o, action=a) for o, a in pairs]

    click = build.add("onClick", {})
    if not is_swing:
        build.row(click, "out", players())
        return
    build.row(click, "out", [toggle := build.add("toggle", {})])
    build.row(toggle, "on", players(resume=True))
    build.row(toggle, "off", players(resume=True, direction="BACKWARDS"))


def toggle(build: TreeBuilder, count: int) -> None:
    targets = build.inputs("Target", OBJECT, count)
    click = build.add("onClick", {})
    build.row(click, "out", [build.add("showOrHide", {}, object=each) for each in targets])


def tint(build: TreeBuilder, colour: Vector, is_glow: bool, lights: int) -> None:
    shade = build.input("Colour", COLOUR, colour)
    lamps = build.inputs("Light", OBJECT, lights)
    settings: dict[str, SettingValue] = {"property": "EMISSION" if is_glow else "BASE_COLOUR"}

    def dimmers(factor: float) -> list[OperationNode]:
        return [build.add("setLight", {"mode": "FACTOR"}, object=e, factor=factor) for e in lamps]

    hover = build.add("onHover", {})
    build.row(hover, "enter", [build.add("setColour", settings, colour=shade), *dimmers(1.0)])
    build.row(hover, "leave", [build.add("resetColour", settings), *dimmers(0.0)])
    if lamps:
        build.row(build.add("onStart", {}), "out", dimmers(0.0))


def spin(build: TreeBuilder) -> None:
    build.add("spin", {}, speed=build.input("Speed", ANGLE, math.radians(45)))


def move_to(build: TreeBuilder) -> None:
    target, duration = build.input("Target", OBJECT), build.input("Duration", FLOAT, 0.8)
    click = build.add("onClick", {})
    move = build.add("moveTo", {"to": "OBJECT"}, target=target, duration=duration)
    build.row(click, "out", [move])


def switch_material(build: TreeBuilder, count: int) -> None:
    targets, material = build.inputs("Target", OBJECT, count), build.input("Material", MATERIAL)
    click = build.add("onClick", {})
    switches = [build.add("switchMaterial", {}, object=e, material=material) for e in targets]
    build.row(click, "out", switches)
