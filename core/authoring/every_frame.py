"""Finds the tree nodes that a flow may run in every frame."""

from collections.abc import Sequence
from contextlib import suppress

from .inlining import InlinedTree, Names
from .model import FLOW, Tree
from .terms import TreeError

TICKS = ("artist/everyFrame", "event/onTick")


def every_frame_nodes(behaviours: Sequence[InlinedTree]) -> dict[Tree, set[Names]]:
    """Return, by behaviour, the nodes that follow a tick, or an event that is sent after one."""
    found: dict[Tree, set[Names]] = {each.groups[()].tree: set() for each in behaviours}
    receivers: dict[object, list[tuple[InlinedTree, Names]]] = {}
    pending = []
    for inlined in behaviours:
        for path, each in inlined.nodes.items():
            if each.node.kind in TICKS:
                pending.append((inlined, path))
            elif each.node.kind == "artist/onEvent":
                receivers.setdefault(each.shape.settings.get("event"), []).append((inlined, path))
    for inlined, path in pending:
        reached, resolved = found[inlined.groups[()].tree], inlined.nodes[path]
        if path in reached:
            continue
        reached.add(path)
        if resolved.node.kind == "artist/sendEvent":
            pending += receivers.pop(resolved.shape.settings.get("event"), ())
        for output in (each.key for each in resolved.sockets.outputs if each.type == FLOW):
            with suppress(TreeError):  # Compiling the node reports it.
                pending += [(inlined, later) for later, _ in inlined.targets(path, output)]
    return found
