"""Finds the objects that links can give to a use's transform nodes during play.

Such a node cannot know its object's axes when it is compiled. So the references in the finished
graph are followed back to where they come from, and a second compile tells those objects apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ..formats.gltf.references import references
from ..graph import Constant, Graph, Link
from ..scene.model import NODES
from ..values import REF, Value
from .scene_index import ChosenObjects, NodeAxes, WholeScene

CHOSEN_TRANSFORM = re.compile(r"/nodes/\{target\}/(translation|rotation|scale|matrix|globalMatrix)")
NODE = re.compile(r"/nodes/(\d{1,9})")


class _Source(NamedTuple):
    """Where a reference comes from: a node, a variable, an event, a click, or anywhere."""

    kind: str
    number: int = 0
    key: str = ""


ANYWHERE = _Source("anywhere")


class ChoiceFinder:
    """Follows the references of one compiled graph."""

    def __init__(self, graph: Graph, scene: WholeScene) -> None:
        self._graph, self._scene = graph, scene
        self._given: dict[_Source, list[Constant | Link]] = defaultdict(list)
        """All that each variable is set to, and that each value of an event is sent with."""
        for index, variable in enumerate(graph.variables):
            if variable.type == REF:
                self._given[_Source("variable", index)].append(Constant(variable.initial))
        for node in graph.nodes:
            if node.op in ("variable/set", "event/send"):
                for key in (key for key, type_ in node.sockets.inputs.items() if type_ == REF):
                    if node.op == "event/send":
                        source = _Source("event", node.config["event"], key)
                    else:
                        source = _Source("variable", int(key))
                    self._given[source].append(node.inputs[key])
        self._nodes_from, self._table = cache(self._find_nodes), cache(self._make_table)

    def chosen_by(self, indices: Iterable[int]) -> ChosenObjects:
        """Return the objects whose transforms some graph nodes may read or write."""
        nodes = map(self._graph.nodes.__getitem__, indices)
        pointers = (each for each in nodes if "target" in each.inputs and "pointer" in each.config)
        targets = [
            each.inputs["target"]
            for each in pointers
            if CHOSEN_TRANSFORM.fullmatch(each.config["pointer"].text)
        ]
        return self._table(frozenset(self._sources(targets)))

    def _make_table(self, sources: frozenset[_Source]) -> ChosenObjects:
        nodes = sorted(set[int]().union(*map(self._nodes_from, sources)))
        placing = {n: found for n in nodes if (found := self._scene.placed_by(n)) is not None}
        axes = {node: self._scene.axes(node) for node in placing.values()}
        usual = Counter(axes.values()).most_common(1)[0][0] if axes else NodeAxes()
        return ChosenObjects(
            usual,
            tuple((node, own) for node, own in axes.items() if own != usual),
            tuple((node, other) for node, other in placing.items() if node != other),
        )

    def _find_nodes(self, first: _Source) -> set[int]:
        """Return the nodes that a source can give."""
        found, pending, seen = set[int](), [first], {first}
        for source in pending:
            if source.kind == "node":
                found.add(source.number)
            elif source.kind == "click":
                found.update(self._scene.clickable_nodes(source.number))
            elif source is first is ANYWHERE:
                named = (e.member for e in references(self._graph) if e.collection == NODES)
                found.update(self._scene.all_nodes({each for each in named if each is not None}))
            elif source is ANYWHERE:
                found.update(self._nodes_from(ANYWHERE))
            else:
                new = {*self._sources(self._given[source])} - seen
                seen |= new
                pending += sorted(new)
        return found

    def _sources(self, inputs: Iterable[Constant | Link]) -> Iterator[_Source]:
        """Yield where some inputs come from, through any nodes that choose among others."""
        pending, seen = [*inputs], set[Link]()
        for given in pending:
            if isinstance(given, Constant):
                yield from _named(given.value)
            elif given not in seen:
                seen.add(given)
                node = self._graph.nodes[given.node]
                if node.op in ("math/select", "math/switch"):
                    types = node.sockets.inputs
                    pending += (each for key, each in node.inputs.items() if types[key] == REF)
                elif node.op == "variable/get":
                    yield _Source("variable", node.config["variable"])
                elif node.op == "event/receive":
                    sent = _Source("event", node.config["event"], given.socket)
                    is_external = self._graph.events[sent.number].id and not self._given[sent]
                    yield ANYWHERE if is_external else sent
                elif node.op == "event/onSelect" and given.socket == "selectedNode":
                    yield _Source("click", node.config["nodeIndex"])
                else:
                    yield ANYWHERE


def _named(value: Value) -> Iterator[_Source]:
    if match := NODE.fullmatch(str(value)):
        yield _Source("node", int(match[1]))
