"""Divides a graph into pages: one handler each, or one part of a large handler."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..graph import Graph
from .names import Names
from .page_layout import PageLayout, lay_out

PAGE_NODES = 80
"""The most nodes on a page. Blender's time to build a tree grows with the square of its size."""
UNREACHED = -1
"""The `Page.handler` of the nodes that no handler leads to."""


class Page(NamedTuple):
    """What the editor shows at one time: one part of a handler's nodes."""

    handler: int
    part: int = 0


class Outline:
    """The pages of a graph that is only viewed."""

    def __init__(self, graph: Graph, names: Names) -> None:
        self._graph, self._names = graph, names
        self.parts = lru_cache(maxsize=32)(self._parts)
        self._divide()

    def _divide(self) -> None:
        """List the handlers, and give each node to the first handler that leads to it."""
        nodes = self._graph.nodes
        self.handlers = [index for index, node in enumerate(nodes) if node.is_handler]
        self._handler_of: dict[int, int] = {}
        for handler in self.handlers:
            for group in self._groups([handler], self._handler_of):
                self._handler_of.update(dict.fromkeys(group, handler))
        shown = (index for index, node in enumerate(nodes) if not node.is_fan_out)
        self._unreached = [index for index in shown if index not in self._handler_of]
        if self._unreached or not self.handlers:
            self.handlers.append(UNREACHED)

    def lay_out(self, page: Page) -> PageLayout:
        return lay_out(self._graph, self._names, self.nodes(page))

    def nodes(self, page: Page) -> list[int]:
        """Return a page's nodes in running order, each flow node followed by what it reads."""
        return self.parts(page.handler)[page.part]

    def title(self, handler: int) -> str:
        if handler < 0:
            return "Nodes that no handler reaches"
        source = self._graph.source_of(handler)
        where = f" ({source.context})" if source.context and not source.title else ""
        return self._names.caption(handler) + where

    def page_of(self, node: int, *preferred: int) -> Page:
        """Return a node's page: under a preferred handler, or else the first that leads to it."""
        return next(
            Page(handler, part)
            for handler in (*preferred, self._handler_of.get(node, UNREACHED))
            for part, nodes in enumerate(self.parts(handler))
            if node in nodes
        )

    def _parts(self, handler: int) -> list[list[int]]:
        """Return a handler's nodes, divided into parts that each fit on a page."""
        nodes = self._graph.nodes
        if handler == UNREACHED:
            flows = [index for index in self._unreached if nodes[index].has_flows]
            groups = self._groups([*flows, *reversed(self._unreached)], self._handler_of)
        else:
            groups = self._groups([handler], ())
        parts: list[list[int]] = [[]]
        for group in groups:
            for start in range(0, len(group), PAGE_NODES):
                piece = group[start : start + PAGE_NODES]
                if len(parts[-1]) + len(piece) > PAGE_NODES:
                    parts.append([])
                parts[-1] += piece
        return parts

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
