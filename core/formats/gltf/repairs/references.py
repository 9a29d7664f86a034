"""Repairs to files from before references, when nodes, animations and delays were indices."""

import re

from ....values import REF, as_int
from ..document import Json, dig
from ..properties import LIGHTS_PATH
from .graph_json import GraphJson, members, setting

POINTER_OPS = ("pointer/get", "pointer/set", "pointer/interpolate")
OLD_OUTPUTS = {
    ("event/onSelect", "selectedNodeIndex"): ("selectedNode", "adapter/indexOf"),
    ("event/onHoverIn", "hoverNodeIndex"): ("hoveredNode", "adapter/indexOf"),
    ("event/onHoverOut", "hoverNodeIndex"): ("hoveredNode", "adapter/indexOf"),
    ("flow/setDelay", "lastDelayIndex"): ("lastDelay", "adapter/indexOf"),
    ("math/matDecompose", "isValid"): ("scale", "adapter/isUsableScale"),
}
OLD_SOCKETS = tuple(socket for _, socket in OLD_OUTPUTS)
OWNERS = {
    "nodeRef": "/nodes",
    "materialRef": "/materials",
    "meshRef": "/meshes",
    "cameraRef": "/cameras",
    "animationRef": "/animations",
    "lightRef": f"/{LIGHTS_PATH}",
}
ROOTS = re.compile(r"(nodes|materials|meshes|cameras|animations|scenes?|skins|extensions)\b")
PARAMETER = re.compile(r"(?<=/)\{([^][{}/]+)}(?=/|\Z)")


def anchor_pointers(graph: GraphJson) -> None:
    """Make relative pointers absolute: from the object in a reference input, or else the root."""
    for index, node in graph.using(*POINTER_OPS):
        pointer = setting(node, "pointer")
        if not isinstance(pointer, str) or not pointer or pointer.startswith("/"):
            continue
        inputs = dict(members(node, "values"))
        owners = [
            f"{OWNERS[n]}/{{{n}}}" for n in inputs if n in OWNERS and f"{{{n}}}" not in pointer
        ]
        if len(owners) == 1 or (not owners and ROOTS.match(pointer)):
            node["configuration"]["pointer"]["value"] = [f"{''.join(owners)}/{pointer}"]
            graph.note("relative-pointer", "nodes", index, "configuration", "pointer")


def trim_references(graph: GraphJson) -> None:
    """Remove the trailing slash from constant references."""
    for item, path in graph.literals:
        match item.get("value"):
            case [str(text)] if text.endswith("/") and graph.signature(item) == REF:
                item["value"] = [text[:-1]]
                graph.note("trailing-slash", *path, "value")


def adapt_outputs(graph: GraphJson) -> None:
    """Add an adapter wherever a node reads an output that its operation no longer has."""
    for index, node in graph.nodes:
        for name, link in members(node, "values"):
            if link.get("socket") not in OLD_SOCKETS:
                continue
            producer = graph.op(graph.element("nodes", link.get("node")))
            if found := OLD_OUTPUTS.get((producer, link["socket"])):
                kind = "decompose-valid" if link["socket"] == "isValid" else "index-socket"
                source = {"node": link["node"], "socket": found[0]}
                link.update(
                    node=graph.add_node(found[1], index, values={"a": source}), socket="value"
                )
                graph.note(kind, "nodes", index, "values", name)


def adapt_inputs(graph: GraphJson) -> None:
    """Repair inputs that are given an index, where a reference is now expected."""
    references = _References(graph)
    for index, node in graph.using("flow/cancelDelay"):
        if dig(node, "values/delayIndex") and "delay" not in node["values"]:
            _adapt(graph, index, node, "delayIndex", "delay", "adapter/delayAt")
    for index, node in graph.using("animation/start", "animation/stop", "animation/stopAt"):
        if references.is_other(dig(node, "values/animation")):
            _adapt(graph, index, node, "animation", "animation", "adapter/animationAt")
    for index, node in graph.using(*POINTER_OPS):
        if isinstance(pointer := setting(node, "pointer"), str):
            inputs, repaired = dict(members(node, "values")), pointer
            for name in PARAMETER.findall(pointer):
                if references.is_other(inputs.get(name.replace("~1", "/").replace("~0", "~"))):
                    repaired = repaired.replace(f"/{{{name}}}", f"/[{name}]")
            if repaired != pointer:
                node["configuration"]["pointer"]["value"] = [repaired]
                graph.note("int-parameter", "nodes", index, "configuration", "pointer")


def _adapt(graph: GraphJson, index: int, node: Json, old: str, new: str, adapter: str) -> None:
    source = node["values"].pop(old)
    node["values"][new] = {"node": graph.add_node(adapter, index, values={"a": source})}
    graph.note("index-socket", "nodes", index, "values", old)


class _References:
    """Tells references from other values, ahead of validation."""

    def __init__(self, graph: GraphJson) -> None:
        self._graph = graph
        self._choices: dict[int | None, bool] = {}
        for index, node in graph.using("math/select", "math/switch"):
            socket = "a" if graph.op(node) == "math/select" else "default"
            self._choices[index] = not self.is_other(dig(node, f"values/{socket}"))

    def is_other(self, source: object) -> bool:
        """Whether an input is given, and is not a reference."""
        if not isinstance(source, dict):
            return False
        graph = self._graph
        if "node" not in source:
            return bool(graph.signature(source) != REF)
        producer, socket = (
            graph.element("nodes", source["node"]),
            str(source.get("socket", "value")),
        )
        match graph.op(producer), socket:
            case "math/select" | "math/switch", _:
                return not self._choices.get(as_int(source["node"]))
            case ("flow/setDelay", "lastDelay") | (_, "event") if graph.op(producer):
                return False
            case "variable/get", _:
                typed = graph.element("variables", setting(producer, "variable"))
            case "pointer/get", "value":
                typed = {"type": setting(producer, "type")}
            case "event/receive", _:
                event = graph.element("events", setting(producer, "event"))
                typed = dict(members(event, "values")).get(socket, {})
            case _:
                declaration = graph.element("declarations", producer.get("declaration"))
                typed = dict(members(declaration, "outputValueSockets")).get(socket, {})
        return bool(graph.signature(typed) != REF)
