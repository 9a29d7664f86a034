"""Writes a compiled graph as JSON that is valid by the specification."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from ..formats.gltf.declarations import declaration_of
from ..formats.gltf.document import Json
from ..formats.gltf.upgrade import rewrite_to_specification
from ..graph import Constant, Graph, Link, Node
from ..ops.log import Piece
from ..runtime.operation import operation_of
from ..scene.model import SceneModel
from ..values import DEFAULTS, NULL, Value
from .setting_text import read_object
from .tables import GraphTables


def message_text(pieces: Iterable[Piece]) -> str:
    """Return the message of `debug/log` as a file has it."""
    return "".join(
        f"{{{text}}}" if is_parameter else text.replace("{", "{{").replace("}", "}}")
        for text, is_parameter in pieces
    )


def graph_json(
    tables: GraphTables,
    scene: SceneModel,
    extras: Json,
    settings_of: Callable[[int], Mapping[str, Value]],
) -> tuple[Json, list[int]]:
    """Return a graph's JSON, and for each of its nodes the graph node that it comes from.

    Raises FlowgraphError if an imported node cannot be upgraded.
    `extras` is what `Tree.extras` holds. `settings_of` gives the settings of the standard node
    that a graph node stands for, or none.
    """
    graph, writer = tables.graph, _GraphSerialiser(extras.get("types", {}))
    variables, events = extras.get("variables", {}), extras.get("events", {})
    found: Json = {
        "variables": [
            variables.get(name, {"name": name} if name else {}) | writer.literal(type_, initial)
            for name, type_, initial in graph.variables
        ],
        "events": [
            ({"id": id_} if id_ else {})
            | events.get(key.name if not key.pointer else None, {"name": name} if name else {})
            | _filled(values={k: writer.literal(*v[1:]) for k, v in values.items()})
            for key, (id_, name, values) in zip(tables.events, graph.events, strict=True)
        ],
        "nodes": [writer.node(node, settings_of(i)) for i, node in enumerate(graph.nodes)],
    }
    found = {"types": writer.types, "declarations": writer.declarations, **found}
    origins = rewrite_to_specification(found, _with_types(graph, writer), scene)
    return {**extras.get("graph", {}), **_filled(**found)}, origins


class _GraphSerialiser:
    """Writes nodes and values, and collects the types and declarations that they need."""

    def __init__(self, custom_types: Mapping[str, Json]) -> None:
        self.types: list[Json] = []
        self.declarations: list[Json] = []
        self.type_indices: dict[str, int] = {}
        self._custom_types = custom_types
        self._declared: dict[str, int] = {}

    def type(self, type_: str) -> int:
        if type_ not in self.type_indices:
            self.type_indices[type_] = len(self.types)
            signature = {"signature": type_ if type_ in DEFAULTS else "custom"}
            self.types.append(self._custom_types.get(type_, signature))
        return self.type_indices[type_]

    def literal(self, type_: str, value: Value) -> Json:
        if value == NULL:
            return {"type": self.type(type_)}
        return {"type": self.type(type_), "value": [*value] if type(value) is tuple else [value]}

    def node(self, node: Node, settings: Mapping[str, Value]) -> Json:
        config = {name: self._items(name, value) for name, value in node.config.items()}
        values = {
            name: self.literal(node.sockets.inputs[name], source.value)
            if isinstance(source, Constant)
            else _link(source, "value")
            for name, source in node.inputs.items()
        }
        parts = _filled(
            configuration={name: {"value": items} for name, items in config.items() if items},
            values=values,
            flows={name: _link(link, "in") for name, link in node.flows.items()},
        )
        declaration = self._declare(node, settings.get("extension", ""))
        return {**read_object(settings.get("extras", "")), "declaration": declaration, **parts}

    def _items(self, name: str, value: Value) -> list[Value]:
        if name == "type":
            return [self.type(value)]
        if name == "pointer":
            return [value.text]
        if name == "message":
            return [message_text(value)]
        return [*value] if isinstance(value, tuple) else [value]

    def _declare(self, node: Node, extension: str) -> int:
        key = node.op if node.supported else repr((node.op, extension, node.sockets[:2]))
        if node.op == "flow/log" or operation_of(node).open_sockets:
            key += repr(node.sockets[:2])
        if key not in self._declared:
            self._declared[key] = len(self.declarations)
            declaration = declaration_of(node.op, self.type, node.sockets)
            if not node.supported:
                declaration = {"op": node.op, "extension": extension}
            if "extension" in declaration:
                inputs, outputs = (
                    {name: {"type": self.type(type_)} for name, type_ in side.items()}
                    for side in (node.sockets.inputs, node.sockets.outputs)
                )
                declaration |= _filled(inputValueSockets=inputs, outputValueSockets=outputs)
            self.declarations.append(declaration)
        return self._declared[key]


def _with_types(graph: Graph, writer: _GraphSerialiser) -> Graph:
    """Return a graph whose unsupported nodes number their custom types as the JSON does."""

    def renumbered(node: Node) -> Node:
        inputs = {
            name: type_ if type_ in DEFAULTS else f"custom type {writer.type_indices[type_]}"
            for name, type_ in node.sockets.inputs.items()
        }
        return replace(node, sockets=node.sockets._replace(inputs=inputs))

    return replace(
        graph, nodes=[each if each.supported else renumbered(each) for each in graph.nodes]
    )


def _link(link: Link, usual: str) -> Json:
    return (
        {"node": link.node} if link.socket == usual else {"node": link.node, "socket": link.socket}
    )


def _filled(**parts: Value) -> Json:
    """Return the parts that are not empty, since glTF allows no empty array or object."""
    return {key: part for key, part in parts.items() if part}
