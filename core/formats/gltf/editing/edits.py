"""What a user can do to a draft's nodes."""

from collections.abc import Iterable, Mapping
from typing import Any

from ....graph import Link
from ....ops import REGISTRY
from ....runtime.operation import REQUIRED, SocketContext
from ....values import FLOAT, FLOAT3, Value
from ..document import Json
from . import members
from .constants import fitting, literal
from .draft import ORIGIN, SPARE, Draft, living
from .resolving import shapes


def add(draft: Draft, op: str, **config: Any) -> int:
    """A node with all that it needs. A setting is one item or a list, and a type is its name."""
    settings = REGISTRY[op].settings
    needed = (name for name, setting in settings.items() if setting.default is REQUIRED)
    config = {name: _first_choice(draft, name) for name in needed if name not in config} | config
    if "message" in settings:
        config = {"severity": 0, "message": "{value}"} | config
    index = len(draft.nodes)
    draft.put({index: _configured(draft, {"declaration": draft.declare(op)}, config)}, adapts=True)
    return index


def duplicate(draft: Draft, source: Json) -> int:
    """It reads what the original does, and leads nowhere."""
    values = source.get("values", {}).items()
    kept = {
        n: each for n, each in values if "node" not in each or any(draft.nodes[each["node"] :][:1])
    }
    copy = {key: part for key, part in source.items() if key not in (ORIGIN, "flows")}
    draft.put({len(draft.nodes): copy | {"values": kept}}, adapts=True)
    return len(draft.nodes) - 1


def delete(draft: Draft, indices: Iterable[int]) -> None:
    """With every link to them."""
    gone = set(indices)
    changes: dict[int, Json | None] = dict.fromkeys(gone)
    for index in {i for each in gone for i in draft.readers[each] | draft.entering[each]} - gone:
        node = changes[index] = dict(_source(draft, index))
        for key in ("values", "flows"):
            node[key] = {n: x for n, x in node.get(key, {}).items() if x.get("node") not in gone}
    draft.put(changes, adapts=True)


def link_value(draft: Draft, target: Link, source: Link | None) -> None:
    """Without a source, the input gets back its constant, in the type that it has now."""
    node = _source(draft, target.node)
    old, spare = node.get("values", {}).get(target.socket, {}), node.get(SPARE, {})
    if source:
        if "node" not in old:
            draft.put({target.node: {**node, SPARE: {**spare, target.socket: old}}})
        item = source._asdict()
    else:
        type_ = draft.graph.nodes[target.node].sockets.inputs[target.socket]
        kept = spare.get(target.socket, {}) if "node" in old else old
        item = fitting(draft.type_index(type_), type_, target.socket, kept)
    _set_part(draft, target, "values", item)


def link_flow(draft: Draft, source: Link, target: Link | None) -> None:
    _set_part(draft, source, "flows", target._asdict() if target else None)


def set_constant(draft: Draft, target: Link, value: Value) -> None:
    type_ = draft.graph.nodes[target.node].sockets.inputs[target.socket]
    old = _source(draft, target.node).get("values", {}).get(target.socket, {})
    rest = {key: part for key, part in old.items() if key not in ("node", "socket", "value")}
    _set_part(draft, target, "values", rest | literal(draft.type_index(type_), type_, value))


def configure(draft: Draft, index: int, **config: Any) -> None:
    """The other settings are written out too, since a file gives either all or none."""
    node, read = _source(draft, index), draft.graph.nodes[index]
    defaults = {
        name: "" if name == "message" else setting.default
        for name, setting in REGISTRY[read.op].settings.items()
        if setting.default is not REQUIRED and name not in node.get("configuration", {})
    }
    changed = _configured(draft, node, defaults | config)
    if (
        "variables" in config
        and len(old := read.config.get("variables", ())) == 1
        and node.get("values")
    ):
        changed["values"] = {str(config["variables"][0]): node["values"][str(old[0])]}
    draft.put({index: changed}, adapts=True)
    node, read = _source(draft, index), draft.graph.nodes[index]
    if read.config:  # Otherwise the settings are wrong, and its inputs wait for better ones.
        values = {n: each for n, each in node.get("values", {}).items() if n in read.inputs}
        flows = {n: each for n, each in node.get("flows", {}).items() if n in read.flows}
        draft.put({index: {**node, "values": values, "flows": flows}})


def variants(draft: Draft, index: int) -> list[Mapping[str, str]]:
    """The types that a node's inputs could have, given what is linked to them."""
    node, nodes = draft.graph.nodes[index], draft.graph.nodes
    if not node.supported or len(node.config) < len(REGISTRY[node.op].settings):
        return []
    given = {name: each for name, each in node.inputs.items() if isinstance(each, Link)}
    linked = {
        name: nodes[each.node].sockets.outputs.get(each.socket) for name, each in given.items()
    }
    site = SocketContext(draft.graph, node.config, {}, node.sockets.flow_outputs)
    found = {tuple(each.inputs.items()): each.inputs for each in shapes(REGISTRY[node.op], site)}
    return [each for each in found.values() if linked.items() <= each.items()]


def retype(draft: Draft, index: int, types: Mapping[str, str]) -> None:
    node = _source(draft, index)
    values = {
        name: each
        if "node" in each or name not in types
        else fitting(draft.type_index(types[name]), types[name], name, each)
        for name, each in node.get("values", {}).items()
    }
    draft.put({index: {**node, "values": values}}, adapts=True)


def _source(draft: Draft, index: int) -> Json:
    return draft.nodes[index] or {}


def _set_part(draft: Draft, socket: Link, key: str, item: Json | None) -> None:
    node = _source(draft, socket.node)
    parts = {**node.get(key, {}), socket.socket: item}
    draft.put({socket.node: {**node, key: {n: x for n, x in parts.items() if x}}}, adapts=True)


def _configured(draft: Draft, node: Json, config: Mapping[str, Any]) -> Json:
    settings = dict(node.get("configuration", {}))
    for name, given in config.items():
        value = draft.type_index(given) if name == "type" else given
        items = list(value) if isinstance(value, list | tuple) else [value]
        settings[name] = {**settings.get(name, {}), "value": items}
    return {**node, "configuration": {n: each for n, each in settings.items() if each.get("value")}}


def _first_choice(draft: Draft, setting: str) -> Any:
    if setting not in ("variable", "variables", "event"):
        return {"pointer": "", "type": FLOAT3, "useSlerp": False}[setting]
    if found := living(draft.header, setting.removesuffix("s")):
        return found[0]
    return members.add_event(draft) if setting == "event" else members.add_variable(draft, FLOAT)
