"""A glTF file's JSON and buffers, from a .glb or a .gltf."""

import base64
import os
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...diagnostics import FlowgraphError, child, error, quote
from ...values import as_int
from ..json_text import parse_json

EXTENSION = "KHR_interactivity"
Json = dict[str, Any]


@dataclass(slots=True)
class Document:
    json: Json
    binary: memoryview | None = None
    folder: Path | None = None
    """Where external buffers may be read from."""
    _buffers: dict[int, memoryview] = field(default_factory=dict)

    def buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.json["buffers"][index].get("uri")
            if uri is None and index == 0 and self.binary is not None:
                return self.binary
            try:
                self._buffers[index] = memoryview(self._fetch(uri))
            except (OSError, ValueError) as why:
                reason = why.strerror if isinstance(why, OSError) else why
                message = f"The buffer {quote(uri)} cannot be read: {reason}."
                raise error("buffer", message, f"/buffers/{index}") from None
        return self._buffers[index]

    def _fetch(self, uri: object) -> bytes:
        if not isinstance(uri, str):
            raise ValueError("it has no URI")
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        path = Path(os.path.realpath(self.folder / unquote(uri))) if self.folder else None
        if not (path and self.folder and path.is_relative_to(self.folder)) or "://" in uri:
            raise ValueError("only files in the asset's own folder are read")
        if not path.is_file():
            raise ValueError("there is no such file")
        return path.read_bytes()


def open_document(path: str | os.PathLike[str]) -> Document:
    try:
        data = Path(path).read_bytes()
    except OSError as why:
        raise error("unreadable", f"{os.fspath(path)} cannot be read: {why.strerror}.") from None
    return parse_document(data, Path(path).parent.resolve())


def parse_document(data: bytes, folder: Path | None = None) -> Document:
    text, binary = _split_glb(memoryview(data)) if data.startswith(b"glTF") else (data, None)
    root = parse_json(text)
    if not isinstance(root, dict) or not isinstance(root.get("asset"), dict):
        raise error("not-gltf", 'This is JSON, but not glTF: it has no "asset" object.')
    version = root["asset"].get("version")
    if not (isinstance(version, str) and version.startswith("2.")):
        raise error("not-gltf", f"glTF version {quote(version)} is not 2.", "/asset/version")
    return Document(root, binary, folder)


def _split_glb(data: memoryview) -> tuple[bytes, memoryview | None]:
    if len(data) < 20:
        raise error("bad-glb", "The file ends inside its GLB header.")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise error("bad-glb", f"GLB version {version} is not 2.")
    if length > len(data):
        raise error("bad-glb", f"The file is cut short: it has {len(data)} of {length} bytes.")
    chunks: list[tuple[bytes, memoryview]] = []
    offset = 12
    while offset + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, offset)
        if offset + 8 + size > length:
            raise error("bad-glb", f"The chunk at byte {offset} runs past the end of the file.")
        chunks.append((kind, data[offset + 8 : offset + 8 + size]))
        offset += 8 + size
    if not chunks or chunks[0][0] != b"JSON":
        raise error("bad-glb", "The first chunk of the file is not JSON.")
    return bytes(chunks[0][1]), dict(chunks).get(b"BIN\0")


def malformed(location: str, expected: str, found: object) -> FlowgraphError:
    return error("bad-gltf", f"Expected {expected}, but found {quote(found)}.", location)


def dig(value: Any, path: str) -> Any:
    """What lies at a relative path of object keys, or None."""
    for key in path.split("/"):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(owner: Json, path: str, location: str = "") -> list[Json]:
    """An array of objects that may be left out."""
    items = dig(owner, path)
    if items is not None and not isinstance(items, list):
        raise malformed(f"{location}/{path}", "an array", items)
    for position, item in enumerate(items or ()):
        if not isinstance(item, dict):
            raise malformed(child(f"{location}/{path}", position), "an object", item)
    return items or []


def index_into(count: int, value: object, location: str) -> int:
    index = as_int(value)
    if index is None or not 0 <= index < count:
        raise malformed(location, f"an index below {count}", value)
    return index
