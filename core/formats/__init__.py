"""Readers: each turns one file format into an Asset.

The scene is always glTF. A graph of another format rides in it as an extension, so whatever
stores, checks or plays a glTF document does the same for all formats.
"""

import os
import re
from importlib import import_module
from types import ModuleType

from .. import gc_pause
from ..asset import Asset
from ..diagnostics import within
from . import gltf
from .gltf import bare_graph
from .gltf.bounds import mark_skinned_bounds
from .gltf.document import EXTENSION, Document, checked, dig, open_container
from .gltf.faults import abridged
from .gltf.read_only_properties import DocumentStructure
from .gltf.reader import read_scene

Path = str | os.PathLike[str]
BABYLON, FLOWLAB = "BABYLON_flow_graph", "FLOWGRAPH_flowlab"
GUESTS = {BABYLON: "babylon", FLOWLAB: "flowlab"}
"""By extension, the package that reads it. One is imported only when a file needs it, and has:

- `embed(json, scene, folder)`, which gives a Document: the scene, or else stand-ins;
- `read_graph(document, scene)`, which gives a Graph or None, and diagnostics.
"""
MARKS = re.compile(rb'"_flowGraphs"|"allBlocks"|"behaviorType"|' + bare_graph.FILE_MARK)
"""This is found in the text of each JSON file that holds a graph."""


@gc_pause.paused()
def load(path: Path, strict: bool = False, scene: Path | None = None) -> Asset:
    """Read a file. Faults in its graphs become `asset.diagnostics`.

    With `strict`, what could be repaired is rejected instead. `scene` is a glTF file for a graph
    that has none of its own. Raises FlowgraphError if a file cannot be read at all.
    """
    return read(open_asset(path, scene), strict)


def open_asset(path: Path, scene: Path | None = None) -> Document:
    """Open a file of any format as a glTF document. A graph without a scene is put into one."""
    document = open_container(path)
    extension = format_of(document.json)
    if extension is None and not bare_graph.is_bare(document):
        return checked(document)
    host = None if scene is None else _open_scene(scene)
    if extension is None:
        return bare_graph.place_in_scene(document, host)
    embedded: Document = _guest(extension).embed(document.json, host, document.folder)
    return embedded


def _open_scene(path: Path) -> Document:
    """Open a glTF file for its scene alone, without any graph that it has."""
    document = bare_graph.open_scene(path)
    for extension in guests(document.json):
        del document.json["extensions"][extension]
    return document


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


@gc_pause.paused()
def read(document: Document, strict: bool = False) -> Asset:
    """Repairs change the document in place. Graphs of other formats follow those of glTF."""
    with within(document.borrowed_from):
        # Each format gets a scene model of its own, from the document before it is repaired.
        scenes = {
            extension: read_scene(document, DocumentStructure(document.json), has_flags=True)
            for extension in guests(document.json)
        }
        if scenes:
            mark_skinned_bounds(document)
        if scenes and dig(document.json, f"extensions/{EXTENSION}") is None:
            scene, found = next(iter(scenes.values()))
            asset = Asset(scene, [], 0, abridged(found))
        else:
            asset = gltf.read(document, strict)
    if isinstance(document, bare_graph.BareGraph):
        asset.diagnostics = list(map(document.in_file, asset.diagnostics))
        for graph in filter(None, asset.graphs):
            graph.location = graph.location.removeprefix(document.location)
    else:
        asset.diagnostics = [each.within(document.borrowed_from) for each in asset.diagnostics]
    asset.guests = tuple(scenes)
    for extension, (scene, _) in scenes.items():
        if not asset.graphs:
            asset.scene = scene
        elif scene is not asset.scene:
            asset.other_scenes = {**asset.other_scenes, len(asset.graphs): scene}
        embedded, found = _guest(extension).read_graph(document, scene)
        asset.graphs.append(embedded)
        asset.diagnostics += found
    return asset


def _guest(extension: str) -> ModuleType:
    return import_module(f".{GUESTS[extension]}", __name__)
