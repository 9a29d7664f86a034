"""Pages that are the workspaces of the editor that wrote the file, with the nodes in place."""

from functools import cached_property

from ..graph import Graph, SavedLayout
from .names import Names
from .outline import Outline, Page
from .page_layout import GAP, WIDTH, PageLayout, forwards, unplaced_layout

SAVED_PAGE_NODES = 160
FIRST = -3
"""Stands for a handler, above the first board. The others count down from it."""


class SavedLayoutOutline(Outline):
    def _divide(self) -> None:
        self.handlers = [FIRST - place for place in range(len(self._graph.saved_layouts))]
        self._homes = {i: h for h in self.handlers for i in self.board(h).places}

    def board(self, handler: int) -> SavedLayout:
        boards = self._graph.saved_layouts
        return boards[FIRST - handler if handler in self._known else 0]

    def title(self, handler: int) -> str:
        return self.board(handler).title

    def page_of(self, node: int, *_preferred: int) -> Page:
        origin = self._graph.nodes[node].origin
        return super().page_of(origin) if origin in self._homes else Page(FIRST)

    def lay_out(self, page: Page) -> PageLayout:
        return _as_placed(self._graph, self._names, self.board(page.handler), self.nodes(page))

    @cached_property
    def _known(self) -> range:
        return range(FIRST, FIRST - len(self._graph.saved_layouts), -1)

    def _parts(self, handler: int) -> list[list[int]]:
        places = self.board(handler).places
        nodes = sorted(places, key=lambda each: places[each][::-1])
        return [
            nodes[i : i + SAVED_PAGE_NODES] for i in range(0, len(nodes) or 1, SAVED_PAGE_NODES)
        ]


def _as_placed(graph: Graph, names: Names, board: SavedLayout, nodes: list[int]) -> PageLayout:
    """A card is taller than the node was, so one that would lie on another moves down."""
    running = sorted(nodes, key=lambda each: board.places[each])
    sheet = unplaced_layout(graph, names, nodes, forwards(graph, running)[0])
    cards = list(sheet.cards.values())
    for place, card in enumerate(cards):
        card.x, card.y = board.places[card.node]
        above = (each for each in cards[:place] if abs(each.x - card.x) < WIDTH)
        card.y = max([card.y, *(each.y + each.height + GAP / 2 for each in above)])
    frames = [each._replace(nodes=tuple(sheet.cards.keys() & each.nodes)) for each in board.frames]
    return sheet._replace(frames=tuple(each for each in frames if each.nodes))
