"""Makes interactive glTF from Python: as an Asset to play, or as a file.

A Python value stands for an inline value of the matching type, a string for a reference, and a
node or `node["socket"]` for a link.
"""

from __future__ import annotations

import base64
import json
import math
import re
import struct
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from ...asset import Asset
from ...graph import Sockets
from ...ranked_order import ranked_order
from ...runtime.operation import REGISTRY
from ...values import DYNAMIC, STRING
from .declarations import declaration_of
from .document import EXTENSION, Json, parse_document
from .faults import Faults
from .read_only_properties import DocumentStructure
from .reader import read, read_graph

TYPES = ["bool", "int", "float", "float2", "float3", "float4"]
TYPES += ["float2x2", "float3x3", "float4x4", "ref"]
"""A graph with sockets of type `string` or `any` has one more, of the signature `custom`."""
BY_WIDTH = {2: "float2", 3: "float3", 4: "float4", 9: "float3x3", 16: "float4x4"}
COMPONENTS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
LINEAR = {"p1": (1 / 3, 1 / 3), "p2": (2 / 3, 2 / 3)}


class Typed(NamedTuple):
    """A value with an explicit type. Without a value, it is the type's default."""

    type: str
    value: Any = None


class BuilderSocket(NamedTuple):
    """A named socket of a `BuilderNode`."""

    node: BuilderNode
    name: str


@dataclass(eq=False)
class BuilderNode:
    """A node of the graph that a `Builder` is making. `node["name"]` is one of its sockets."""

    op: str
    config: Json
    inputs: Json
    index: int
    """The node's index, which is final only once the file is built."""
    flows: dict[str, BuilderSocket] = field(default_factory=dict)

    def __getitem__(self, name: str) -> BuilderSocket:
        return BuilderSocket(self, name)

    def to(
        self, *chain: BuilderNode | BuilderSocket, **flows: BuilderNode | BuilderSocket
    ) -> BuilderNode:
        """Link the named flows, and run a chain of nodes from `out` to `out`."""
        if chain:
            flows["out"] = first = chain[0]
            (first if isinstance(first, BuilderNode) else first.node).to(*chain[1:])
        self.flows |= {k: v["in"] if isinstance(v, BuilderNode) else v for k, v in flows.items()}
        return self


def type_of(value: Any) -> str:
    """Return the graph type that a Python value stands for."""
    if isinstance(value, Typed):
        return value.type
    if isinstance(value, tuple):
        return BY_WIDTH[len(value)]
    return "ref" if isinstance(value, str) else type(value).__name__


def _type_index(type_: str) -> int:
    return TYPES.index(type_) if type_ in TYPES else len(TYPES)


def _literal(given: Any) -> Json:
    value = given.value if isinstance(given, Typed) else given
    items = list(value) if isinstance(value, tuple) else [value]
    return {"type": _type_index(type_of(given))} | ({} if value is None else {"value": items})


class Builder:
    """Builds a glTF asset with one graph. Keyword arguments become top-level glTF properties."""

    def __init__(self, **root: Any) -> None:
        self.root: Json = {"asset": {"version": "2.0"}, **root}
        self.nodes: list[BuilderNode] = []
        self.variables: list[Json] = []
        self.events: list[Json] = []
        self._data = bytearray()

    def add(self, collection: str, item: Json) -> int:
        """Append an item to one of the asset's top-level arrays, and return its index."""
        self.root.setdefault(collection, []).append(item)
        return len(self.root[collection]) - 1

    def accessor(self, rows: Sequence[Any], code: str = "f", **extra: Any) -> int:
        """Add an accessor with its data, and return its index. `code` is as for `struct`."""
        rows = [row if isinstance(row, tuple) else (row,) for row in rows]
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        columns = list(zip(*struct.iter_unpack(f"<{len(rows[0])}{code}", data), strict=True))
        view = {"buffer": 0, "byteOffset": len(self._data), "byteLength": len(data)}
        self._data += data + bytes(-len(data) % 4)
        accessor = {
            "bufferView": self.add("bufferViews", view),
            "componentType": COMPONENTS[code],
            "count": len(rows),
            "type": {1: "SCALAR", 16: "MAT4"}.get(len(columns), f"VEC{len(columns)}"),
            "min": list(map(min, columns)),
            "max": list(map(max, columns)),
        }
        return self.add("accessors", accessor | extra)

    def animation(
        self, pointer: str, times: Sequence[float], output: Any, mode: str = "LINEAR"
    ) -> str:
        """Add an animation of one channel, from values or an accessor. Returns its reference."""
        target: Json = {
            "path": "pointer",
            "extensions": {"KHR_animation_pointer": {"pointer": pointer}},
        }
        match pointer.split("/"):
            case ["", "nodes", node, path]:
                target = {"node": int(node), "path": path}
        output = output if isinstance(output, int) else self.accessor(output)
        sampler = {"input": self.accessor(times), "output": output, "interpolation": mode}
        animation = {"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}
        return f"/animations/{self.add('animations', animation)}"

    def variable(self, name: str, initial: Any) -> int:
        """Add a variable, and return its index."""
        self.variables.append({"name": name, **_literal(initial)})
        return len(self.variables) - 1

    def event(self, id_: str | None, **values: Any) -> int:
        """Add a custom event with its initial values, and return its index."""
        event: Json = {} if id_ is None else {"id": id_}
        declared = {name: _literal(value) for name, value in values.items()}
        self.events.append(event | ({"values": declared} if values else {}))
        return len(self.events) - 1

    def node(self, op: str, config: Json | None = None, /, **inputs: Any) -> BuilderNode:
        """Add a node with an operation, a configuration and inputs."""
        known = REGISTRY.get(op)
        if known and known.is_custom and isinstance(known.sockets, Sockets):
            usual = {k: v for k, v in known.defaults.items() if k in known.sockets.inputs}
            inputs, texts = usual | inputs, known.open_sockets
            inputs |= {
                k: Typed(STRING, v) for k, v in inputs.items() if k in texts and type(v) is str
            }
        linked = {name: self._source(value) for name, value in inputs.items()}
        self.nodes.append(BuilderNode(op, config or {}, linked, len(self.nodes)))
        return self.nodes[-1]

    def math(self, name: str, *operands: Any) -> BuilderNode:
        """Add a `math/` node, whose operands go to the inputs a, b, c and so on."""
        return self.node(f"math/{name}", **dict(zip("abcdefghijklmnop", operands, strict=False)))

    def get(self, variable: int) -> BuilderNode:
        """Add a node that reads a variable."""
        return self.node("variable/get", {"variable": variable})

    def set(self, variable: int, value: Any) -> BuilderNode:
        """Add a node that sets a variable."""
        return self.node("variable/set", {"variables": variable}, **{str(variable): value})

    def pointer(self, op: str, pointer: str, type_: str, /, **inputs: Any) -> BuilderNode:
        """Add a `pointer/` node. `op` is get, set or interpolate."""
        return self.node(
            f"pointer/{op}", {"pointer": pointer, "type": TYPES.index(type_)}, **inputs
        )

    def assign(self, pointer: str, value: Any) -> BuilderNode:
        """Add a node that sets a property to a constant."""
        return self.pointer("set", pointer, type_of(value), value=value)

    def log(self, message: str, /, **inputs: Any) -> BuilderNode:
        """Add a node that logs a message, in which `{name}` stands for an input."""
        return self.node("debug/log", {"message": message, "severity": 0}, **inputs)

    def sequence(self, *steps: BuilderNode | BuilderSocket) -> BuilderNode:
        """Add a node that runs some nodes one after another."""
        return self.node("flow/sequence").to(**{f"{i:05}": step for i, step in enumerate(steps)})

    def asset(self) -> Asset:
        """Return what `load` would make of the file. Faults in the graph are its diagnostics."""
        return read(parse_document(json.dumps(self.json()).encode()), strict=True)

    def json(self) -> Json:
        """Return the file as the JSON of a .gltf, with its buffer embedded."""
        root = self._root()
        if self._data:
            data = base64.b64encode(self._data).decode()
            root["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{data}"
        return root

    def save(self, path: str | Path) -> Path:
        """Write a .glb."""
        text = json.dumps(self._root(), separators=(",", ":")).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self._data))]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks if data)
        (path := Path(path)).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return path

    def _source(self, value: Any) -> Any:
        """Return an input's socket or constant. JSON has no NaN or infinity, so nodes make them."""
        if isinstance(value, float) and not math.isfinite(value):
            special = self.math("NaN" if math.isnan(value) else "Inf")
            value = self.math("neg", special) if value < 0 else special
        if type(value) is tuple and not all(map(math.isfinite, value)):
            value = self.math(f"combine{type_of(value)[5:]}", *map(float, value))
        return value["value"] if isinstance(value, BuilderNode) else value

    def _root(self) -> Json:
        root: Json = json.loads(json.dumps(self.root))
        if self.nodes:
            root.setdefault("extensions", {})[EXTENSION] = {"graphs": [self._graph()]}
        if self._data:
            root["buffers"] = [{"byteLength": len(self._data)}]
        if "nodes" in root and "scenes" not in root:
            children = {child for node in root["nodes"] for child in node.get("children", ())}
            roots = [index for index in range(len(root["nodes"])) if index not in children]
            root |= {"scene": 0, "scenes": [{"nodes": roots}]}
        declared = {
            declaration_of(op, _type_index).get("extension")
            for op in {node.op for node in self.nodes}
        }
        if used := sorted({*re.findall(r"KHR_[a-z_]+", json.dumps(root)), *filter(None, declared)}):
            root.setdefault("extensionsUsed", used)
        return root

    def _graph(self) -> Json:
        self._sort()
        ops = {op: index for index, op in enumerate(dict.fromkeys(node.op for node in self.nodes))}
        graph: Json = {
            "types": [{"signature": type_} for type_ in TYPES],
            "variables": self.variables,
            "events": self.events,
            "declarations": [declaration_of(op, _type_index) for op in ops],
            "nodes": [_node(node, ops[node.op]) for node in self.nodes],
        }
        if any(op in REGISTRY and REGISTRY[op].open_sockets for op in ops):
            graph["types"].append({"signature": "custom"})
            self._declare_open_inputs(graph)
        return deepcopy({key: items for key, items in graph.items() if items})

    def _declare_open_inputs(self, graph: Json) -> None:
        """Declare each node that has inputs of type `any` with the types that it is given."""
        declarations = graph["declarations"]
        for node, written in zip(self.nodes, graph["nodes"], strict=True):
            known = REGISTRY.get(node.op)
            if not known or DYNAMIC not in known.open_sockets.values():
                continue
            given = {name: _type_at(graph, source) for name, source in node.inputs.items()}
            declared = declaration_of(node.op, _type_index, known.typed_sockets(given, {}))
            if declared not in declarations:
                declarations.append(declared)
            written["declaration"] = declarations.index(declared)

    def _sort(self) -> None:
        """Order the nodes so that values come from earlier ones, and flows go to later ones."""
        sorter: TopologicalSorter[int] = TopologicalSorter()
        for node in self.nodes:
            sources = (s.node.index for s in node.inputs.values() if isinstance(s, BuilderSocket))
            sorter.add(node.index, *sources)
            for flow in node.flows.values():
                sorter.add(flow.node.index, node.index)
        self.nodes = [self.nodes[index] for index in ranked_order(sorter, lambda index: index)]
        for index, node in enumerate(self.nodes):
            node.index = index


def _type_at(graph: Json, source: Any) -> str:
    """Return the type of a constant, or of an output of one of a graph's earlier nodes."""
    if not isinstance(source, BuilderSocket):
        return type_of(source)
    earlier = graph["nodes"][: source.node.index + 1]
    nodes = [{key: part for key, part in each.items() if key != "flows"} for each in earlier]
    part = {key: items for key, items in (graph | {"nodes": nodes}).items() if items}
    found = read_graph(part, "", DocumentStructure({}), Faults(), None)
    return found.nodes[-1].sockets.outputs.get(source.name, DYNAMIC) if found else DYNAMIC


def _node(node: BuilderNode, declaration: int) -> Json:
    def link(socket: BuilderSocket) -> Json:
        return {"node": socket.node.index, "socket": socket.name}

    parts = {
        "configuration": {
            k: {"value": v if isinstance(v, list) else [v]} for k, v in node.config.items()
        },
        "values": {
            k: link(v) if isinstance(v, BuilderSocket) else _literal(v)
            for k, v in node.inputs.items()
        },
        "flows": {name: link(target) for name, target in node.flows.items()},
    }
    return {"declaration": declaration} | {key: part for key, part in parts.items() if part}
