"""Keeps one graph's `event/stopPropagation` from stopping the handlers of those merged after it."""

from collections.abc import Container

from ..document import Json
from .graph_writer import GraphWriter, setting

OWN_EVENTS = ("event/onStart", "event/onTick")
BROADCASTS = (*OWN_EVENTS, "event/receive")
EventKey = tuple[str, object]
"""A handler's operation, and its custom event if it has one."""


def confine_stops(graph: Json, handlers: Container[str]) -> Json:
    """Return a graph that stops the events of some kinds of handler only for its own.

    Each such event gets a variable, which its first handler clears and the others test.
    """
    writer = GraphWriter(graph)
    stopped = [_stopped_event(writer, node, handlers) for node in writer.originals]
    flags: dict[EventKey, int] = {}
    for key in dict.fromkeys(filter(None, stopped)):
        flags[key] = len(writer.graph.setdefault("variables", []))
        writer.graph["variables"].append({"name": "is stopped", **writer.value(False)})
    cleared: set[EventKey] = set()
    for node, stops in zip(writer.originals, stopped, strict=True):
        writer.relink(node)
        if stops:
            before = writer.add("variable/get", {}, variable=flags[stops])
            now = writer.math("or", before, node["values"]["stopImmediate"])
            node |= writer.new_node(
                "variable/set", {str(flags[stops]): now}, variables=flags[stops]
            )
        writer.keep(node)
        if (key := _event_of(writer, node)) not in flags:
            continue
        if key in cleared:
            flag = writer.add("variable/get", {}, variable=flags[key])
            writer.insert_after(node, writer.new_node("flow/branch", {"condition": flag}), "false")
        else:
            cleared.add(key)
            clear = writer.new_node("variable/set", {str(flags[key]): False}, variables=flags[key])
            writer.insert_after(node, clear, "out")
    return writer.finish()


def _event_of(writer: GraphWriter, node: Json) -> EventKey:
    op = writer.op_of(node)
    return op, setting(node, "event") if op == "event/receive" else None


def _stopped_event(writer: GraphWriter, node: Json, handlers: Container[str]) -> EventKey | None:
    """Return the event that a node stops, if it reads that from one of some kinds of handler."""
    if writer.op_of(node) != "event/stopPropagation":
        return None
    event = node["values"]["event"]
    if "node" not in event or event.get("socket") != "event":
        return None
    key = _event_of(writer, writer.originals[int(event["node"])])
    return key if key[0] in handlers else None
