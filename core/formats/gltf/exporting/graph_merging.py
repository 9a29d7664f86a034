"""Merges graphs into one that behaves as they do side by side."""

import json
from collections.abc import Container, Iterator, Sequence
from copy import deepcopy

from ....diagnostics import error, quote
from ..document import Json
from .propagation import BROADCASTS, OWN_EVENTS, confine_stops
from .shared_events import EventTable, share_events

ARRAYS = ("types", "variables", "events", "declarations", "nodes")
SOCKET_LISTS = ("inputValueSockets", "outputValueSockets")


def merge_graphs(graphs: Sequence[Json], confined: Container[str] = BROADCASTS) -> Json:
    """Return one graph for several valid ones, which are fitted to the same file.

    Variables and nodes follow each other in the order of the graphs. Events with the same id
    become one, unless the id starts with an underscore. Raises FlowgraphError where the graphs
    give one event value, or one output of an operation, different types.

    A graph stops the events of the handlers in `confined` only for itself.
    """
    if len(graphs) == 1:
        return deepcopy(graphs[0])
    merger = _GraphMerger(graphs)
    earlier = (confine_stops(each, confined) for each in graphs[:-1])
    for graph in share_events([*earlier, *graphs[-1:]]):
        merger.add(graph)
    return merger.finish()


def merge_graphs_of_file(graphs: Sequence[Json]) -> Json:
    """Merge the graphs of one file. They hear a custom event together, so each can stop it."""
    return merge_graphs(graphs, OWN_EVENTS)


def _typed_parts(graph: Json) -> Iterator[Json]:
    """Yield each object of a graph that may have a `type` index."""
    yield from graph.get("variables", ())
    for owner in (*graph.get("events", ()), *graph.get("nodes", ())):
        yield from owner.get("values", {}).values()
    for declaration in graph.get("declarations", ()):
        for key in SOCKET_LISTS:
            yield from declaration.get(key, {}).values()


def _renumber(node: Json, name: str, indices: Sequence[int]) -> None:
    """Renumber the indices in one of a node's configuration properties."""
    setting = node["configuration"][name]
    setting["value"] = [indices[int(index)] for index in setting["value"]]


class _GraphMerger:
    def __init__(self, graphs: Sequence[Json]) -> None:
        self._others: Json = {}
        """The name, extras and extensions. Where graphs differ in them, the first has its way."""
        self._types: list[Json] = []
        self._variables: list[Json] = []
        self._events = EventTable(graphs)
        self._declarations: list[Json] = []
        self._nodes: list[Json] = []
        self._type_indices: dict[str, int] = {}
        self._declaration_indices: dict[tuple[object, ...], int] = {}

    def add(self, graph: Json) -> None:
        """Take a graph's parts, which are changed in place."""
        types = list(map(self._type_index, graph.get("types", ())))
        for part in _typed_parts(graph):
            if "type" in part:
                part["type"] = types[int(part["type"])]
        first_variable, first_node = len(self._variables), len(self._nodes)
        self._variables += graph.get("variables", ())
        variables = range(first_variable, len(self._variables))
        events = list(map(self._events.add, graph.get("events", ())))
        declarations = list(map(self._declaration_index, graph.get("declarations", ())))
        for node in graph.get("nodes", ()):
            node["declaration"] = declarations[int(node["declaration"])]
            for link in (*node.get("values", {}).values(), *node.get("flows", {}).values()):
                if "node" in link:
                    link["node"] = first_node + int(link["node"])
            match self._declarations[node["declaration"]]["op"]:
                case "pointer/get" | "pointer/set" | "pointer/interpolate":
                    _renumber(node, "type", types)
                case "event/send" | "event/receive":
                    _renumber(node, "event", events)
                case "variable/get" | "variable/interpolate":
                    _renumber(node, "variable", variables)
                case "variable/set":
                    own = map(int, node["configuration"]["variables"]["value"])
                    node["values"] = {str(variables[i]): node["values"][str(i)] for i in own}
                    _renumber(node, "variables", variables)
            self._nodes.append(node)
        for key in [key for key in graph if key not in ARRAYS]:
            kept = self._others.setdefault(key, graph[key])
            if isinstance(kept, dict) and isinstance(graph[key], dict):
                self._others[key] = graph[key] | kept

    def finish(self) -> Json:
        parts = self._types, self._variables, self._events.events, self._declarations, self._nodes
        return self._others | {key: part for key, part in zip(ARRAYS, parts, strict=True) if part}

    def _type_index(self, type_: Json) -> int:
        is_custom = type_["signature"] == "custom"
        key = json.dumps(type_, sort_keys=True) if is_custom else type_["signature"]
        if key not in self._type_indices:
            self._type_indices[key] = len(self._types)
            self._types.append(type_)
        return self._type_indices[key]

    def _declaration_index(self, declaration: Json) -> int:
        inputs = declaration.get("inputValueSockets", {})
        typed_inputs = frozenset((name, each["type"]) for name, each in inputs.items())
        key = declaration["op"], declaration.get("extension"), typed_inputs
        if key not in self._declaration_indices:
            self._declaration_indices[key] = len(self._declarations)
            self._declarations.append(declaration)
        kept = self._declarations[self._declaration_indices[key]]
        for name, socket in declaration.get("outputValueSockets", {}).items():
            outputs = kept.setdefault("outputValueSockets", {})
            if outputs.setdefault(name, socket)["type"] != socket["type"]:
                raise error(
                    "not-exported",
                    f"Two graphs give the output {quote(name)} of {quote(declaration['op'])} "
                    "different types, so they cannot be merged. Play and export them separately.",
                )
        return self._declaration_indices[key]
