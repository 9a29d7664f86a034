"""Describes where a finding lies, in terms that survive reordering nodes and exporting again."""

import json
import re
from collections import defaultdict
from functools import cache
from hashlib import sha256

from ..formats.gltf.document import Json, dig
from ..formats.gltf.read_only_properties import INDEX, ROOT, value_at
from ..formats.gltf.references import OWNER
from ..formats.gltf.repairs.graph_json import members, setting
from ..formats.gltf.subjects import IN_GRAPH, subjects
from ..values import as_int, is_number

INDEX_SETTINGS = ("variable", "variables", "event", "nodeIndex", "type", "pointer")
"""The settings that hold indices. What those name is described instead."""
NAMING_KEYS = ("name", "id", "op", "uniqueId", "className", "behaviorType")
INPUT_DEPTH = 2
PARAMETER = re.compile(r"/[\[{]([^/]+)[]}]")


def digest(*parts: object) -> str:
    """Return eight hexadecimal digits that stand for some JSON."""
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:8]


class Places:
    """Gives each location in a document's JSON a digest that has no index in it."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self._own, self._users = cache(self._describe), cache(self._find_users)
        self._with_inputs = cache(self._describe_with_inputs)

    def of(self, location: str) -> str:
        """Return the digest of a JSON pointer.

        For a graph's node, that stands for its operation, settings, inputs and handlers.
        """
        found, shape = IN_GRAPH.match(location), INDEX.sub("~", location)
        if not (found and found[2] == "nodes"):
            steps = INDEX.finditer(location)
            items = (value_at(self._root, location[: each.end()]) for each in steps)
            return digest(shape, [[dig(each, key) for key in NAMING_KEYS] for each in items])
        graph, node = f"{ROOT}/graphs/{found[1]}", int(found[3])
        origins = sorted({self._own(graph, each) for each in self._origins(graph, node)})
        return digest(found[1], shape, self._with_inputs(graph, node, INPUT_DEPTH), origins)

    def _describe(self, graph: str, index: int | None) -> str:
        """Return the digest of a node's operation, settings and constants."""
        location = f"{graph}/nodes/{index}"
        node = value_at(self._root, location)
        op = value_at(self._root, f"{graph}/declarations/{as_int(dig(node, 'declaration'))}/op")
        pointer = str(setting(node, "pointer")) if isinstance(node, dict) else ""
        skipped = {"configuration": INDEX_SETTINGS, "values": PARAMETER.findall(pointer)}
        given = [
            digest(self._socket(op, name), self._constant(each["value"]))
            for key, names in skipped.items()
            for name, each in members(node, key)
            if "value" in each and name not in names
        ]
        names = [each.name for each in subjects(self._root, location)]
        return digest(op, INDEX.sub("~", PARAMETER.sub("/~", pointer)), names, sorted(given))

    def _describe_with_inputs(self, graph: str, index: int | None, depth: int) -> str:
        inputs = members(value_at(self._root, f"{graph}/nodes/{index}"), "values") if depth else ()
        sources = (as_int(each["node"]) for _, each in inputs if "node" in each)
        described = sorted(self._with_inputs(graph, each, depth - 1) for each in sources)
        return digest(self._own(graph, index), described)

    @staticmethod
    def _socket(op: object, name: object) -> object:
        """Return a socket's name, unless that is the index of a variable."""
        return None if op == "variable/set" else name

    def _constant(self, value: object) -> object:
        """Return a value with numbers rounded, and names in place of references."""
        if isinstance(value, list):
            return [self._constant(each) for each in value if not isinstance(each, list)]
        if isinstance(value, str) and (found := OWNER.match(value)):
            return [found[1], value_at(self._root, f"{found[0]}/name")]
        if isinstance(value, int | float) and is_number(value) and abs(value) < 1e30:
            return f"{value + 0.0:.5g}"
        return value

    def _origins(self, graph: str, index: int) -> list[int]:
        """Return the handlers, and other nodes without a user, that lead to a node."""
        users, reached, seen = self._users(graph), [index], {index}
        for each in reached:
            new = users[each] - seen
            seen |= new
            reached += new
        return [each for each in reached if not users[each]]

    def _find_users(self, graph: str) -> dict[int | None, set[int]]:
        """Return, by node, the nodes that flow to it or, without flows of its own, read it."""
        nodes = {int(i): node for i, node in members(value_at(self._root, graph), "nodes")}
        flows: dict[int | None, set[int]] = defaultdict(set)
        reads: dict[int | None, set[int]] = defaultdict(set)
        for index, node in nodes.items():
            for key, found in (("flows", flows), ("values", reads)):
                for _, link in members(node, key):
                    found[as_int(link.get("node"))].add(index)
        for index, node in nodes.items():
            if not flows[index] and "flows" not in node:
                flows[index] = reads[index]
        return flows
