"""Reduces a file to what playing and exporting need, so that a host can keep it with its scene."""

import base64
import json
from contextlib import suppress

from ..diagnostics import FlowgraphError
from ..values import as_int
from .gltf.accessors import UNREADABLE, Accessors
from .gltf.bounds import mark_bounds
from .gltf.document import Document, Json, objects
from .gltf.extension_data import KEPT_VIEW, view_users
from .loading import formats_in

BULK = ("accessors", "bufferViews", "buffers", "images")


def without_geometry(document: Document) -> str:
    """Return the text of a self-contained .gltf that has no geometry and no images.

    It keeps the graphs as written, the scene's structure, the animation samplers with their
    original numbers, and the buffer views that extensions name, such as sounds.
    """
    if any(each.needs_bounds for each in formats_in(document.json)):
        mark_bounds(document)
    accessors, buffer = Accessors(document), _StoredBuffer()
    root = {key: value for key, value in document.json.items() if key not in BULK}
    if kept := _keep_samplers(root, accessors, buffer):
        root["accessors"] = kept
    if view_users(root):
        root = json.loads(json.dumps(root))  # The document's own indices must stay.
        _keep_extension_views(root, accessors, buffer)
    if kept or buffer.views:
        uri = f"data:application/octet-stream;base64,{base64.b64encode(buffer.data).decode()}"
        root["bufferViews"] = buffer.views
        root["buffers"] = [{"uri": uri, "byteLength": len(buffer.data)}]
    return json.dumps(root, separators=(",", ":"))


class _StoredBuffer:
    """The one buffer of a stored copy, with its views."""

    def __init__(self) -> None:
        self.views: list[Json] = []
        self.data = bytearray()

    def add_view(self, content: bytes, **more: object) -> int:
        place = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(content)}
        self.views.append(place | more)
        self.data += content + bytes(-len(content) % 4)
        return len(self.views) - 1


def _keep_samplers(root: Json, accessors: Accessors, buffer: _StoredBuffer) -> list[Json]:
    """Store the animations' numbers, and return the accessors. The unused ones are empty."""
    used = {
        as_int(sampler.get(key))
        for index, animation in enumerate(objects(root, "animations"))
        for sampler in objects(animation, "samplers", f"/animations/{index}")
        for key in ("input", "output")
    }
    kept: list[Json] = [{} for _ in accessors.json] if used else []
    for index in filter(used.__contains__, range(len(kept))):
        try:
            numbers = accessors.raw(index).tobytes()
        except FlowgraphError as fault:
            kept[index] = {"extras": {UNREADABLE: fault.diagnostics[0].message}}
            continue
        source = accessors.json[index]
        kept[index] = {k: v for k, v in source.items() if k not in ("sparse", "byteOffset")}
        kept[index]["bufferView"] = buffer.add_view(numbers)
    return kept


def _keep_extension_views(root: Json, accessors: Accessors, buffer: _StoredBuffer) -> None:
    """Store the buffer views that extensions name. One that cannot be read becomes -1."""
    moved: dict[int | None, int] = {}
    for user in view_users(root):
        index = as_int(user["bufferView"])
        if index not in moved:
            moved[index] = -1
            with suppress(FlowgraphError):
                moved[index] = buffer.add_view(accessors.view(index), extras={KEPT_VIEW: True})
        user["bufferView"] = moved[index]
