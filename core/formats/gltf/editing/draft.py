"""Keeps an edited graph's JSON and its `Graph` in step, at a cost that follows the edit's size."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ....diagnostics import Diagnostic, FlowgraphError, quote
from ....graph import Graph, Node, Sockets
from ....ops import REGISTRY
from ....runtime.operation import ADAPTERS
from ....scene.model import SceneModel
from ....values import NULL, REF
from ..declarations import declaration_of
from ..document import Json
from ..faults import Faults
from ..graph_header import GraphHeader
from ..reader import SCHEDULE, TRAITS
from ..upgrade.rewriter import links
from .constants import fitting
from .resolving import resolve

ORIGIN, SPARE, DELETED = "flowgraphOrigin", "flowgraphSpare", "flowgraphDeleted"
"""Keys that only a draft has: on a node that a repair added, on a node for the constants that its
links have replaced, and on a variable or event.
"""


class Draft:
    """Indices never change: a node that is deleted leaves None in its place."""

    def __init__(self, location: str, scene: SceneModel) -> None:
        self.scene = scene
        self.header: Json = {}
        """All of the graph's JSON but its nodes."""
        self.nodes: list[Json | None] = []
        self.graph = Graph(TRAITS, SCHEDULE, location)
        self.changed: set[int] = set()
        """The nodes that have been replaced since someone last emptied this."""
        self.readers: dict[int, set[int]] = defaultdict(set)
        self.entering: dict[int, set[int]] = defaultdict(set)
        self._faults: dict[int, str] = {}
        self._cycles: dict[int, list[int]] = {}
        self.set_header({})

    def fault(self, index: int) -> str:
        if cycle := self._cycles.get(index):
            return f"The links of nodes {quote(cycle)[1:-1]} form a cycle."
        return self._faults.get(index, "")

    @property
    def diagnostics(self) -> list[Diagnostic]:
        graph = self.graph
        return [
            Diagnostic(
                "unfinished", "error", f"At {graph.describe(i)}: {self.fault(i)}", graph.locate(i)
            )
            for i in sorted({*self._faults, *self._cycles})
        ]

    def playable(self) -> Graph:
        """As it is now, with the same indices. Raises FlowgraphError while it has a fault."""
        if found := self.diagnostics:
            raise FlowgraphError(*found)
        nodes = self.graph.nodes.copy()
        order = TopologicalSorter(
            {i: node.input_nodes for i, node in enumerate(nodes)}
        ).static_order()
        return replace(self.graph, nodes=nodes, order=list(order))

    def set_header(self, header: Json, adapts: bool = False) -> None:
        graph, before = self.graph, self._shapes()
        self.header, graph.variables, graph.events = header, [], []
        self.tables = tables = GraphHeader(header, graph, Faults(), self._reference, None)
        for index, (source, read) in enumerate(
            zip(header.get("declarations", ()), tables.declarations, strict=True)
        ):
            if read and source.get("extension") == ADAPTERS:
                tables.declarations[index] = read._replace(op=REGISTRY[read.name])
        after = self._shapes()
        if retyped := {key for key, shape in before.items() if after.get(key, shape) != shape}:
            self._resolve([i for key in retyped for i in self.users(*key)], adapts)

    def users(self, kind: str, index: int) -> list[int]:
        """The nodes that name a `variable` or an `event`."""
        configs = enumerate(node.config for node in self.graph.nodes)
        return [i for i, c in configs if c.get(kind) == index or index in c.get(f"{kind}s", ())]

    def put(self, changes: Mapping[int, Json | None], adapts: bool = False) -> None:
        """Replace, add or delete nodes. If it `adapts`, constants get the types they need."""
        nodes = self.nodes
        for index in range(len(nodes), max(changes, default=-1) + 1):
            nodes.append(None)
            self.graph.nodes.append(_absent(index))
        rewired = []
        for index, node in changes.items():
            old, nodes[index] = nodes[index], node
            for key, ends in (("values", self.readers), ("flows", self.entering)):
                before, after = ({int(x["node"]) for x in links(n or {}, key)} for n in (old, node))
                for other in before - after:
                    ends[other].discard(index)
                for other in after - before:
                    ends[other].add(index)
                rewired += [index] * (before != after)
        self.changed.update(changes)
        self._resolve([*sorted(changes), *self._find_cycles(rewired)], adapts)

    def accepts(self, source: Json) -> bool:
        """Whether the header has all that a node's JSON names, as it may not after an undo."""
        values = source.get("values", {}).values()
        has_types = all(each.get("type", 0) < len(self.tables.types) for each in values)
        return has_types and source["declaration"] < len(self.tables.declarations)

    def trim(self, count: int) -> None:
        """Forget the places past the first so many, all of which are empty."""
        del self.nodes[count:], self.graph.nodes[count:]

    def type_index(self, signature: str) -> int:
        if signature not in self.tables.types:
            self._append("types", {"signature": signature})
        return self.tables.types.index(signature)

    def declare(self, op: str) -> int:
        for index, each in enumerate(self.tables.declarations):
            if each and each.op and each.name == op:
                return index
        return self._append("declarations", declaration_of(op, self.type_index))

    def _append(self, key: str, item: Json) -> int:
        self.set_header({**self.header, key: [*self.header.get(key, ()), item]})
        return len(self.header[key]) - 1

    def _shapes(self) -> dict[tuple[str, int], object]:
        variables = {("variable", i): each.type for i, each in enumerate(self.graph.variables)}
        events = enumerate(self.graph.events)
        return {
            **variables,
            **{("event", i): [(n, v.type) for n, v in each.values.items()] for i, each in events},
        }

    def _reference(self, pointer: str) -> str:
        return str(self.scene.fixed_value(pointer, REF) or NULL)

    def _resolve(self, indices: Iterable[int], adapts: bool) -> None:
        pending = deque(dict.fromkeys(indices))
        waiting, turns = set(pending), defaultdict[int, int](int)
        while pending:
            index = pending.popleft()
            waiting.remove(index)
            outputs = self.graph.nodes[index].sockets.outputs
            self._resolve_one(index, adapts)
            turns[index] += 1
            is_circling = index in self._cycles and turns[index] > 2
            if self.graph.nodes[index].sockets.outputs != outputs and not is_circling:
                readers = sorted(self.readers[index] - waiting)
                pending += readers
                waiting.update(readers)

    def _resolve_one(self, index: int, adapts: bool) -> None:
        self._faults.pop(index, None)
        source = self.nodes[index]
        if source is None:
            self.graph.nodes[index] = _absent(index)
            return
        origin = source.get(ORIGIN, index)
        node, fault, misfits = resolve(source, origin, self.graph, self.tables)
        if misfits and adapts:
            values = dict(source.get("values", {}))
            for name, type_ in misfits.items():
                old = values.get(name) or source.get(SPARE, {}).get(name, {})
                values[name] = fitting(self.type_index(type_), type_, name, old)
            source = self.nodes[index] = {**source, "values": values}
            self.changed.add(index)
            node, fault, _ = resolve(source, origin, self.graph, self.tables)
        self.graph.nodes[index] = node
        if fault:
            self._faults[index] = fault

    def _find_cycles(self, rewired: list[int]) -> list[int]:
        """A file has values come from earlier nodes and flows go to later ones, so the two kinds
        of link count together. Returns the nodes that are in a cycle no longer.
        """
        if not rewired:
            return []
        pending, before, later = [*rewired, *self._cycles], self._cycles, dict[int, list[int]]()
        while pending:
            if (index := pending.pop()) not in later:
                flows = links(self.nodes[index] or {}, "flows")
                later[index] = [*self.readers[index], *(int(each["node"]) for each in flows)]
                pending += later[index]
        self._cycles = {}
        while True:
            try:
                TopologicalSorter(later).prepare()
            except CycleError as found:
                members = sorted(set(found.args[1]))
                self._cycles.update(dict.fromkeys(members, members))
                later.update(dict.fromkeys(members, []))  # noqa: RUF024 (never changed)
            else:
                return sorted(before.keys() - self._cycles.keys())


def living(header: Json, kind: str) -> list[int]:
    """The index of each `variable` or `event` that has not been deleted."""
    return [index for index, each in enumerate(header.get(f"{kind}s", ())) if DELETED not in each]


def _absent(index: int) -> Node:
    return Node("", Sockets(), {}, {}, {}, index, supported=False)
