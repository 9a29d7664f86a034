"""Pages that are the workspaces of the editor that wrote the file, with the nodes in place."""

from functools import cached_property

from ..graph import Graph, SavedLayout
from .names import Names
from .outline import Outline, Page
from .page_layout import PageLayout, drawable_wires, unplaced_layout
from .placement import GAP, WIDTH

SAVED_PAGE_NODES = 160
FIRST = -3
"""The `Page.handler` of the first saved layout. The others count down from it."""


class SavedLayoutOutline(Outline):
    """An outline whose pages are the graph's saved layouts, instead of its handlers."""

    def _divide(self) -> None:
        self.handlers = [FIRST - place for place in range(len(self._graph.saved_layouts))]
        self._handler_of = {i: h for h in self.handlers for i in self.saved_layout(h).places}

    def saved_layout(self, handler: int) -> SavedLayout:
        """Return the saved layout that a `Page.handler` stands for."""
        layouts = self._graph.saved_layouts
        return layouts[FIRST - handler if handler in self._known else 0]

    def title(self, handler: int) -> str:
        return self.saved_layout(handler).title

    def page_of(self, node: int, *_preferred: int) -> Page:
        origin = self._graph.nodes[node].origin
        return super().page_of(origin) if origin in self._handler_of else Page(FIRST)

    def lay_out(self, page: Page) -> PageLayout:
        return _as_placed(
            self._graph, self._names, self.saved_layout(page.handler), self.nodes(page)
        )

    @cached_property
    def _known(self) -> range:
        return range(FIRST, FIRST - len(self._graph.saved_layouts), -1)

    def _parts(self, handler: int) -> list[list[int]]:
        places = self.saved_layout(handler).places
        nodes = sorted(places, key=lambda each: places[each][::-1])
        return [
            nodes[i : i + SAVED_PAGE_NODES] for i in range(0, len(nodes) or 1, SAVED_PAGE_NODES)
        ]


def _as_placed(graph: Graph, names: Names, saved: SavedLayout, nodes: list[int]) -> PageLayout:
    """Lay nodes out at their saved positions. A box that would overlap another moves down."""
    running = sorted(nodes, key=lambda each: saved.places[each])
    layout = unplaced_layout(graph, names, nodes, drawable_wires(graph, running))
    boxes = list(layout.boxes.values())
    for place, box in enumerate(boxes):
        box.x, box.y = saved.places[box.node]
        above = (each for each in boxes[:place] if abs(each.x - box.x) < WIDTH)
        box.y = max([box.y, *(each.y + each.height + GAP / 2 for each in above)])
    labelled = [
        each._replace(nodes=tuple(layout.boxes.keys() & each.nodes))
        for each in saved.labelled_boxes
    ]
    return layout._replace(labelled_boxes=tuple(each for each in labelled if each.nodes))
