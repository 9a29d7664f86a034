"""A loaded file: its graphs, the scene they act on, and what was found wrong with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .diagnostics import Diagnostic, FlowgraphError, error
from .graph import FormatTraits, Graph
from .scene.model import SceneModel

ALL_GRAPHS = -1
"""In place of a graph's index: all the glTF graphs of a file, which then share their events."""
ALL = "all"
"""How files and options spell `ALL_GRAPHS`."""


@dataclass(slots=True)
class Asset:
    """A loaded file. Playing never changes it, so any number of players can share one."""

    scene: SceneModel
    """The scene as the default graph sees it. See `scene_of`."""
    graphs: list[Graph | None]
    """The graphs, by their index in the file; None where one was rejected."""
    default_graph: int
    diagnostics: list[Diagnostic]
    formats: list[FormatTraits]
    """The format of each graph."""
    has_extension: bool = True
    """False if the file has no graph at all, not even one that cannot be read."""
    other_scenes: Mapping[FormatTraits, SceneModel] = field(default_factory=dict)
    """The scene as each format sees it, except for the default graph's format."""
    merged: Callable[[], Graph] | None = field(default=None, compare=False, repr=False)
    """Returns the graph for `ALL_GRAPHS`. None unless there are several glTF graphs."""

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.diagnostics if found.severity == "error"]

    def scene_of(self, index: int | None = None) -> SceneModel:
        """Return the scene as a graph sees it. Each format has its own rules, and its own model."""
        if index is None or index not in range(len(self.formats)):
            return self.scene
        return self.other_scenes.get(self.formats[index], self.scene)

    def graph(self, index: int | None = None) -> Graph:
        """Return a playable graph, or raise a FlowgraphError that says why there is none."""
        if not self.graphs:
            missing = [] if self.has_extension else [Diagnostic("no-graph", "error", NO_GRAPH)]
            raise FlowgraphError(*self.errors, *missing)
        index = self.default_graph if index is None else index
        if index == ALL_GRAPHS:
            return self.merged() if self.merged else self.graph(0)
        if not 0 <= index < len(self.graphs):
            last = len(self.graphs) - 1
            raise error("no-graph", f"There is no graph {index}; the file has 0 to {last}.")
        graph = self.graphs[index]
        if graph is None:
            raise FlowgraphError(*self.errors)
        return graph


NO_GRAPH = "The file has no behaviour graph."
