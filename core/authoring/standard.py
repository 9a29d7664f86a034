"""Expresses the parts of an imported graph as settings, constants and declarations of a tree.

Each function takes the graph as it was read, and its JSON as reading has repaired it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..formats.gltf.document import Json
from ..formats.gltf.references import OWNER
from ..graph import Constant, Graph, Node
from ..ops import REGISTRY
from ..values import REF, Value
from .definition import value_key
from .model import EventDeclaration, SettingValue, Socket, Target, VariableDeclaration
from .serialising import message_text
from .setting_text import write_list, write_object, write_pairs
from .standard_kinds import REFERENCE, UNKNOWN, variable_keys
from .standard_settings import CUSTOM, CUSTOM_PREFIX, FREELY_TYPED, overload_key

__all__ = [
    "REFERENCE",
    "UNKNOWN",
    "StandardNode",
    "TreeHeader",
    "header_from_json",
    "node_from_json",
]

TargetOf = Callable[[str], Target | None]
"""Gives the data-block for a pointer such as `/nodes/3`, or None to keep the pointer."""
Settings = dict[str, SettingValue | Target | None]


class TreeHeader(NamedTuple):
    """What the outermost tree declares. The variables and events are in the graph's order."""

    variables: Sequence[VariableDeclaration]
    events: Sequence[EventDeclaration]
    extras: str


class StandardNode(NamedTuple):
    """One node of an imported graph, without its links."""

    kind: str
    settings: Settings
    inputs: dict[str, Value]
    """By socket key, the constants. That of a reference is its pointer."""
    input_keys: dict[str, str]
    """By the id of an input value, its socket's key. A flow's key is always its id."""
    output_keys: dict[str, str]
    references: dict[str, Target]
    """By socket key, the targets of reference constants. Link a REFERENCE node to each, so that it
    survives re-indexing. That adds no node to the graph."""


def header_from_json(
    source: Json, graph: Graph, target_of: TargetOf = lambda _: None
) -> TreeHeader:
    """Return a graph's variables and events, each with a name of its own, and its other JSON."""
    names = _unique((each.name for each in graph.variables), "Variable")
    variables = [
        VariableDeclaration(name, type_, (type_ == REF and value and target_of(value)) or value)
        for name, (_, type_, value) in zip(names, graph.variables, strict=True)
    ]
    ids = {each.id for each in graph.events if each.id}
    inner = iter(_unique((each.name for each in graph.events if not each.id), "Event", ids))
    events = [
        EventDeclaration(
            each.id or next(inner),
            [Socket(key, key, type_, initial) for key, (_, type_, initial) in each.values.items()],
            bool(each.id),
        )
        for each in graph.events
    ]
    types = enumerate(source.get("types", ()))
    extras = {
        "graph": _without(source, "types", "variables", "events", "declarations", "nodes"),
        "types": {f"{CUSTOM_PREFIX}{i}": each for i, each in types if each["signature"] == CUSTOM},
        "variables": {
            name: _without(each, "type", "value")
            for name, each in zip(names, source.get("variables", ()), strict=False)
        },
        "events": {
            declared.name: _without(each, "values", *(["id"] if declared.is_external else []))
            for declared, each in zip(events, source.get("events", ()), strict=False)
        },
    }
    return TreeHeader(variables, events, write_object(extras))


def node_from_json(
    source: Json, graph: Graph, index: int, header: TreeHeader, target_of: TargetOf = lambda _: None
) -> StandardNode:
    """Return the kind, settings and constants of a node. Give its `TreeNode` the origin `index`."""
    node, written = graph.nodes[index], source["nodes"][index]
    sockets, extras = node.sockets, _without(written, "declaration", "values", "flows")
    flow_inputs: Sequence[str] = sockets.flow_inputs
    if node.supported:
        extras.pop("configuration", None)
        settings = _settings(node, header, target_of)
    else:
        links = (link for each in graph.nodes for link in each.flows.values())
        flow_inputs = [*dict.fromkeys(link.socket for link in links if link.node == index)]
        settings = {
            "op": node.op,
            "extension": source["declarations"][int(written["declaration"])]["extension"],
            "inputs": write_pairs(sockets.inputs),
            "outputs": write_pairs(sockets.outputs),
            "flow_inputs": write_list(flow_inputs),
            "flows": write_list(sockets.flow_outputs),
        }
    if extras:
        settings["extras"] = write_object(extras)
    keys = {id_: value_key(id_, flow_inputs) for id_ in sockets.inputs}
    if "variables" in node.config:
        names = [header.variables[each].name for each in node.config["variables"]]
        keys = dict(zip(sockets.inputs, variable_keys(names), strict=True))
    constants = {id_: each.value for id_, each in node.inputs.items() if isinstance(each, Constant)}
    pointers = {keys[id_]: each for id_, each in constants.items() if sockets.inputs[id_] == REF}
    return StandardNode(
        node.op if node.supported else UNKNOWN,
        settings,
        {keys[id_]: value for id_, value in constants.items()},
        keys,
        {id_: value_key(id_, sockets.flow_outputs) for id_ in sockets.outputs},
        {key: target for key, each in pointers.items() if each and (target := target_of(each))},
    )


def _settings(node: Node, header: TreeHeader, target_of: TargetOf) -> Settings:
    op, config = REGISTRY[node.op], node.config
    found: Settings = {k: v for k, v in config.items() if isinstance(v, SettingValue)}
    if len(op.overloads) > 1:
        found["type"] = overload_key(node.sockets)
    if node.op in FREELY_TYPED:
        found["type"] = node.sockets.inputs[FREELY_TYPED[node.op]]
    if "pointer" in config:
        found["pointer"] = text = config["pointer"].text
        match = OWNER.match(text)
        if match and match[2].isdecimal() and (target := target_of(match[0])):
            path = text[match.end() + 1 :]
            if path[:1] not in ("/", ""):
                found |= {"target": target, "pointer": path}
    if "nodeIndex" in config:
        index = config["nodeIndex"]
        target = target_of(f"/nodes/{index}") if index >= 0 else None
        # -1 would mean Self, and every other negative index names no node either.
        found |= {"target": target, "nodeIndex": -1 if target else index if index >= 0 else -2}
    if "variable" in config or "variables" in config:
        indices = config.get("variables") or [config["variable"]]
        first, *more = (header.variables[each] for each in indices)
        found |= {"variable": first.name, "type": first.type}
        if more:
            found["more"] = write_pairs({each.name: each.type for each in more})
    if "event" in config:
        found["event"] = header.events[config["event"]].name
    if "cases" in config:
        found["cases"] = write_list([*map(str, config["cases"])])
    if "message" in config:
        found["message"] = message_text(config["message"])
        found["types"] = write_pairs(node.sockets.inputs)
    if op.open_sockets:
        types = {**node.sockets.outputs, **node.sockets.inputs}
        found["types"] = write_pairs({id_: types[id_] for id_ in op.open_sockets})
    if op.has_open_flows:
        found["flows"] = write_list(node.sockets.flow_outputs)
    type_ = str(found.get("type"))
    if type_.startswith(CUSTOM_PREFIX):
        found |= {"type": CUSTOM, "custom_type": int(type_.removeprefix(CUSTOM_PREFIX))}
    return found


def _unique(names: Iterable[str | None], noun: str, taken: Iterable[str] = ()) -> list[str]:
    used, found = set(taken), list[str]()
    for index, given in enumerate(names):
        name = (given or "").strip()[:48] or f"{noun} {index}"
        while name in used:
            name = f"{name}.{index}"
        used.add(name)
        found.append(name)
    return found


def _without(item: Mapping[str, Value], *keys: str) -> Json:
    return {key: value for key, value in item.items() if key not in keys}
