"""What the numbers at a socket stand for, so that an editor can offer the right field."""

import re

from ..graph import Node
from ..runtime.operation import operation_of
from ..values import FLOAT3, FLOAT4

COLOUR, ROTATION, SPATIAL = "colour", "rotation", "spatial"
COLOURED = re.compile(r"(color|Color|ColorFactor|TintFactor|emissiveFactor)\Z")


def subtype_of(node: Node, socket: str) -> str | None:
    """Return COLOUR, ROTATION or SPATIAL for a node's socket, or None for plain numbers."""
    type_ = node.sockets.inputs.get(socket) or node.sockets.outputs.get(socket)
    template = node.config.get("pointer") if socket == "value" else None
    subject = template.text if template else socket
    if type_ in (FLOAT3, FLOAT4) and COLOURED.search(subject):
        return COLOUR
    if type_ == FLOAT4 and (subject.endswith("rotation") or operation_of(node).takes_quaternions):
        return ROTATION
    return SPATIAL if type_ == FLOAT3 else None
