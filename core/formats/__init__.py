"""Readers: each turns one file format into an Asset.

The scene is always glTF. A graph of another format rides in it as an extension, so whatever
stores, checks or plays a glTF document does the same for all formats.
"""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from types import ModuleType

from .. import collector
from ..asset import Asset
from ..diagnostics import within
from . import gltf
from .gltf.document import Document, checked, dig, open_container

Path = str | os.PathLike[str]
BABYLON, FLOWLAB = "BABYLON_flow_graph", "FLOWGRAPH_flowlab"
GUESTS = {BABYLON: "babylon", FLOWLAB: "flowlab"}
"""By extension, the package that reads it. One is imported only when a file needs it, and has:

- `embed(json, scene, folder)`, which gives a Document: the scene, or else stand-ins;
- `read_graph(document, scene)`, which gives a Graph or None, and diagnostics.
"""
MARKS = (b'"_flowGraphs"', b'"allBlocks"', b'"behaviorType"')
"""One of these stands in each JSON file that holds a graph."""


@collector.paused()
def load(path: Path, strict: bool = False, scene: Path | None = None) -> Asset:
    """Read a file. Faults in its graphs become `asset.diagnostics`.

    With `strict`, what could be repaired is rejected instead. `scene` is a glTF file for a graph
    that has none of its own. Raises FlowgraphError if a file cannot be read at all.
    """
    return read(open_asset(path, scene), strict)


def open_asset(path: Path, scene: Path | None = None) -> Document:
    document = open_container(path)
    extension = format_of(document.json)
    if extension is None:
        return checked(document)
    host = None if scene is None else _open_scene(scene)
    embedded: Document = _guest(extension).embed(document.json, host, document.folder)
    return embedded


def _open_scene(path: Path) -> Document:
    name = PurePath(path).name
    with within(name):
        return replace(gltf.open_document(path), borrowed_from=name)


def format_of(root: object) -> str | None:
    """The extension that would carry a JSON file's graph."""
    if isinstance(root, dict) and "asset" not in root:
        if "_flowGraphs" in root or "allBlocks" in root:
            return BABYLON
        if dig(root, "data/behavior") is not None:
            return FLOWLAB
    return None


def guests(root: object) -> list[str]:
    """The extensions by which a document carries graphs of other formats."""
    return [name for name in GUESTS if dig(root, f"extensions/{name}") is not None]


@collector.paused()
def read(document: Document, strict: bool = False) -> Asset:
    """Repairs change the document in place. Graphs of other formats follow those of glTF."""
    carried = guests(document.json)
    with within(document.borrowed_from):
        asset = gltf.read(document, strict, has_flags=bool(carried))
    asset.diagnostics = [each.within(document.borrowed_from) for each in asset.diagnostics]
    asset.guests = tuple(carried)
    for extension in carried:
        graph, found = _guest(extension).read_graph(document, asset.scene)
        asset.graphs.append(graph)
        asset.diagnostics += found
    return asset


def _guest(extension: str) -> ModuleType:
    return import_module(f".{GUESTS[extension]}", __name__)
