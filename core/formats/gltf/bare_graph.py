"""JSON files that hold KHR_interactivity graphs without a scene, as graph editors save them."""

import json
import os
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import PurePath

from ...diagnostics import Diagnostic, within
from .document import EXTENSION, Document, Json, open_document
from .properties import COLLECTIONS, FLAGS
from .read_only_properties import ROOT, value_at
from .reader import read
from .references import MATERIALS, Reference, references
from .stand_ins import STAND_INS, add_stand_in
from .subjects import unlisted_extensions

FILE_MARK = rb'"declarations"\s*:\s*\[\s*\{[^]]{0,1000}?"op"|"declaration"\s*:\s*\d+\s*[,}]'
"""A pattern that is found in the text of every such file."""
MOST_STAND_INS, MOST_MORPH_TARGETS = 10_000, 100
WRITTEN_POINTER = re.compile(r'"(/nodes|/materials|/cameras|/animations)/(\d{1,9})"')
WEIGHT = re.compile(r"/nodes/\d+/weights/(\d{1,9})")


@dataclass(slots=True)
class BareGraph(Document):
    """A glTF document that was made to hold the content of a file without a scene."""

    location: str = ""
    """Where in this document the file's content is."""

    def in_file(self, diagnostic: Diagnostic) -> Diagnostic:
        """Give a diagnostic about the document the place that it has in the user's files."""
        if not diagnostic.location.startswith(ROOT):
            return diagnostic.within(self.borrowed_from)
        return replace(diagnostic, location=diagnostic.location.removeprefix(self.location))


def is_bare(file: Document) -> bool:
    """Whether a file holds interactivity graphs, but is not a glTF asset."""
    return _location_of(file.json) is not None


def open_scene(path: str | os.PathLike[str]) -> Document:
    """Open a glTF file that lends its scene to a graph from another file."""
    name = PurePath(path).name
    with within(name):
        return replace(open_document(path), borrowed_from=name)


def _location_of(content: object) -> str | None:
    """Return where in a glTF document some JSON belongs, or None if it holds no graphs."""
    match content:
        case {"asset": _}:
            return None
        case {"extensions": {"KHR_interactivity": _}}:
            return ""
        case {"KHR_interactivity": _}:
            return "/extensions"
        case {"declarations": _} | {"nodes": [{"declaration": _}, *_]}:
            return f"{ROOT}/graphs/0"
        case {"graphs": _}:
            return ROOT
        case {"nodes": [{"type": str(operation)}, *_]} if "/" in operation:
            return ROOT  # The 2024 draft, which the reader refuses by name.
    return None


def place_in_scene(file: Document, scene: Document | None) -> BareGraph:
    """Put a file's graphs into a scene or, without one, among stand-ins for what they name."""
    location = _location_of(file.json) or ""
    is_single = location.endswith("/graphs/0")
    extension = (
        {"graphs": [file.json]} if is_single else value_at(file.json, ROOT.removeprefix(location))
    )
    host = scene or Document(_stand_ins(extension), file.folder)
    host.carry(EXTENSION, extension)
    text, used = json.dumps(extension), host.json.get("extensionsUsed")
    needed = [*unlisted_extensions(host.json), *(name for name in FLAGS.values() if name in text)]
    listed = used if isinstance(used, list) else []
    host.json["extensionsUsed"] = listed + [n for n in dict.fromkeys(needed) if n not in listed]
    return BareGraph(
        host.json, host.folder, host.chunks, host.binary, host.borrowed_from, location=location
    )


def _stand_ins(extension: object) -> Json:
    """Return a scene without names that has each object and property which the graphs name."""
    root: Json = {"asset": {"version": "2.0"}}
    for _, collection, member, pointer in _named(extension):
        index = member or 0
        if collection in STAND_INS and index < MOST_STAND_INS:
            while value_at(root, f"{collection}/{index}") is None:
                add_stand_in(root, collection)
            _add_property(root, collection, index, pointer)
    for node in root.get("nodes", ()):
        node["mesh"] = 0
    if "nodes" in root:
        root.setdefault("meshes", [{"primitives": [{}]}])
    return root


def _named(extension: object) -> Iterator[Reference]:
    alone = {"asset": {"version": "2.0"}, "extensions": {EXTENSION: deepcopy(extension)}}
    for graph in filter(None, read(Document(alone)).graphs):
        yield from references(graph)
    # A constant reference reads as null until the scene has its object.
    for match in WRITTEN_POINTER.finditer(json.dumps(extension)):
        yield Reference(-1, match[1], int(match[2]), match[0][1:-1])


def _add_property(root: Json, collection: str, index: int, pointer: str) -> None:
    """Add the morph target, texture or extension that a pointer's property is part of."""
    if weight := WEIGHT.fullmatch(pointer.replace("*", "0")):
        primitive = root.setdefault("meshes", [{"primitives": [{}]}])[0]["primitives"][0]
        targets = primitive.setdefault("targets", [])
        targets += [{}] * (min(int(weight[1]) + 1, MOST_MORPH_TARGETS) - len(targets))
        return
    path = pointer.removeprefix(f"{collection}/").partition("/")[2]
    is_texture = collection == MATERIALS and "Texture/extensions/KHR_texture_transform/" in path
    if is_texture or path in COLLECTIONS.get(collection[1:], ()):
        owner = value_at(root, f"{collection}/{index}")
        for key in path.split("/")[:-1]:
            owner = owner.setdefault(key, {})
