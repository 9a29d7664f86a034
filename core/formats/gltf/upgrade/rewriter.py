"""Edits a repaired graph's JSON, and puts its nodes in the order that the specification wants."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from ....diagnostics import FlowgraphError, error, quote
from ....graph import Graph
from ....ranked_order import ranked_order
from ....runtime.operation import ADAPTERS
from ....values import DEFAULTS, Value
from ..document import Json

HANDLER = ("event/on", "event/receive")


class GraphRewriter:
    """Edits a graph's JSON, `source`. `graph` was read from it, and has the same indices."""

    def __init__(self, source: Json, graph: Graph) -> None:
        self.source, self.graph = source, graph
        self.nodes: list[Json] = source.setdefault("nodes", [])
        self._declarations: list[Json] = source.setdefault("declarations", [])
        self._places = [
            (node.origin, node.origin == index) for index, node in enumerate(graph.nodes)
        ]
        """For each node, where it would best stand: just before the file's node that it serves."""

    def refusal(self, why: str, node: int) -> FlowgraphError:
        """Return the error for a node that cannot be upgraded faithfully."""
        return error("no-faithful-repair", why, self.graph.locate(node))

    def type(self, signature: str) -> int:
        """Return the index of a type, which is added if the graph lacks it."""
        types = self.source.setdefault("types", [])
        if signature not in DEFAULTS:
            return int(signature.rpartition(" ")[2])
        if all(each["signature"] != signature for each in types):
            types.append({"signature": signature})
        return [each["signature"] for each in types].index(signature)

    def inline(self, signature: str, value: Value = None) -> Json:
        """Return the JSON of a constant input. Without a value, it is the type's default."""
        return {"type": self.type(signature)} | ({} if value is None else {"value": [value]})

    def add(self, op: str, place: int, config: Json | None = None, /, **values: Json) -> Json:
        """Add a core node near one of the file's, and return a link to it."""
        settings = {name: {"value": items} for name, items in (config or {}).items()}
        parts = {"configuration": settings, "values": {k: dict(v) for k, v in values.items()}}
        self.nodes.append(
            {"declaration": self._declare({"op": op})} | {k: v for k, v in parts.items() if v}
        )
        self._places.append((place, False))
        return {"node": len(self.nodes) - 1}

    def declare_unsupported_inputs(self) -> None:
        """Give an unsupported operation a declaration for each set of types that it is given."""
        for node, read in zip(self.nodes, self.graph.nodes, strict=False):
            if read.supported:
                continue
            declaration = self._declarations[int(node["declaration"])]
            given = {name: self.type(type_) for name, type_ in read.sockets.inputs.items()}
            if given != _input_types(declaration):
                inputs = {name: {"type": type_} for name, type_ in given.items()}
                node["declaration"] = self._declare({**declaration, "inputValueSockets": inputs})

    def finish(self) -> list[int]:
        """Drop the adapters, which nothing reads any more, and renumber the rest.

        Returns, for each node, the former index of the node that it is or serves.
        """
        is_kept = [each.get("extension") != ADAPTERS for each in self._declarations]
        kept = [index for index, keep in enumerate(is_kept) if keep]
        declared = {old: new for new, old in enumerate(kept)}
        order = self._sorted(
            [i for i, n in enumerate(self.nodes) if is_kept[int(n["declaration"])]]
        )
        moved = {old: new for new, old in enumerate(order)}
        self.nodes[:] = [self.nodes[index] for index in order]
        self._declarations[:] = [self._declarations[index] for index in kept]
        for node in self.nodes:
            node["declaration"] = declared[node["declaration"]]
            for link in (*links(node, "values"), *links(node, "flows")):
                link["node"] = moved[link["node"]]
        for key in ("nodes", "declarations"):
            if not self.source[key]:
                del self.source[key]
        return [self._places[index][0] for index in order]

    def _sorted(self, indices: list[int]) -> list[int]:
        """Return nodes in a valid order near the file's. Handlers keep their order of running."""
        sorter: TopologicalSorter[int] = TopologicalSorter()
        for index in indices:
            sorter.add(index, *(int(link["node"]) for link in links(self.nodes[index], "values")))
            for link in links(self.nodes[index], "flows"):
                sorter.add(int(link["node"]), index)
        ops = {i: self._declarations[int(self.nodes[i]["declaration"])]["op"] for i in indices}
        handlers = sorted(
            (i for i in indices if ops[i].startswith(HANDLER)), key=self._places.__getitem__
        )
        for earlier, later in pairwise(handlers):
            sorter.add(later, earlier)
        try:
            return ranked_order(sorter, self._places.__getitem__)
        except CycleError as cycle:
            members = sorted({self._places[index][0] for index in cycle.args[1]})
            why = f"Nodes {quote(members)} have no order: one flows to a node that it reads from."
            raise self.refusal(why, members[0]) from None

    def _declare(self, wanted: Json) -> int:
        def identity(each: Json) -> tuple[object, ...]:
            return each["op"], each.get("extension"), _input_types(each)

        known = list(map(identity, self._declarations))
        if identity(wanted) in known:
            return known.index(identity(wanted))
        self._declarations.append(wanted)
        return len(known)


def links(node: Json, key: str) -> list[Json]:
    return [each for each in node.get(key, {}).values() if "node" in each]


def _input_types(declaration: Json) -> dict[str, int]:
    return {name: each["type"] for name, each in declaration.get("inputValueSockets", {}).items()}
