"""Writes the declaration of an operation."""

from collections.abc import Callable

from ...graph import Sockets
from ...ops import REGISTRY
from .document import Json


def declaration_of(
    op: str, type_index: Callable[[str], int], sockets: Sockets | None = None
) -> Json:
    """Return an operation's declaration. That of an extension lists its value sockets.

    `sockets` are those of a node, where they differ from node to node.
    """
    known = REGISTRY.get(op)
    if known is None or known.extension is None:
        return {"op": op}
    declaration: Json = {"op": op, "extension": known.extension}
    sockets = sockets or (known.sockets if isinstance(known.sockets, Sockets) else Sockets())
    for key, types in (("input", sockets.inputs), ("output", sockets.outputs)):
        if types:
            declared = {name: {"type": type_index(type_)} for name, type_ in types.items()}
            declaration[f"{key}ValueSockets"] = declared
    return declaration
