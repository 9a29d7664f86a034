"""Flowlab as a `Format`."""

from ...diagnostics import Diagnostic
from ...graph import Graph
from ...scene.model import SceneModel
from ..embedded_graphs import EmbeddedFormat
from ..gltf.document import Document, dig
from .codes import CODES
from .identity import EXTENSION, TRAITS


class FlowlabFormat(EmbeddedFormat):
    traits, extension, codes, operation_family = TRAITS, EXTENSION, CODES, "flowlab"
    file_pattern = rb'"behaviorType"'

    def recognises(self, file: Document) -> bool:
        return dig(file.json, "data/behavior") is not None and "asset" not in file.json

    def embed(self, file: Document, scene: Document | None) -> Document:
        from .level import embed

        return embed(file.json, scene, file.folder)

    def add_choices(self, document: Document, path: str) -> None:
        from .choices import KEY, choices_in, choices_json, open_choices

        chosen = choices_in(document.json) | open_choices(path)
        if isinstance(level := document.json["extensions"][EXTENSION], dict):
            level[KEY] = choices_json(chosen)

    def read_graph(
        self, document: Document, scene: SceneModel
    ) -> tuple[Graph | None, list[Diagnostic]]:
        from .reader import read_graph

        return read_graph(document, scene)
