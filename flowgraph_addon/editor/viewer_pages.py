"""Which page of a graph the viewer shows."""

from ...core.graph import Graph
from ...core.view.names import Names
from ...core.view.outline import Outline, Page
from ...core.view.saved_layouts import SavedLayoutOutline


class ViewerPages:
    """A graph that cannot be edited here, divided by its saved layouts or else by its handlers."""

    def __init__(self, graph: Graph, names: Names, page: Page | None = None) -> None:
        """Begin at a page, if the graph still has it."""
        self.graph, self.names = graph, names
        self.outline = (SavedLayoutOutline if graph.saved_layouts else Outline)(graph, names)
        is_there = page is not None and page.handler in self.outline.handlers
        self.turn_to(page if page and is_there else Page(self.outline.handlers[0]))

    @property
    def part_count(self) -> int:
        return len(self.outline.parts(self.page.handler))

    def turn_to(self, page: Page) -> None:
        """Go to a page. A part past the last leads back to the first."""
        self.page = page._replace(part=page.part % len(self.outline.parts(page.handler)))
        self.layout = self.outline.lay_out(self.page)

    def page_of(self, node: int, *handlers: int) -> Page:
        """Return a node's page: under one of some handlers or the present one, if it can be."""
        return self.outline.page_of(node, *handlers, self.page.handler)
