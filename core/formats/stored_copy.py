"""Reduces a file to what playing and exporting need, so that a host can keep it with its scene."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress

from ..diagnostics import FlowgraphError
from ..values import as_int
from .gltf.accessors import UNREADABLE, Accessors
from .gltf.bounds import mark_bounds
from .gltf.document import Document, Json, dig, objects
from .gltf.extension_data import KEPT_VIEW, view_users
from .gltf.properties import PHYSICS
from .gltf.read_only_properties import value_at
from .gltf.repairs.graph_json import members
from .loading import formats_in

BULK = ("accessors", "bufferViews", "buffers", "images")


def without_geometry(document: Document) -> str:
    """Return the text of a self-contained .gltf that has no geometry and no images.

    It keeps the graphs as written, the scene's structure, the animation samplers with their
    original numbers, the meshes of colliders, and the buffer views that extensions name, such as
    sounds.
    """
    if any(each.needs_bounds for each in formats_in(document.json)):
        mark_bounds(document)
    accessors, buffer = Accessors(document), _StoredBuffer()
    root = {key: value for key, value in document.json.items() if key not in BULK}
    if kept := _keep_accessors(root, accessors, buffer):
        root["accessors"] = kept
    if (kept or document.json.get("bufferViews")) and view_users(root):
        root = json.loads(json.dumps(root))  # The document's own indices must stay.
        _keep_extension_views(root, accessors, buffer)
    if kept or buffer.views:
        uri = f"data:application/octet-stream;base64,{base64.b64encode(buffer.data).decode()}"
        root["bufferViews"] = buffer.views
        root["buffers"] = [{"uri": uri, "byteLength": len(buffer.data)}]
    return json.dumps(root, separators=(",", ":"), check_circular=False)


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


def _keep_accessors(root: Json, accessors: Accessors, buffer: _StoredBuffer) -> list[Json]:
    """Store the numbers of animations and colliders, and return the accessors, the rest empty."""
    used = {
        as_int(sampler.get(key))
        for index, animation in enumerate(objects(root, "animations"))
        for sampler in objects(animation, "samplers", f"/animations/{index}")
        for key in ("input", "output")
    }
    used.update(_collider_accessors(root))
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


def _collider_accessors(root: Json) -> Iterator[int | None]:
    """Yield the accessors of the meshes that colliders and triggers are made of."""
    nodes = objects(root, "nodes")
    geometries = [
        dig(node, f"extensions/{PHYSICS}/{key}/geometry")
        for node in nodes
        if "extensions" in node
        for key in ("collider", "trigger")
    ]
    meshes = {as_int(dig(each, "mesh")) for each in geometries}
    pending, seen = [as_int(dig(each, "node")) for each in geometries], set()
    for index in pending:
        if index not in seen and isinstance(node := value_at(root, f"/nodes/{index}"), dict):
            seen.add(index)
            meshes.add(as_int(node.get("mesh")))
            pending += map(as_int, node["children"]) if type(node.get("children")) is list else ()
    for mesh in meshes:
        for _, primitive in members(value_at(root, f"/meshes/{mesh}"), "primitives"):
            yield from (as_int(dig(primitive, key)) for key in ("attributes/POSITION", "indices"))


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
