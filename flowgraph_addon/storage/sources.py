"""Reads the glTF text that an asset stores, and caches the result."""

import json

import bpy

from ...core import Asset
from ...core.formats import gltf, read
from ...core.formats.gltf.document import Json, objects
from .. import file_state

SPARE = 16
"""How many more texts are kept than the file's assets need."""


class ReadSources:
    """The assets that have been read, by their text. The last is the most recently used."""

    def __init__(self) -> None:
        self.by_text: dict[str, tuple[Json, Asset]] = {}


_read = file_state.part(ReadSources)


def load_source(source: str) -> Asset:
    """Return the asset that a stored source describes. It is shared, so must not be changed."""
    return load_repaired(source)[1]


def load_repaired(source: str) -> tuple[Json, Asset]:
    """Return what `repaired` does. Both are shared, so must not be changed."""
    known = _read.by_text
    if (found := known.pop(source, None)) is None:
        found = repaired(source)
        # An asset needs two: its stored source, and that of its program.
        if len(known) >= SPARE + 2 * len(bpy.data.collections):
            del known[next(iter(known))]
    known[source] = found
    return found


def parse_source(source: str) -> Json:
    """Return a stored source as JSON, which the caller may change."""
    if source not in _read.by_text:
        return _parse(source).json
    root: Json = json.loads(source, parse_constant=str)  # Reading has checked its limits.
    _break_parent_loops(root)
    return root


def repaired(source: str) -> tuple[Json, Asset]:
    """Return a stored source's JSON as reading has repaired it, and the asset that was read."""
    document = _parse(source)
    return document.json, read(document)


def _parse(source: str) -> gltf.Document:
    document = gltf.parse_document(source.encode())
    _break_parent_loops(document.json)
    return document


def _break_parent_loops(root: Json) -> None:
    """Cut each loop of parents, which release 1.0 could store. Blender has the true parents."""
    nodes = objects(root, "nodes")
    lists = (each.get("children") for each in nodes)
    parents = {c: i for i, each in enumerate(lists) if isinstance(each, list) for c in each}
    walks: dict[int, int] = {}
    for start in list(parents):
        node = start
        while node in parents and node not in walks:
            walks[node], node = start, parents[node]
        if node in parents and walks[node] == start:
            nodes[parents.pop(node)]["children"].remove(node)
