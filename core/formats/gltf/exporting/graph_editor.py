"""Edits a graph's JSON in any order, and sorts its nodes afterwards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from graphlib import TopologicalSorter

from ....ranked_order import ranked_order
from ..document import Json, dig
from .graph_writer import GraphWriter, Input


class GraphEditor(GraphWriter):
    """Makes a changed copy of a graph. Until `finish`, each original node keeps its index.

    A step is the JSON of a flow to a node's input.
    """

    def __init__(self, graph: Json) -> None:
        super().__init__(graph)
        self._nodes += self.originals
        self._earlier: dict[int, list[Json | None]] = defaultdict(list)
        self._ranks: dict[int, int] = {}
        self._by_op: dict[str, list[int]] = defaultdict(list)
        for index, node in enumerate(self.originals):
            self._by_op[self.op_of(node)].append(index)

    def using(self, *ops: str) -> Iterator[tuple[int, Json]]:
        """Yield each original node that has one of some operations, with its index."""
        indices = sorted(index for op in ops for index in self._by_op[op])
        return ((index, self.originals[index]) for index in indices)

    def node(self, index: int) -> Json:
        """Return an original or a new node."""
        return self._nodes[index]

    def variable(self, name: str, type_: str, *initial: bool | int | float) -> int:
        """Add a variable with the components of its value, or its default. Returns its index."""
        variables = self.graph.setdefault("variables", [])
        given = {"value": list(initial)} if initial else {}
        variables.append({"name": name, "type": self.type_index(type_), **given})
        return len(variables) - 1

    def get(self, variable: int) -> Json:
        """Return a link to the value of a variable."""
        return self.add("variable/get", {}, variable=variable)

    def read(self, pointer: str, type_: str) -> Json:
        """Return a link to the value of a property."""
        return self.add("pointer/get", {}, pointer=pointer, type=self.type_index(type_))

    def step(self, node: Json, **flows: Json | None) -> Json:
        """Add a node that `new_node` has made, with some output flows, and return a step."""
        if linked := {name: dict(flow) for name, flow in flows.items() if flow}:
            node["flows"] = linked
        self.append(node)
        return {"node": len(self._nodes) - 1}

    def assign(self, values: Mapping[int, Input], out: Json | None = None) -> Json:
        """Return a step that sets some variables at once."""
        inputs = {str(variable): value for variable, value in values.items()}
        return self.step(self.new_node("variable/set", inputs, variables=list(values)), out=out)

    def write(self, pointer: str, type_: str, value: Input) -> Json:
        """Return a step that sets a property."""
        type_index = self.type_index(type_)
        node = self.new_node("pointer/set", {"value": value}, pointer=pointer, type=type_index)
        return self.step(node)

    def branch(self, condition: Input, true: Json | None, false: Json | None = None) -> Json:
        """Return a step that runs one of two others."""
        node = self.new_node("flow/branch", {"condition": condition})
        return self.step(node, true=true, false=false)

    def sequence(self, *steps: Json | None) -> Json | None:
        """Return a step that runs those that are given, or None if none is."""
        given = [each for each in steps if each]
        if len(given) < 2:
            return dict(given[0]) if given else None
        flows = {f"{place:0{len(str(len(given)))}}": each for place, each in enumerate(given)}
        return self.step(self.new_node("flow/sequence", {}), **flows)

    def handle(self, op: str, *steps: Json | None, **settings: int) -> int:
        """Add a handler that runs before the original ones, and return its index."""
        return int(self.step(self.new_node(op, {}, **settings), out=self.sequence(*steps))["node"])

    def put_first(self, handlers: list[int]) -> None:
        """Move some original handlers to the beginning, in a new order."""
        self._ranks = {index: place - len(handlers) for place, index in enumerate(handlers)}

    def before(self, index: int, *steps: Json | None) -> None:
        """Run some steps each time before a node runs."""
        self._earlier[index] += steps

    def after(self, node: Json, socket: str, *steps: Json | None) -> None:
        """Run some steps first in one of a node's output flows."""
        if flow := self.sequence(*steps, node.get("flows", {}).get(socket)):
            node.setdefault("flows", {})[socket] = flow

    def readers(self) -> dict[tuple[int, str], list[Json]]:
        """Return the links of the nodes so far, by the index and socket of what they read."""
        found = defaultdict(list)
        for node in self._nodes:
            for link in node.get("values", {}).values():
                if "node" in link:
                    found[int(link["node"]), link.get("socket", "value")].append(link)
        return dict(found)

    def finish(self) -> Json:
        """Return the new graph, in which values come from earlier nodes and flows go to later."""
        flows = [each for node in self._nodes for each in node.get("flows", {}).values()]
        entries = {i: self.sequence(*steps, {"node": i}) for i, steps in self._earlier.items()}
        for flow in flows:
            if flow.get("socket", "in") == "in":
                flow.update(entries.get(int(flow["node"])) or {})
        order = self._order()
        places = {old: new for new, old in enumerate(order)}
        for node in self._nodes:
            for link in (*node.get("values", {}).values(), *node.get("flows", {}).values()):
                if "node" in link:
                    link["node"] = places[int(link["node"])]
        return self.graph | {"nodes": [self._nodes[each] for each in order]}

    def _order(self) -> list[int]:
        """Return the nodes in a valid order. The original handlers keep theirs."""
        sorter: TopologicalSorter[int] = TopologicalSorter()
        for index, node in enumerate(self._nodes):
            sources = (each for each in node.get("values", {}).values() if "node" in each)
            sorter.add(index, *(int(each["node"]) for each in sources))
            for flow in node.get("flows", {}).values():
                sorter.add(int(flow["node"]), index)
        return ranked_order(sorter, lambda i: self._ranks.get(i, int(i < len(self.originals))))


def mark(nodes: Iterable[Json], key: str) -> None:
    """Note in some nodes' extras that they have been rewritten, for a later export of the file."""
    for node in nodes:
        if isinstance(node.setdefault("extras", {}), dict):
            node["extras"][key] = True


def are_marked(nodes: Iterable[Json], key: str) -> bool:
    return all(dig(node, f"extras/{key}") for node in nodes)


def redirect(links: Iterable[Json], value: Json) -> None:
    """Make some links read what another reads."""
    for link in links:
        link.update(value)
