"""Lets the debugger add to what nodes show while they are drawn, without writing to a tree."""

from dataclasses import dataclass, field

from bpy.types import Context, Node, NodeSocket, UILayout

from .. import file_state


class NodeOverlay:
    """Adds nothing. A subclass overrides what it needs; each method runs at every redraw."""

    def suffix(self, context: Context, node: Node) -> str:
        """Return text for the end of a node's header. Blender omits it after a node's own label."""
        return ""

    def fault(self, context: Context, node: Node) -> str:
        """Return a sentence to show in red on a node, where the tree alone shows no fault."""
        return ""

    def draw_buttons(self, context: Context, layout: UILayout, node: Node) -> None:
        """Draw below a node's settings."""

    def socket_value(self, context: Context, node: Node, socket: NodeSocket) -> str:
        """Return the live value of an output or of a linked input, as text."""
        return ""

    def is_dimmed(self, context: Context, node: Node) -> bool:
        """Return whether a node's sockets are greyed out, as for one that has not run."""
        return False


@dataclass
class OverlaySlot:
    current: NodeOverlay = field(default_factory=NodeOverlay)
    """Assign to this. Opening a file puts back the one that adds nothing."""


state = file_state.part(OverlaySlot)
