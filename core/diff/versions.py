"""The two sides of a comparison."""

from dataclasses import replace
from typing import NamedTuple

from ..asset import ALL_GRAPHS, Asset
from ..diagnostics import FlowgraphError
from ..formats.gltf.document import Document
from ..formats.gltf.reader import SCHEDULE
from ..formats.loading import FORMATS, Path
from ..formats.upgraded import read_upgraded
from ..graph import Graph
from ..scene.model import SceneModel


class GraphVersion(NamedTuple):
    """One graph of a file, or all of its glTF graphs as they run together."""

    document: Document
    asset: Asset
    graph_index: int

    @property
    def graph(self) -> Graph:
        return self.asset.graph(self.graph_index)

    @property
    def scene(self) -> SceneModel:
        return self.asset.scene_of(self.graph_index)

    def with_parts(self, graph: Graph, scene: SceneModel) -> "GraphVersion":
        """Return the version with another graph and scene."""
        asset = replace(self.asset, graphs=[*self.asset.graphs], scene=scene, other_scenes={})
        if self.graph_index == ALL_GRAPHS:
            asset.merged = lambda: graph
        else:
            asset.graphs[self.graph_index] = graph
        return self._replace(asset=asset)


def open_version(
    path: Path, scene: Path | None = None, graph: int | None = None, choices: Path | None = None
) -> GraphVersion:
    """Read a file's default graph, another, or all. A file without any has one that does nothing.

    Raises FlowgraphError if the graph cannot be played.
    """
    document, asset = read_upgraded(path, scene, choices)
    if not asset.graphs and not asset.has_extension:
        empty = Graph(FORMATS[0].traits, SCHEDULE, "")
        return GraphVersion(document, replace(asset, graphs=[empty], formats=[empty.format]), 0)
    asset.graph(graph)
    if graph == ALL_GRAPHS and None in asset.graphs:
        raise FlowgraphError(*asset.errors)
    return GraphVersion(document, asset, asset.default_graph if graph is None else graph)
