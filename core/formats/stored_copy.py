"""Reduces a file to what playing needs, so that a host can keep it with its own scene."""

import base64
import json

from ..diagnostics import FlowgraphError
from ..values import as_int
from .gltf.accessors import UNREADABLE, Accessors
from .gltf.bounds import mark_bounds
from .gltf.document import Document, Json, objects
from .loading import formats_in

BULK = ("accessors", "bufferViews", "buffers", "images")


def without_geometry(document: Document) -> str:
    """Return the text of a self-contained .gltf that has no geometry and no images.

    It keeps the graphs as written, the scene's structure, and the animation samplers with their
    original numbers.
    """
    if any(each.needs_bounds for each in formats_in(document.json)):
        mark_bounds(document)
    accessors = Accessors(document)
    used = {
        as_int(sampler.get(key))
        for index, animation in enumerate(objects(document.json, "animations"))
        for sampler in objects(animation, "samplers", f"/animations/{index}")
        for key in ("input", "output")
    }
    kept: list[Json] = [{} for _ in accessors.json] if used else []
    views: list[Json] = []
    data = bytearray()
    for index in filter(used.__contains__, range(len(kept))):
        try:
            numbers = accessors.raw(index).tobytes()
        except FlowgraphError as fault:
            kept[index] = {"extras": {UNREADABLE: fault.diagnostics[0].message}}
            continue
        source = accessors.json[index]
        kept[index] = {k: v for k, v in source.items() if k not in ("sparse", "byteOffset")}
        kept[index]["bufferView"] = len(views)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(numbers)})
        data += numbers + bytes(-len(numbers) % 4)
    root = {key: value for key, value in document.json.items() if key not in BULK}
    if kept:
        uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
        root.update(
            accessors=kept, bufferViews=views, buffers=[{"uri": uri, "byteLength": len(data)}]
        )
    return json.dumps(root, separators=(",", ":"))
