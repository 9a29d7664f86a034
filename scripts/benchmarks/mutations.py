"""Plants one mistake in the JSON of a graph: a wrong constant, index, comparison or link."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import flowgraph_core as fg
from flowgraph_core.formats.gltf.document import EXTENSION, Json, open_document
from flowgraph_core.formats.gltf.upgrade.saving import save

KINDS = ("constant", "index", "comparison", "link")
ORDERINGS = ("math/lt", "math/le", "math/gt", "math/ge", "math/eq")
Mutation = Callable[[], str]
"""Changes a graph in place, and says how."""


class Mutant(NamedTuple):
    """A valid file with one mistake."""

    path: Path
    description: str


def write_mutant(source: Path, target: Path, kind: str, random: Random) -> Mutant | None:
    """Write a copy of a file with a mistake of one kind. Returns None if none can be made."""
    original = fg.load(source)
    for _ in range(50):
        document = open_document(source)
        planter = Planter(document.json, original, random)
        if not (mutations := list(getattr(planter, kind)())):
            return None
        description = random.choice(mutations)()
        save(document, source, target, is_changed=True)
        if description and not fg.load(target).errors:
            return Mutant(target, description)
    return None


class Planter:
    """Lists the mutations of each kind that a graph allows, one for each place."""

    def __init__(self, root: Json, asset: fg.Asset, random: Random) -> None:
        self._root, self._random, self._read = root, random, asset.graph().nodes
        self._graph = root["extensions"][EXTENSION]["graphs"][asset.default_graph]
        self._nodes: list[Json] = self._graph["nodes"]

    def constant(self) -> Iterator[Mutation]:
        for where, item, type_ in self._literals():
            if type_ == "bool" or type_.startswith("float"):
                yield partial(self._change_constant, where, item["value"])

    def index(self) -> Iterator[Mutation]:
        for where, item, type_ in self._literals():
            if type_ == "int":
                yield partial(self._change_integer, where, item["value"])
        for index, node in enumerate(self._nodes):
            for name in ("nodeIndex", "variable", "event"):
                if setting := node.get("configuration", {}).get(name):
                    yield partial(self._change_integer, f"node {index} {name}", setting["value"])

    def comparison(self) -> Iterator[Mutation]:
        for index in range(len(self._nodes)):
            if self._read[index].op in ORDERINGS:
                yield partial(self._change_comparison, index)

    def link(self) -> Iterator[Mutation]:
        for index, node in enumerate(self._nodes):
            for name, source in node.get("values", {}).items():
                if "node" in source:
                    yield partial(self._change_value_link, index, name)
            for name in node.get("flows", {}):
                yield partial(self._change_flow, index, name)

    def _literals(self) -> Iterator[tuple[str, Json, str]]:
        places = [(f"variable {i}", v) for i, v in enumerate(self._graph.get("variables", ()))]
        for index, node in enumerate(self._nodes):
            places += ((f"node {index} {k}", v) for k, v in node.get("values", {}).items())
        for where, item in places:
            if item.get("value") and not isinstance(item["value"][0], str):
                yield where, item, self._graph["types"][item["type"]]["signature"]

    def _change_constant(self, where: str, value: list[Any]) -> str:
        place = self._random.randrange(len(value))
        old = value[place]
        if isinstance(old, bool):
            value[place] = not old
        elif not isinstance(old, str):
            options = (0, -old, old * 2, old / 2, old * 1.1, old + 1, old - 1)
            value[place] = self._random.choice([each for each in options if each != old])
        return f"{where}[{place}]: {old} to {value[place]}" if value[place] != old else ""

    def _change_integer(self, where: str, value: list[Any]) -> str:
        old = value[0]
        value[0] = old + self._random.choice((-1, 1, 1, -2, 2, 5))
        return f"{where}: {old} to {value[0]}"

    def _change_comparison(self, index: int) -> str:
        old, declarations = self._read[index].op, self._graph["declarations"]
        new = {"op": self._random.choice([each for each in ORDERINGS if each != old])}
        if new not in declarations:
            declarations.append(new)
        self._nodes[index]["declaration"] = declarations.index(new)
        return f"node {index}: {old} to {new['op']}"

    def _change_value_link(self, index: int, name: str) -> str:
        link = self._nodes[index]["values"][name]
        old = link["node"], link.get("socket", "value")
        type_ = self._read[old[0]].sockets.outputs.get(old[1])
        options = [
            (other, socket)
            for other in range(index)
            for socket, own in self._read[other].sockets.outputs.items()
            if own == type_ and (other, socket) != old
        ]
        if not options:
            return ""
        link["node"], link["socket"] = new = self._random.choice(options[-20:])
        return f"node {index} {name}: from {old} to {new}"

    def _change_flow(self, index: int, name: str) -> str:
        flows = self._nodes[index]["flows"]
        old = flows.pop(name)["node"]
        options = [
            other
            for other in range(index + 1, len(self._nodes))
            if "in" in self._read[other].sockets.flow_inputs and other != old
        ]
        if options and self._random.random() < 0.6:
            flows[name] = {"node": self._random.choice(options[:20]), "socket": "in"}
        elif not flows:
            del self._nodes[index]["flows"]
        return f"node {index} flow {name}: from {old} to {flows.get(name, {}).get('node')}"
