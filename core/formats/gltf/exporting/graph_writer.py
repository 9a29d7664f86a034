"""Copies the nodes of a graph's JSON in order, with new nodes among them."""

from collections.abc import Callable, Mapping

from ....ops import REGISTRY
from ....values import BOOL, FLOAT, INT, REF
from ..declarations import declaration_of
from ..document import Json
from .copying import copy_json

Input = Json | bool | int | float | str
"""A link or an inline value as JSON, or a Python value for an inline one. A string is a ref."""
SCALARS = {bool: BOOL, int: INT, float: FLOAT, str: REF}


def setting(node: Json, name: str) -> object:
    """Return the first item of one of a node's configuration properties, or None."""
    items = node.get("configuration", {}).get(name, {}).get("value")
    return items[0] if items else None


def configuration(**settings: object) -> Json:
    """Return a node's configuration. A value that is not a list is the only item of one."""
    return {
        name: {"value": value if isinstance(value, list) else [value]}
        for name, value in settings.items()
    }


def output(link: Json, socket: str) -> Json:
    """Return a link to another output of the node that a link reads."""
    return {"node": link["node"], "socket": socket}


class GraphWriter:
    """Makes a changed copy of a graph.

    For each of `originals` in turn, call `relink`, add the nodes that it needs, and then `keep` it.
    """

    def __init__(self, graph: Json) -> None:
        self.graph = copy_json(graph)
        self.originals: list[Json] = self.graph.get("nodes", [])
        self._flows = [flow for node in self.originals for flow in node.get("flows", {}).values()]
        self._nodes: list[Json] = []
        self._places: list[int] = []
        """The new index of each original node."""
        self._replacements: dict[tuple[int, str], Callable[[], Json]] = {}
        self._replaced: dict[tuple[int, str], Json] = {}
        self._declared = {
            each["op"]: index
            for index, each in enumerate(self.graph.get("declarations", ()))
            if each.get("extension") == getattr(REGISTRY.get(each["op"]), "extension", None)
        }

    def op_of(self, node: Json) -> str:
        """Return the name of a node's operation."""
        return str(self.graph["declarations"][int(node["declaration"])]["op"])

    def signature(self, index: object) -> str | None:
        """Return the signature of the type at an index, or None if that is not a number."""
        if not isinstance(index, int | float):
            return None
        return str(self.graph["types"][int(index)]["signature"])

    def type_index(self, signature: str) -> int:
        """Return the index of a type, which is added if the graph lacks it."""
        types = self.graph.setdefault("types", [])
        for index, each in enumerate(types):
            if each["signature"] == signature:
                return index
        types.append({"signature": signature})
        return len(types) - 1

    def value(self, given: Input) -> Json:
        """Return an input as JSON of its own."""
        if isinstance(given, dict):
            return copy_json(given)
        inline = {"type": self.type_index(SCALARS[type(given)])}
        return inline if given == "" else inline | {"value": [given]}

    def add(self, op: str, inputs: Mapping[str, Input], **settings: object) -> Json:
        """Add a node of a core operation, and return a link to its `value` output."""
        self.append(self.new_node(op, inputs, **settings))
        return {"node": len(self._nodes) - 1, "socket": "value"}

    def append(self, new: Json) -> Json:
        """Add a node that `new_node` has made, and return it."""
        self._nodes.append(new)
        return new

    def insert_after(self, node: Json, new: Json, socket: str) -> None:
        """Add a new node into the `out` flow of one that is written. It goes on by `socket`."""
        if flow := node.setdefault("flows", {}).get("out"):
            new["flows"] = {socket: flow}
        node["flows"]["out"] = {"node": len(self._nodes), "socket": "in"}
        self._nodes.append(new)

    def new_node(self, op: str, inputs: Mapping[str, Input], **settings: object) -> Json:
        """Return a node of a core operation, without adding it."""
        if op not in self._declared:
            declarations = self.graph.setdefault("declarations", [])
            self._declared[op] = len(declarations)
            declarations.append(declaration_of(op, self.type_index))
        node: Json = {"declaration": self._declared[op]}
        if settings:
            node["configuration"] = configuration(**settings)
        if inputs:
            node["values"] = {name: self.value(each) for name, each in inputs.items()}
        return node

    def math(self, name: str, *operands: Input) -> Json:
        """Add a `math/` node, whose operands go to the inputs a, b, c and d."""
        return self.add(f"math/{name}", dict(zip("abcd", operands, strict=False)))

    def select(self, condition: Input, a: Input, b: Input) -> Json:
        """Add a node that gives a if the condition is true, and otherwise b."""
        return self.add("math/select", {"condition": condition, "a": a, "b": b})

    def switch(self, selection: Input, cases: Mapping[int, Input], default: Input) -> Json:
        """Add a `math/switch`. Babylon.js gives the default in place of a case that is zero."""
        inputs = {"selection": selection, "default": default}
        inputs |= {str(case): each for case, each in cases.items()}
        return self.add("math/switch", inputs, cases=list(cases))

    def relink(self, node: Json) -> None:
        """Make an original node's inputs read the nodes as they have been written."""
        for name, given in node.get("values", {}).items():
            if "node" not in given:
                continue
            key = int(given["node"]), given.get("socket", "value")
            if key in self._replacements:
                self._replaced[key] = self._replacements.pop(key)()
            if key in self._replaced:
                node["values"][name] = self.value(self._replaced[key])
            else:
                given["node"] = self._places[key[0]]

    def keep(self, node: Json) -> Json:
        """Write the next original node, and return a link to its `value` output."""
        self._places.append(len(self._nodes))
        self._nodes.append(node)
        return {"node": self._places[-1], "socket": "value"}

    def replace_output(self, socket: str, make: Callable[[], Json]) -> None:
        """Give those that read an output of the node last kept what `make` returns in its place.

        `make` is called once, and only if the output is read.
        """
        self._replacements[len(self._places) - 1, socket] = make

    def finish(self) -> Json:
        """Return the new graph."""
        for flow in self._flows:
            flow["node"] = self._places[int(flow["node"])]
        return self.graph | {"nodes": self._nodes} if self._nodes else self.graph
