"""A socket class and an interface socket class for each type, and keeping a node's sockets."""

from collections.abc import Sequence
from typing import Literal, cast

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Node, NodeInputs, NodeOutputs, NodeSocket, NodeTree, UILayout

from ...core.authoring.conversions import type_label
from ...core.authoring.model import FLOW, Socket
from ...core.diagnostics import printable
from ...core.values import Vector
from . import level_flow, overlay
from .field_drawing import draw_in_node, draw_in_panel
from .fields import ValueFields
from .socket_types import STYLES, socket_idname, style_of

UNLIMITED = 4095
"""Blender's `link_limit` for any number of links."""


class HasOptions:
    """A mix-in for a node that draws its input flows beside its outputs, and its settings below.

    Blender puts a node's buttons between its outputs and its inputs, which would pull the flow that
    arrives far below the flow that leaves.
    """

    inputs: NodeInputs
    outputs: NodeOutputs
    show_options: bool

    def options_socket(self) -> "BehaviourSocket | None":
        """Return the input that draws the settings, or None if the node has to."""
        flows = (each for each in reversed(shown_sockets(self.inputs)) if each.value_type == FLOW)
        return next(flows, None) if self.show_options else None

    def is_level(self) -> bool:
        """Whether the inputs begin in the top row. They do if the flows come first."""
        kinds = [each.value_type == FLOW for each in shown_sockets(self.inputs)]
        is_in_order = any(kinds) and kinds == sorted(kinds, reverse=True)
        return is_in_order and self.show_options and level_flow.state.is_possible

    def blank_rows(self) -> int:
        """Return how many outputs have no input flow beside them, in rows that are kept clear."""
        flows = sum(each.value_type == FLOW for each in shown_sockets(self.inputs))
        return max(len(shown_sockets(self.outputs)) - flows, 0) if self.is_level() else 0

    def draw_options(self, layout: UILayout) -> None:
        raise NotImplementedError

    def draw_body(self, context: Context, layout: UILayout) -> None:
        """Draw the settings, and whatever there is to say about the node."""
        raise NotImplementedError


class BehaviourSocket(ValueFields, NodeSocket):
    stored_key: StringProperty(options={"HIDDEN"})
    is_backed_up: BoolProperty(options={"HIDDEN"})
    """Tells a socket that was saved from one that Blender has made in its place."""

    @property
    def key(self) -> str:
        """Its key in plain data. An identifier is short, and cannot be changed."""
        return str(self.stored_key[1:]) if self.stored_key else self.identifier

    def set_key(self, key: str) -> None:
        if key != self.key:
            self.stored_key = f"={key}"

    def set_type(self, type_: str) -> None:
        """Give it a type, with the shape and the number of links that go with that."""
        if type_ != self.value_type:
            self.stored_type = type_
        shape: Literal["DIAMOND", "CIRCLE"] = "DIAMOND" if type_ == FLOW else "CIRCLE"
        if self.display_shape != shape:
            self.display_shape = shape
        limit = UNLIMITED if type_ == FLOW or self.is_output else 1
        if self.link_limit != limit:
            self.link_limit = limit

    @classmethod
    def draw_color_simple(cls) -> Vector:  # type: ignore[override]
        return (*style_of(cls.own_type).colour, 1.0)

    def draw_color(self, context: Context, node: Node) -> Vector:  # type: ignore[override]
        return (*style_of(self.value_type).colour, 1.0)

    def draw(self, context: Context, layout: UILayout, node: Node, text: str) -> None:
        shown, label = overlay.state.current, printable(self.name)
        if shown.is_dimmed(context, node):
            layout.active = False
        if self.value_type == FLOW:
            column = layout.column()
            row = column.row()
            row.alignment = "RIGHT" if self.is_output else "LEFT"
            row.label(text=label, translate=False)
            if (
                not self.is_output
                and isinstance(node, HasOptions)
                and node.options_socket() == self
            ):
                for _ in range(node.blank_rows()):
                    column.label()
                node.draw_body(context, column)
        elif self.is_output or self.is_linked or self.hide_value:
            live = shown.socket_value(context, node, self)
            layout.label(text=f"{label}: {printable(live)}" if live else label, translate=False)
        else:
            draw_in_node(layout, self, label)


class InterfaceSocket(ValueFields, bpy.types.NodeTreeInterfaceSocket):
    """An input or output of a tree. Its constant is the default."""

    def draw(self, context: Context, layout: UILayout) -> None:
        if self.value_type != FLOW:
            draw_in_panel(layout, self, "Default")

    def init_socket(self, node: Node, socket: NodeSocket, data_path: str) -> None:
        if isinstance(socket, BehaviourSocket):
            socket.stored_type = self.stored_type
            socket.value = None if socket.is_output else self.value

    def from_socket(self, node: Node, socket: NodeSocket) -> None:
        if isinstance(socket, BehaviourSocket):
            self.stored_type = socket.stored_type
            self.value = socket.value

    def as_plain(self) -> Socket:
        return Socket(self.identifier, self.name, self.value_type, self.value)


def own_sockets(side: NodeInputs | NodeOutputs) -> list[BehaviourSocket]:
    """Return a node's inputs or outputs, without the blank one of Group Input or Group Output."""
    return [each for each in side if isinstance(each, BehaviourSocket)]


def shown_sockets(side: NodeInputs | NodeOutputs) -> list[BehaviourSocket]:
    """Return those of `own_sockets` that Blender draws."""
    return [each for each in own_sockets(side) if not each.hide or each.is_linked]


def interface_sockets(tree: NodeTree, in_out: str) -> list[InterfaceSocket]:
    """Return a tree's inputs for `INPUT`, or its outputs for `OUTPUT`."""
    items = tree.interface.items_tree if tree.interface else ()
    return [each for each in items if isinstance(each, InterfaceSocket) and each.in_out == in_out]


def add_interface_socket(tree: NodeTree, in_out: str, plain: Socket) -> InterfaceSocket:
    """Give a tree an input or an output. Blender chooses its key."""
    assert tree.interface is not None
    idname = socket_idname(plain.type)
    made = tree.interface.new_socket(plain.label, in_out=in_out, socket_type=idname)  # type: ignore[arg-type]
    item = cast(InterfaceSocket, made)
    if plain.type not in STYLES:
        item.stored_type = plain.type
    item.value = plain.default
    return item


def match_sockets(side: NodeInputs | NodeOutputs, wanted: Sequence[Socket]) -> None:
    """Make a node's inputs or outputs the wanted ones, keeping links and constants that fit."""
    present = own_sockets(side)
    keys = {each.key for each in wanted}
    by_key = {each.key: each for each in present}
    if len(present) == len(wanted):
        # One that takes the place of another has been renamed.
        for old, new in zip(present, wanted, strict=True):
            is_alike = (old.value_type == FLOW) == (new.type == FLOW)
            if is_alike and old.key not in keys and new.key not in by_key:
                by_key[new.key] = by_key.pop(old.key)
                old.set_key(new.key)
    for key in by_key.keys() - keys:
        side.remove(by_key.pop(key))
    for position, plain in enumerate(wanted):
        socket = by_key.get(plain.key)
        is_fresh = socket is None or socket.value_type != plain.type
        if socket is None:
            made = side.new(socket_idname(plain.type), plain.label, identifier=plain.key)
            socket = cast(BehaviourSocket, made)
            socket.set_key(plain.key)
        elif socket.name != plain.label:
            socket.name = plain.label
        if is_fresh:
            socket.set_type(plain.type)
            if not socket.is_output:
                socket.value = plain.default
        if present and side[position] != socket:
            side.move(list(side).index(socket), position)


def _classes(type_: str) -> tuple[type, type]:
    name, members = socket_idname(type_), {"own_type": type_, "bl_label": type_label(type_)}
    interface = name.replace("Socket", "InterfaceSocket")
    return (
        type(name, (BehaviourSocket,), {**members, "bl_idname": name}),
        type(
            interface,
            (InterfaceSocket,),
            {**members, "bl_idname": interface, "bl_socket_idname": name},
        ),
    )


CLASSES = tuple(cls for type_ in STYLES for cls in _classes(type_))
