"""Reads a file as `upgrade` would write it, so that old and new spellings give the same graph."""

from .. import gc_pause
from ..asset import Asset
from ..diagnostics import FlowgraphError
from . import gltf
from .gltf.document import EXTENSION, Document
from .gltf.upgrade import rewrite_to_specification
from .loading import Path, open_asset, read


@gc_pause.paused()
def read_upgraded(
    path: Path, scene: Path | None = None, choices: Path | None = None
) -> tuple[Document, Asset]:
    """Open and read a file of any format. Graphs that cannot be upgraded are only repaired."""
    document = open_asset(path, scene, choices)
    asset = read(document)
    if not any(each.code.startswith("repair-") for each in asset.diagnostics):
        return document, asset
    upgraded = open_asset(path, scene, choices)
    try:
        repaired = gltf.read(upgraded, False)
        for index, graph in enumerate(repaired.graphs):
            if graph:
                written = upgraded.json["extensions"][EXTENSION]["graphs"][index]
                rewrite_to_specification(written, graph, repaired.scene)
    except FlowgraphError:
        return document, asset
    return upgraded, read(upgraded)
