"""Writes a file that meets the current specification and behaves as the older one did."""

import os
from dataclasses import replace
from pathlib import Path

from ....asset import Asset
from ....diagnostics import Diagnostic, FlowgraphError
from ....graph import Graph
from ....scene.model import SceneModel
from ..document import EXTENSION, Json, open_document
from ..faults import abridged
from ..reader import read
from ..structure import ROOT
from ..usage import unlisted_extensions
from .adapters import lower_adapters
from .editor import Editor
from .literals import lower_non_finite
from .saving import save


def upgrade(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> list[Diagnostic]:
    """Returns what was changed. Raises FlowgraphError, and writes nothing, where a fault has no
    faithful repair.
    """
    document = open_document(source)
    asset = read(document)
    _refuse_faulty_graphs(asset)
    if missing := abridged(document.missing_buffers()):
        raise FlowgraphError(*missing)
    changes = [each for each in asset.diagnostics if each.code.startswith("repair-")]
    for index, graph in enumerate(asset.graphs if changes else ()):
        assert graph
        written = document.json["extensions"][EXTENSION]["graphs"][index]
        write_by_the_letter(written, graph, asset.scene)
    for name in unlisted_extensions(document.json):
        used = document.json.get("extensionsUsed")
        document.json["extensionsUsed"] = [*(used if isinstance(used, list) else ()), name]
        message = f"{name} is added to the list."
        changes.append(Diagnostic("extensions-used", "warning", message, "/extensionsUsed"))
    if changes:
        _refuse_faulty_graphs(read(document, strict=True))
    save(document, Path(source), Path(target), is_changed=bool(changes))
    return [replace(each, severity="info") for each in changes]


def write_by_the_letter(source: Json, graph: Graph, scene: SceneModel) -> None:
    """Rewrite a graph's repaired JSON in place. `graph` is what was read from it."""
    editor = Editor(source, graph)
    editor.declare_idle_inputs()
    lower_adapters(editor, scene)
    lower_non_finite(editor)
    editor.finish()


def _refuse_faulty_graphs(asset: Asset) -> None:
    """An animation that cannot be read is no obstacle, since its data is only copied."""
    if faults := [each for each in asset.errors if each.location.startswith(ROOT)]:
        raise FlowgraphError(*faults)
