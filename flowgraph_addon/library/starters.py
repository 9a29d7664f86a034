"""The trees of the ready-made behaviours. What one acts on is an input of its tree."""

import math
from collections.abc import Sequence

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
from ..nodes.sockets import BehaviourSocket, add_interface_socket, own_sockets
from ..nodes.tree_data import new_tree
from . import placing


class TreeBuilder:
    """Adds the artist's nodes to a new tree in rows, each row a flow that runs level."""

    def __init__(self, name: str) -> None:
        self.tree = new_tree(name)
        self._inputs = self.tree.nodes.new(GROUP_INPUT_NODE)
        self._rows: list[list[BehaviourSocket]] = []

    def input(self, label: str, type_: str, default: Value = None) -> BehaviourSocket:
        """Give the tree an input, and return the socket that has its value."""
        add_interface_socket(self.tree, "INPUT", Socket("", label, type_, default))
        return own_sockets(self._inputs.outputs)[-1]

    def inputs(self, label: str, type_: str, count: int) -> list[BehaviourSocket]:
        """Give the tree some inputs, numbered from the second on."""
        return [self.input(f"{label} {n + 1}" if n else label, type_) for n in range(count)]

    def add(self, name: str, settings: dict[str, SettingValue], **inputs: Value) -> OperationNode:
        """Add a node. Each input is a constant, or a socket to link from."""
        node = self.tree.nodes.new(node_idname(f"artist/{name}"))
        assert isinstance(node, OperationNode)
        node.write_settings(settings)
        for socket in own_sockets(node.inputs):
            if isinstance(value := inputs.get(socket.key), BehaviourSocket):
                self.tree.links.new(value, socket)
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

    def arrange(self) -> None:
        """Place the nodes: each row below the last, and the inputs at the left."""
        placed: list[Node] = []
        for output, *inputs in self._rows:
            bottom = min((e.location.y - placing.height_of(e) for e in placed), default=None)
            assert output.node is not None
            if output.node not in placed:
                output.node.location.y = 0 if bottom is None else bottom - 2 * placing.GAP
                placed.append(output.node)
            is_branch = output != output.node.outputs[0]
            for socket in inputs:
                x, y = placing.place_of(output)
                placing.move_socket_to(socket, (x + placing.GAP, y))
                assert socket.node is not None
                if is_branch and bottom is not None:
                    socket.node.location.y = bottom - placing.GAP / 2 - 40 * (len(inputs) - 1)
                placed.append(socket.node)
                output, is_branch = own_sockets(socket.node.outputs)[0], False
        first = placed[0] if placed else None
        self._inputs.location = (0, -placing.height_of(first) - 25) if first else (-200, 0)
        for node in self.tree.nodes:
            node.select = False
        self.tree.nodes.active = None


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


def tint(build: TreeBuilder, colour: Vector, count: int, is_glow: bool, lights: int) -> None:
    """`count` is that of the targets. With none, the object itself changes."""
    shade = build.input("Colour", COLOUR, colour)
    targets: list[BehaviourSocket | None] = [*build.inputs("Target", OBJECT, count)] or [None]
    lamps = build.inputs("Light", OBJECT, lights)
    settings: dict[str, SettingValue] = {"property": "EMISSION" if is_glow else "BASE_COLOUR"}

    def dimmers(factor: float) -> list[OperationNode]:
        return [build.add("setLight", {"mode": "FACTOR"}, object=e, factor=factor) for e in lamps]

    hover = build.add("onHover", {})
    on = [build.add("setColour", settings, object=each, colour=shade) for each in targets]
    build.row(hover, "enter", on + dimmers(1.0))
    off = [build.add("resetColour", settings, object=each) for each in targets]
    build.row(hover, "leave", off + dimmers(0.0))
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
