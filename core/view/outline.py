"""Divides a graph into pages: one handler each, or one part of a large handler."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..graph import Graph
from ..scene.model import SceneModel
from ..scene_usage import ANY
from .names import Names, Reader, owner_of
from .page_layout import PageLayout, lay_out

PAGE_NODES = 80
"""The most nodes on a page. Blender's time to build a tree grows with the square of its size."""
LOOSE = -1
"""The `Page.handler` of the nodes that no handler leads to."""
MAIN = -2
"""The `Page.handler` of the page that a new graph starts on."""


class Page(NamedTuple):
    """What the editor shows at one time: one part of a handler's nodes."""

    handler: int
    part: int = 0


class Outline:
    """The pages of a graph, and searches among its nodes."""

    def __init__(
        self,
        graph: Graph,
        scene: SceneModel,
        names: Names,
        kept: Mapping[int, list[list[int]]] = {},
    ) -> None:
        """Divide a graph. `kept` has, by handler, the nodes of each part that the user arranged."""
        self._graph, self._scene, self._names = graph, scene, names
        nodes = graph.nodes
        self.kept = {
            handler: [[i for i in part if i < len(nodes) and nodes[i].op] for part in parts]
            for handler, parts in kept.items()
        }
        self.parts = lru_cache(maxsize=32)(self._parts)
        self._divide()

    def _divide(self) -> None:
        """List the handlers, and give each node to the first handler that leads to it."""
        nodes = self._graph.nodes
        own = [index for index, node in enumerate(nodes) if node.is_handler]
        placed = {
            i: handler for handler, parts in self.kept.items() for part in parts for i in part
        }
        placed |= {each: each for each in own if each in self.kept}
        self._handler_of: dict[int, int] = {}
        for handler in own:
            for group in self._groups([handler], self._handler_of):
                self._handler_of.update(dict.fromkeys(group, placed.get(handler, handler)))
        self._handler_of |= placed
        shown = (index for index, node in enumerate(nodes) if node.op and not node.is_fan_out)
        self._loose = [index for index in shown if index not in self._handler_of]
        others = {h for h, parts in self.kept.items() if any(parts)} - {*own, MAIN, LOOSE}
        has_main = MAIN in self.kept or not (own or others or self._loose)
        self.handlers = [MAIN] if has_main else []
        self.handlers += sorted([*own, *others])
        if self._loose or any(self.kept.get(LOOSE, ())):
            self.handlers.append(LOOSE)

    def lay_out(self, page: Page) -> PageLayout:
        return lay_out(self._graph, self._names, self.nodes(page))

    def nodes(self, page: Page) -> list[int]:
        """Return a page's nodes in running order, each flow node followed by what it reads."""
        return self.parts(page.handler)[page.part]

    def title(self, handler: int) -> str:
        if handler < 0:
            return "Main page" if handler == MAIN else "Nodes that no handler reaches"
        is_there = handler < len(self._graph.nodes) and self._graph.nodes[handler].is_handler
        return self._names.caption(handler) if is_there else f"Nodes left by node {handler}"

    def page_of(self, node: int, *preferred: int) -> Page:
        """Return a node's page: under a preferred handler, or else the first that leads to it."""
        return next(
            Page(handler, part)
            for handler in (*preferred, self._handler_of.get(node, LOOSE))
            for part, nodes in enumerate(self.parts(handler))
            if node in nodes
        )

    def search(self, text: str) -> list[int]:
        """Return the nodes that have every word or whole number in their caption or operation."""
        words = text.casefold().split()
        tests = [re.compile(rf"(?<!\d){w}(?!\d)" if w.isdecimal() else re.escape(w)) for w in words]
        found = [i for i, line in enumerate(self._lines) if all(t.search(line) for t in tests)]
        return sorted(found, key=lambda index: words != [str(index)])

    def touching(
        self, owners: Collection[str], read: Reader | None, above: Collection[str] = ()
    ) -> list[int]:
        """Return the nodes that name any of some scene objects, flow nodes first.

        After them come the nodes that name one of the ancestors in `above`, and then those that
        compute an index, and so may name one.
        """
        names, animated = self._names, self._animating(owners)
        wildcards = {f"{owner.rpartition('/')[0]}/{ANY}" for owner in owners}
        sure, inherited, maybe = [], [], []
        for index in range(len(self._graph.nodes)):
            if pattern := names.pointer_of(index):
                present = owner_of(names.pointer_of(index, read) or "")
                if present in owners or present in animated:
                    sure.append(index)
                elif present in above:
                    inherited.append(index)
                elif owner_of(pattern) in wildcards:
                    maybe.append(index)
        sure.sort(key=lambda index: not self._graph.nodes[index].has_flows)
        return sure + inherited + maybe

    def targets(self, node: int, read: Reader | None) -> list[str]:
        """Return the pointers of the scene objects that a node acts on."""
        owner = owner_of(self._names.pointer_of(node, read) or "")
        if owner in self._scene.animations:
            return self._moved_by(owner)
        return [owner] if owner else []

    def _animating(self, owners: Collection[str]) -> set[str]:
        animations = self._scene.animations
        return {each for each in animations if not set(self._moved_by(each)).isdisjoint(owners)}

    def _moved_by(self, animation: str) -> list[str]:
        slots = self._scene.animations[animation].slots
        return list(dict.fromkeys(owner_of(self._scene.pointers[slot]) for slot in slots))

    @cached_property
    def _lines(self) -> list[str]:
        nodes = enumerate(self._graph.nodes)
        return [
            f"{self._names.caption(index)} {node.op}".casefold()
            if node.op and not node.is_fan_out
            else ""
            for index, node in nodes
        ]

    def _parts(self, handler: int) -> list[list[int]]:
        """Return a handler's nodes, divided into parts that each fit on a page."""
        nodes, kept = self._graph.nodes, self.kept.get(handler, [])
        placed = [index for part in kept for index in part]
        if handler == LOOSE:
            flows = [index for index in self._loose if nodes[index].has_flows]
            groups = self._groups([*flows, *reversed(self._loose)], self._handler_of)
        else:
            roots = [i for i in (handler, *placed) if 0 <= i < len(nodes) and nodes[i].is_handler]
            taken = set(placed)
            groups = ([i for i in each if i not in taken] for each in self._groups(roots, ()))
        parts: list[list[int]] = [[]]
        for group in groups:
            for start in range(0, len(group), PAGE_NODES):
                piece = group[start : start + PAGE_NODES]
                if len(parts[-1]) + len(piece) > PAGE_NODES:
                    parts.append([])
                parts[-1] += piece
        return kept + parts if parts[0] or not kept else kept

    def _groups(self, roots: list[int], taken: Collection[int]) -> Iterator[list[int]]:
        """Yield each node that the roots' flows reach, with the values that it is first to read."""
        nodes, seen = self._graph.nodes, set()

        def fresh(pending: list[int]) -> Iterable[int]:
            while pending:
                if (index := pending.pop()) not in seen and index not in taken:
                    seen.add(index)
                    yield index

        def computed(index: int) -> list[int]:
            return [
                each for each in reversed(nodes[index].input_nodes) if not nodes[each].has_flows
            ]

        flows = roots[::-1]
        for head in fresh(flows):
            group, values = [head], computed(head)
            for index in fresh(values):
                group.append(index)
                values += computed(index)
            flows += [link.node for _, link in self._graph.flow_targets(head)][::-1]
            yield group
