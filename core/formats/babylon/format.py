"""Babylon.js as a `Format`."""

from ...diagnostics import Diagnostic
from ...graph import Graph
from ...scene.model import SceneModel
from ..embedded_graphs import EmbeddedFormat
from ..gltf.document import Document
from .codes import CODES
from .identity import EXTENSION, TRAITS


class BabylonFormat(EmbeddedFormat):
    traits, extension, codes, operation_family = TRAITS, EXTENSION, CODES, "babylon"
    file_pattern = rb'"_flowGraphs"|"allBlocks"'

    def recognises(self, file: Document) -> bool:
        match file.json:
            case {"_flowGraphs": _} | {"allBlocks": _}:
                return "asset" not in file.json
        return False

    def embed(self, file: Document, scene: Document | None) -> Document:
        from .stand_ins import embed

        return embed(file.json, scene, file.folder)

    def read_graph(
        self, document: Document, scene: SceneModel
    ) -> tuple[Graph | None, list[Diagnostic]]:
        from .reader import read_graph

        return read_graph(document, scene)
