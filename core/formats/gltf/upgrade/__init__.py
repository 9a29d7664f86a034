"""Writes a file that meets the current specification and behaves as the older one did."""

import os
from dataclasses import replace
from pathlib import Path

from ....diagnostics import Diagnostic, FlowgraphError
from ..document import EXTENSION, open_document
from ..reader import read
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
    if asset.errors:
        raise FlowgraphError(*asset.errors)
    changes = [each for each in asset.diagnostics if each.code.startswith("repair-")]
    for index, graph in enumerate(asset.graphs if changes else ()):
        assert graph
        editor = Editor(document.json["extensions"][EXTENSION]["graphs"][index], graph)
        editor.declare_idle_inputs()
        lower_adapters(editor, asset.scene)
        lower_non_finite(editor)
        editor.finish()
    for name in unlisted_extensions(document.json):
        used = document.json.get("extensionsUsed")
        document.json["extensionsUsed"] = [*(used if isinstance(used, list) else ()), name]
        message = f"{name} is added to the list."
        changes.append(Diagnostic("extensions-used", "warning", message, "/extensionsUsed"))
    if changes and (remaining := read(document, strict=True).errors):
        raise FlowgraphError(*remaining)
    save(document, Path(source), Path(target), is_changed=bool(changes))
    return [replace(each, severity="info") for each in changes]
