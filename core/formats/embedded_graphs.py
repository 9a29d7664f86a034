"""What the formats other than glTF share: one graph, embedded in the document of its scene."""

from abc import abstractmethod

from ..asset import Asset
from ..diagnostics import Diagnostic, within
from ..graph import Graph
from ..scene.model import SceneModel
from .gltf.bounds import mark_skinned_bounds
from .gltf.document import Document
from .gltf.faults import abridged
from .gltf.read_only_properties import DocumentStructure
from .gltf.reader import read_scene
from .interface import Format


class EmbeddedFormat(Format):
    """A format whose one graph is kept in a glTF document, under an extension.

    A subclass imports its reader inside its methods, so that glTF files do not wait for it.
    """

    needs_bounds = True

    def read(self, document: Document, strict: bool) -> Asset:
        with within(document.borrowed_from):
            scene, in_scene = read_scene(document, DocumentStructure(document.json), has_flags=True)
            mark_skinned_bounds(document)
        graph, in_graph = self.read_graph(document, scene)
        found = [each.within(document.borrowed_from) for each in abridged(in_scene)]
        return Asset(scene, [graph], 0, found + in_graph, [self.traits])

    @abstractmethod
    def read_graph(
        self, document: Document, scene: SceneModel
    ) -> tuple[Graph | None, list[Diagnostic]]:
        """Return the graph, or None if it is rejected, and what was found wrong with it."""
