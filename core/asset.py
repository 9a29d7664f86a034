"""A loaded file: its graphs, the scene they act on, and what was found wrong with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .diagnostics import Diagnostic, FlowgraphError, error
from .graph import Graph
from .scene.model import SceneModel


@dataclass(slots=True)
class Asset:
    """Playing never changes an asset, so any number of players can share one."""

    scene: SceneModel
    """The scene as the default graph sees it. See `scene_of`."""
    graphs: list[Graph | None]
    """By index in the file; None where a graph was rejected."""
    default_graph: int
    diagnostics: list[Diagnostic]
    guests: tuple[str, ...] = ()
    """For each of the last graphs that is of another format, the extension that carries it."""
    has_extension: bool = True
    """False if the file has no graph at all, not even one that cannot be read."""
    other_scenes: Mapping[int, SceneModel] = field(default_factory=dict)
    """By graph, where that is of another format than the default graph."""

    @property
    def first_guest(self) -> int:
        """The graphs before this index are glTF's own."""
        return len(self.graphs) - len(self.guests)

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.diagnostics if found.severity == "error"]

    def scene_of(self, index: int | None = None) -> SceneModel:
        """The scene as a graph sees it. Each format has its own rules, and so its own model."""
        return self.other_scenes.get(self.default_graph if index is None else index, self.scene)

    def graph(self, index: int | None = None) -> Graph:
        """A playable graph, or a FlowgraphError that says why there is none."""
        if not self.graphs:
            missing = [] if self.has_extension else [Diagnostic("no-graph", "error", NO_GRAPH)]
            raise FlowgraphError(*self.errors, *missing)
        index = self.default_graph if index is None else index
        if not 0 <= index < len(self.graphs):
            last = len(self.graphs) - 1
            raise error("no-graph", f"There is no graph {index}; the file has 0 to {last}.")
        graph = self.graphs[index]
        if graph is None:
            raise FlowgraphError(*self.errors)
        return graph


NO_GRAPH = "The file has no behaviour graph."
