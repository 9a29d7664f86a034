"""KHR_interactivity as a `Format`. The other formats build on the `gltf` package, for its scene."""

from ..asset import Asset
from ..diagnostics import within
from .gltf import bare_graph, reader
from .gltf.document import EXTENSION, Document
from .interface import Format
from .merged_graphs import merger_of


class GltfFormat(Format):
    """The format of KHR_interactivity graphs, in a glTF asset or in JSON without a scene."""

    traits, extension, file_pattern = reader.TRAITS, EXTENSION, bare_graph.FILE_MARK

    def recognises(self, file: Document) -> bool:
        return bare_graph.is_bare(file)

    def embed(self, file: Document, scene: Document | None) -> Document:
        return bare_graph.place_in_scene(file, scene)

    def read(self, document: Document, strict: bool) -> Asset:
        with within(document.borrowed_from):
            asset = reader.read(document, strict)
        if isinstance(document, bare_graph.BareGraph):
            asset.diagnostics = list(map(document.in_file, asset.diagnostics))
            for graph in filter(None, asset.graphs):
                graph.location = graph.location.removeprefix(document.location)
        asset.merged = merger_of(document.json, asset)
        return asset
