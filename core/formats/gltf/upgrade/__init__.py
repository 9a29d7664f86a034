"""Writes a file that meets the current specification and behaves as the older one did."""

from dataclasses import replace
from pathlib import Path

from ....asset import Asset
from ....diagnostics import Diagnostic, FlowgraphError, error
from ....graph import Graph
from ....scene.model import SceneModel
from ..bare_graph import BareGraph, is_bare, open_scene, place_in_scene
from ..document import EXTENSION, Document, Json, checked, open_container
from ..read_only_properties import ROOT
from ..reader import read
from ..subjects import unlisted_extensions
from .adapters import depends_on_scene, lower_adapters
from .literals import lower_non_finite
from .rewriter import GraphRewriter
from .saving import save


def upgrade(source: Path, target: Path, scene: Path | None = None) -> list[Diagnostic]:
    """Write an up-to-date copy of a file, and return what was changed.

    `scene` is the glTF file that a graph without a scene is meant for. Raises FlowgraphError, and
    writes nothing, where a fault has no faithful repair.
    """
    file = open_container(source)
    document = (
        place_in_scene(file, open_scene(scene) if scene else None)
        if is_bare(file)
        else checked(file)
    )
    changes = upgrade_document(document, read(document))
    if changes or source != target:
        save(file, source, target, is_changed=bool(changes))
    return changes


def upgrade_document(document: Document, asset: Asset) -> list[Diagnostic]:
    """Upgrade a document in place, and return what was changed. `asset` was read from it."""
    _refuse_faulty_graphs(asset)
    if missing := [each for each in asset.errors if each.location.startswith("/buffers/")]:
        raise FlowgraphError(*missing)
    changes = [each for each in asset.diagnostics if each.code.startswith("repair-")]
    if isinstance(document, BareGraph):
        _refuse_repairs_that_need_a_scene(document, asset)
    for index, graph in enumerate(asset.graphs if changes else ()):
        assert graph
        written = document.json["extensions"][EXTENSION]["graphs"][index]
        rewrite_to_specification(written, graph, asset.scene)
    for name in unlisted_extensions(document.json):
        used = document.json.get("extensionsUsed")
        document.json["extensionsUsed"] = [*(used if isinstance(used, list) else ()), name]
        message = f"{name} is added to the list."
        changes.append(Diagnostic("extensions-used", "warning", message, "/extensionsUsed"))
    if changes:
        _refuse_faulty_graphs(read(document, strict=True))
    return [replace(each, severity="info") for each in changes]


def _refuse_repairs_that_need_a_scene(document: BareGraph, asset: Asset) -> None:
    """Raise FlowgraphError if a graph without a scene cannot be upgraded on its own.

    Stand-ins cannot tell which indices a graph will compute, and no scene is written.
    """
    for each in asset.diagnostics:
        if each.code.startswith("repair-") and not each.location.startswith(ROOT):
            why = f"{each.message} That changes the scene, which the graph's file does not hold."
            raise error("no-faithful-repair", why, each.location)
    for graph in filter(None, () if document.borrowed_from else asset.graphs):
        for node in filter(depends_on_scene, graph.nodes):
            why = "An index that is computed here can only be upgraded for a scene: give --scene."
            raise error("no-faithful-repair", why, graph.locate(node.origin))


def rewrite_to_specification(source: Json, graph: Graph, scene: SceneModel) -> list[int]:
    """Rewrite a graph's repaired JSON in place. `graph` is what was read from it.

    Returns, for each node of the result, the node of `graph` that it comes from.
    """
    rewriter = GraphRewriter(source, graph)
    rewriter.declare_unsupported_inputs()
    lower_adapters(rewriter, scene)
    lower_non_finite(rewriter)
    return rewriter.finish()


def _refuse_faulty_graphs(asset: Asset) -> None:
    """Raise the errors in an asset's graphs. A faulty animation may stay, as it is only copied."""
    if faults := [each for each in asset.errors if each.location.startswith(ROOT)]:
        raise FlowgraphError(*faults)
