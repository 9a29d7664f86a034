"""Repairs to files from before references, when nodes, animations and delays were indices."""

import re

from ....values import REF, as_int
from ..document import Json, dig
from ..properties import LIGHTS
from .draft import Draft, members, setting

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
    "lightRef": f"/{LIGHTS}",
}
ROOTS = re.compile(r"(nodes|materials|meshes|cameras|animations|scenes?|skins|extensions)\b")
PARAMETER = re.compile(r"(?<=/)\{([^][{}/]+)}(?=/|\Z)")


def anchor_pointers(draft: Draft) -> None:
    """A relative pointer starts at the object in a reference input, or else at the root."""
    for index, node in draft.using(*POINTER_OPS):
        pointer = setting(node, "pointer")
        if not isinstance(pointer, str) or not pointer or pointer.startswith("/"):
            continue
        inputs = dict(members(node, "values"))
        owners = [
            f"{OWNERS[n]}/{{{n}}}" for n in inputs if n in OWNERS and f"{{{n}}}" not in pointer
        ]
        if len(owners) == 1 or (not owners and ROOTS.match(pointer)):
            node["configuration"]["pointer"]["value"] = [f"{''.join(owners)}/{pointer}"]
            draft.note("relative-pointer", "nodes", index, "configuration", "pointer")


def trim_references(draft: Draft) -> None:
    for item, path in draft.literals:
        match item.get("value"):
            case [str(text)] if text.endswith("/") and draft.signature(item) == REF:
                item["value"] = [text[:-1]]
                draft.note("trailing-slash", *path, "value")


def adapt_outputs(draft: Draft) -> None:
    for index, node in draft.nodes:
        for name, link in members(node, "values"):
            if link.get("socket") not in OLD_SOCKETS:
                continue
            giver = draft.op(draft.element("nodes", link.get("node")))
            if found := OLD_OUTPUTS.get((giver, link["socket"])):
                kind = "decompose-valid" if link["socket"] == "isValid" else "index-socket"
                source = {"node": link["node"], "socket": found[0]}
                link.update(
                    node=draft.add_node(found[1], index, values={"a": source}), socket="value"
                )
                draft.note(kind, "nodes", index, "values", name)


def adapt_inputs(draft: Draft) -> None:
    references = _References(draft)
    for index, node in draft.using("flow/cancelDelay"):
        if dig(node, "values/delayIndex") and "delay" not in node["values"]:
            _adapt(draft, index, node, "delayIndex", "delay", "adapter/delayAt")
    for index, node in draft.using("animation/start", "animation/stop", "animation/stopAt"):
        if references.is_other(dig(node, "values/animation")):
            _adapt(draft, index, node, "animation", "animation", "adapter/animationAt")
    for index, node in draft.using(*POINTER_OPS):
        if isinstance(pointer := setting(node, "pointer"), str):
            inputs, repaired = dict(members(node, "values")), pointer
            for name in PARAMETER.findall(pointer):
                if references.is_other(inputs.get(name.replace("~1", "/").replace("~0", "~"))):
                    repaired = repaired.replace(f"/{{{name}}}", f"/[{name}]")
            if repaired != pointer:
                node["configuration"]["pointer"]["value"] = [repaired]
                draft.note("int-parameter", "nodes", index, "configuration", "pointer")


def _adapt(draft: Draft, index: int, node: Json, old: str, new: str, adapter: str) -> None:
    source = node["values"].pop(old)
    node["values"][new] = {"node": draft.add_node(adapter, index, values={"a": source})}
    draft.note("index-socket", "nodes", index, "values", old)


class _References:
    """Tells references from other values, ahead of validation."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._choices: dict[int | None, bool] = {}
        for index, node in draft.using("math/select", "math/switch"):
            socket = "a" if draft.op(node) == "math/select" else "default"
            self._choices[index] = not self.is_other(dig(node, f"values/{socket}"))

    def is_other(self, source: object) -> bool:
        """Whether an input is given, and is not a reference."""
        if not isinstance(source, dict):
            return False
        draft = self._draft
        if "node" not in source:
            return bool(draft.signature(source) != REF)
        giver, socket = draft.element("nodes", source["node"]), str(source.get("socket", "value"))
        match draft.op(giver), socket:
            case "math/select" | "math/switch", _:
                return not self._choices.get(as_int(source["node"]))
            case ("flow/setDelay", "lastDelay") | (_, "event") if draft.op(giver):
                return False
            case "variable/get", _:
                typed = draft.element("variables", setting(giver, "variable"))
            case "pointer/get", "value":
                typed = {"type": setting(giver, "type")}
            case "event/receive", _:
                event = draft.element("events", setting(giver, "event"))
                typed = dict(members(event, "values")).get(socket, {})
            case _:
                declaration = draft.element("declarations", giver.get("declaration"))
                typed = dict(members(declaration, "outputValueSockets")).get(socket, {})
        return bool(draft.signature(typed) != REF)
