"""Adds what the debugger knows to the nodes as they are drawn."""

from math import degrees

from bpy.types import Context, Node, NodeSocket, UILayout
from mathutils import Quaternion

from ...core.authoring.model import ANGLE, ROTATION, Target
from ...core.debug.source_map import CompiledMap
from ...core.diagnostics import printable
from ...core.values import Value
from ..nodes.overlay import NodeOverlay
from ..nodes.reading import ORIGIN
from . import marks
from .editor_state import EditorState
from .marks import RunStatus


class DebugOverlay(NodeOverlay):
    """Shows an imported node's index and subject, live values, and faults that need the scene."""

    def suffix(self, context: Context, node: Node) -> str:
        index = node.get(ORIGIN)
        return "" if index is None else f"· {index}"

    def fault(self, context: Context, node: Node) -> str:
        shown = _state_for(node)
        model = shown.model if shown else None
        if shown and model and isinstance(model.sources, CompiledMap):
            return model.sources.fault_at(shown.address(node.name))
        return ""

    def draw_buttons(self, context: Context, layout: UILayout, node: Node) -> None:
        """Put a whole pointer into words. One that starts at a target is legible as it is."""
        shown = _state_for(node)
        if shown and getattr(node, "setting_pointer", "").startswith("/"):
            model = shown.model
            for index in model.sources.nodes_at(shown.address(node.name))[:1] if model else ():
                subject = model.names.subject(index, shown.read) if model else ""
                layout.label(text=printable(subject), translate=False)

    def socket_value(self, context: Context, node: Node, socket: NodeSocket) -> str:
        shown = _state_for(node)
        value = live_value(shown, node, socket) if shown else None
        model = shown.model if shown and value is not None else None
        type_ = getattr(socket, "value_type", "")
        if model and type_ in (ANGLE, ROTATION):
            return in_degrees(value)
        if isinstance(value, Target):
            return printable(value.bone or value.name)
        return model.names.value(value) if model else ""

    def is_dimmed(self, context: Context, node: Node) -> bool:
        return marks.mark_of(node).status == RunStatus.NEVER_RUN


def _state_for(node: Node) -> EditorState | None:
    """Return the place in a program at which an editor shows a node's tree."""
    own = marks.marked(node.id_data)
    return own.shown if own else None


def in_degrees(value: Value) -> str:
    """Return an angle, Euler angles or a quaternion as the socket's field would show it."""
    if not isinstance(value, tuple):
        return f"{round(degrees(value), 2) + 0:g}°"
    angles = Quaternion((value[3], *value[:3])).to_euler()[:] if len(value) == 4 else value
    return f"({', '.join(map(in_degrees, angles))})"


def live_value(shown: EditorState, node: Node, socket: NodeSocket) -> Value:
    """Return the value at a socket during Play, or None. A handler has none until it has run."""
    live, address, key = shown.live, shown.address(node.name), getattr(socket, "key", None)
    if live is None or key is None or (model := shown.model) is None:
        return None
    own = model.sources.nodes_at(address)
    if any(live.graph.nodes[i].is_handler for i in own) and not any(live.hits[i] for i in own):
        return None
    get = model.sources.getter(live, address, key, socket.is_output)
    return get() if get else None
