"""A socket class for each type. A socket shows its live value, or a field for its constant."""

from collections.abc import Callable
from math import isfinite
from struct import pack
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from mathutils import Euler, Quaternion

from ...core.diagnostics import printable
from ...core.formats.gltf.editing import edits
from ...core.graph import Constant, Link
from ...core.maths import quaternion
from ...core.values import (
    BOOL,
    FLOAT,
    FLOAT2,
    FLOAT3,
    FLOAT4,
    INT,
    MATRICES,
    REF,
    STRING,
    WIDTHS,
    Value,
    from_text,
    to_text,
)
from ...core.view.page_layout import FLOW, BoxSocket
from ...core.view.socket_subtypes import COLOUR, ROTATION, subtype_of
from ..ui.widgets import link
from . import editor_state, targets

OTHER = "other"
"""Stands for a custom type, and for an operation that is not supported."""
COLOURS = {
    FLOW: (1.0, 1.0, 1.0),
    BOOL: (0.85, 0.45, 0.75),
    INT: (0.3, 0.65, 0.35),
    FLOAT: (0.35, 0.65, 0.9),
    FLOAT2: (0.25, 0.75, 0.7),
    FLOAT3: (0.45, 0.42, 0.9),
    FLOAT4: (0.8, 0.78, 0.2),
    **dict.fromkeys(MATRICES, (0.8, 0.22, 0.35)),
    REF: (0.93, 0.58, 0.3),
    STRING: (0.44, 0.7, 1.0),
    OTHER: (0.5, 0.5, 0.5),
}
FIELDS = {
    BOOL: "flag",
    INT: "whole",
    FLOAT: "number",
    FLOAT2: "pair",
    FLOAT3: "triple",
    FLOAT4: "quad",
}
AXES = "X, Y and Z are glTF's, with Y up: Blender's (x, y, z) is (x, z, -y) here"
UNLINKED = "The input's value while nothing is linked to it"


def constant_of(socket: Any) -> Value:
    """None unless it is an input with a constant."""
    shown, node = editor_state.opened.current, socket.node
    if shown is None or socket.is_output or not getattr(node, "is_current", False):
        return None
    read = shown.graph.nodes[node.index]
    given = read.inputs.get(socket.key)
    is_same = isinstance(given, Constant) and read.sockets.inputs[socket.key] == socket.carries
    return given[0] if given and is_same else None


def set_constant(socket: Any, value: Value) -> None:
    if (
        editor_state.opened.current
        and editor_state.opened.current.is_editable
        and constant_of(socket) not in (None, value)
    ):
        with editor_state.opened.current.editing() as draft:
            edits.set_constant(draft, Link(socket.node.index, socket.key), value)


def _typed(new: float, old: float) -> float:
    """A field holds single precision. What it has not changed keeps its double."""
    return old if abs(old) < 1e38 and pack("f", old) == pack("f", new) else float(f"{new:.7g}")


def _field(kind: Callable[..., Any], type_: str, zero: Any, **details: Any) -> Any:
    def get(socket: Any) -> Any:
        value = constant_of(socket) if socket.carries == type_ else None
        return zero if value is None else value

    def put(socket: Any, new: Any) -> None:
        old = get(socket)
        if isinstance(zero, tuple):
            new = tuple(map(_typed, new, old))
        set_constant(socket, _typed(new, old) if type_ == FLOAT else new)

    size = {"size": len(zero)} if isinstance(zero, tuple) else {}
    details.setdefault("description", UNLINKED)
    return kind(name="Value", get=get, set=put, options=set(), **size, **details)


def _get_angles(socket: Any) -> Any:
    x, y, z, w = (constant_of(socket) if socket.carries == FLOAT4 else None) or quaternion.IDENTITY
    return Quaternion((w, x, y, z)).normalized().to_euler("ZXY")[:]


def _set_angles(socket: Any, angles: Any) -> None:
    w, x, y, z = Euler(angles, "ZXY").to_quaternion()[:]
    set_constant(socket, (x, y, z, w))


def _get_text(socket: Any) -> str:
    value = constant_of(socket)
    return "" if value is None else to_text(value)


def _set_text(socket: Any, text: str) -> None:
    with targets.noting_refusal(socket.node):
        set_constant(socket, from_text(socket.carries, text))


def _pick(name: str) -> Callable[[Any, Any], None]:
    return lambda socket, _context: targets.refer(socket, getattr(socket, name))


class TreeSocket(bpy.types.NodeSocket):
    colour: tuple[float, ...]

    key: StringProperty(description="Its name in the graph")
    carries: StringProperty(description="Its type in the graph")
    wired: StringProperty(description="The other end of its link, as the graph last had it")
    flag: _field(BoolProperty, BOOL, False)
    whole: _field(IntProperty, INT, 0)
    number: _field(FloatProperty, FLOAT, 0.0, precision=3)
    pair: _field(FloatVectorProperty, FLOAT2, (0.0,) * 2)
    triple: _field(FloatVectorProperty, FLOAT3, (0.0,) * 3, description=AXES)
    quad: _field(FloatVectorProperty, FLOAT4, (0.0,) * 4)
    rgb: _field(FloatVectorProperty, FLOAT3, (0.0,) * 3, subtype="COLOR", min=0, max=1)
    rgba: _field(FloatVectorProperty, FLOAT4, (0.0,) * 4, subtype="COLOR", min=0, max=1)
    angles: FloatVectorProperty(
        name="Rotation",
        description=AXES,
        subtype="EULER",
        get=_get_angles,
        set=_set_angles,
        options=set(),
    )
    text: StringProperty(
        name="Value",
        description=f"{UNLINKED}, such as 3, true, (1, 0, 0) or /nodes/2",
        get=_get_text,
        set=_set_text,
    )
    object: PointerProperty(
        type=bpy.types.Object, name="Object", description=UNLINKED, update=_pick("object")
    )
    action: PointerProperty(
        type=bpy.types.Action, name="Action", description=UNLINKED, update=_pick("action")
    )

    @classmethod
    def draw_color_simple(cls) -> Any:
        return (*cls.colour, 1.0)

    def draw(self, _context: Any, layout: Any, node: Any, text: str) -> None:
        shown = editor_state.opened.current
        port = shown.port(node.index, self) if shown and node.is_current else None
        if shown is None or port is None:
            layout.label(text=text, translate=False)
            return
        row, text = layout.row(align=True), shown.names.socket(node.index, port.name)
        is_open = shown.is_editable and not shown.live
        if is_open and port.type != FLOW and constant_of(self) is not None:
            self.draw_field(row, shown, printable(text))
            return
        row.active = node.is_reached
        if self.is_output:
            row.alignment = "RIGHT"
        row.label(text=printable(self._with_value(shown, port, text)), translate=False)
        if port.elsewhere is not None:
            number = shown.names.number(port.elsewhere)
            jump = row.row(align=True)
            jump.alignment = "RIGHT"
            link(
                jump, shown.uid, port.elsewhere, f"→ {number}" if self.is_output else f"← {number}"
            )
            if is_open and self.is_output == (port.type == FLOW):
                cut = jump.operator("flowgraph.unlink", text="", icon="X")
                cut.node, cut.socket, cut.is_flow = node.index, port.name, self.is_output

    def draw_field(self, row: Any, shown: editor_state.EditorState, label: str) -> None:
        node: Any = self.node
        value, type_ = constant_of(self), self.carries
        means = subtype_of(shown.graph.nodes[node.index], self.key)
        field = FIELDS.get(type_, "text")
        if type_ in WIDTHS and not all(map(isfinite, value if type_ != FLOAT else [value])):
            field = "text"
        elif type_ == REF:
            field = targets.picker_for(self.key, value)
        elif means == COLOUR or (means == ROTATION and type_ == FLOAT4):
            field = "angles" if means == ROTATION else "rgb" if type_ == FLOAT3 else "rgba"
        if field in ("flag", "whole", "number"):
            row.prop(self, field, text=label, translate=False)
            return
        if label not in ("value", "animation") or field in ("text", "rgb", "rgba"):
            split = row.split(factor=0.15 if len(label) < 3 else 0.3, align=True)
            split.label(text=label, translate=False)
            row = split.row(align=True)
        row.alert = field in ("object", "action") and not getattr(self, field)
        row.prop(self, field, text="")

    def _with_value(self, shown: editor_state.EditorState, port: BoxSocket, name: str) -> str:
        node: Any = self.node
        live, is_idle = shown.live, shown.graph.nodes[node.index].is_handler and not node.is_reached
        given = None if self.is_output else shown.graph.nodes[node.index].inputs.get(port.name)
        if port.type != FLOW and live is None and isinstance(given, Constant):
            return (
                name if given.value in (None, "") else f"{name}: {shown.names.value(given.value)}"
            )
        if port.type == FLOW or live is None or is_idle:
            return name
        value = shown.names.value(
            (live.output if self.is_output else live.input)(node.index, port.name)
        )
        # A long value needs the room.
        return value if name == "value" and len(value) > 14 else f"{name}: {value}"


def socket_type(type_: str) -> str:
    return f"FlowgraphSocket_{type_ if type_ in COLOURS else OTHER}"


def _socket_class(type_: str) -> type:
    members = {"bl_idname": socket_type(type_), "bl_label": type_, "colour": COLOURS[type_]}
    return type(socket_type(type_), (TreeSocket,), members)


CLASSES = tuple(map(_socket_class, COLOURS))
