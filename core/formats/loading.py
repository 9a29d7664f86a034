"""Opens and reads a file of any format."""

import os
import re
from dataclasses import replace

from .. import gc_pause
from ..asset import Asset
from .babylon.format import BabylonFormat
from .flowlab.format import FlowlabFormat
from .gltf.bare_graph import open_scene
from .gltf.document import Document, checked, dig, open_container
from .gltf_format import GltfFormat
from .interface import Format

Path = str | os.PathLike[str]
FORMATS: tuple[Format, ...] = (GltfFormat(), BabylonFormat(), FlowlabFormat())
"""Every format, in the order in which an asset has their graphs."""
GRAPH_FILE = re.compile(b"|".join(each.file_pattern for each in FORMATS))
"""A pattern that is found in the text of each JSON file that holds a graph."""


@gc_pause.paused()
def load(
    path: Path, strict: bool = False, scene: Path | None = None, choices: Path | None = None
) -> Asset:
    """Read a file. Faults in its graphs become `asset.diagnostics`.

    With `strict`, what could be repaired is rejected instead. `scene` is a glTF file for a graph
    that has none of its own, and `choices` a file that says what its unrecognised nodes are.
    Raises FlowgraphError if a file cannot be read at all.
    """
    return read(open_asset(path, scene, choices), strict)


def open_asset(path: Path, scene: Path | None = None, choices: Path | None = None) -> Document:
    """Open a file of any format as a glTF document. A graph without a scene is put into one."""
    document = _with_scene(open_container(path), scene)
    if choices is not None:
        for each in formats_in(document.json):
            each.add_choices(document, os.fspath(choices))
    return document


def _with_scene(file: Document, scene: Path | None) -> Document:
    for each in reversed(FORMATS):
        if each.recognises(file):
            return each.embed(file, None if scene is None else _scene_alone(scene))
    return checked(file)


def formats_in(root: object) -> list[Format]:
    """Return the formats of the graphs in a glTF document's JSON."""
    return [each for each in FORMATS if dig(root, f"extensions/{each.extension}") is not None]


@gc_pause.paused()
def read(document: Document, strict: bool = False) -> Asset:
    """Read all the graphs of a document. Repairs change it in place."""
    # glTF is read last, so that no other format sees what its repairs do to the scene.
    parts = [each.read(document, strict) for each in formats_in(document.json)[::-1]][::-1]
    if len(parts) < 2:
        return parts[0] if parts else FORMATS[0].read(document, strict)
    first, *others = [each for each in parts if each.graphs]
    return replace(
        first,
        graphs=[graph for each in parts for graph in each.graphs],
        formats=[traits for each in parts for traits in each.formats],
        diagnostics=list(dict.fromkeys(found for each in parts for found in each.diagnostics)),
        other_scenes={each.formats[0]: each.scene for each in others},
    )


def _scene_alone(path: Path) -> Document:
    """Open a glTF file for its scene, without the graphs that it has of its own."""
    document = open_scene(path)
    for each in formats_in(document.json):
        del document.json["extensions"][each.extension]
    return document
