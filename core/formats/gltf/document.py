"""A glTF file's JSON and buffers, from a .glb or a .gltf."""

import base64
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from ... import limits
from ...diagnostics import Diagnostic, FlowgraphError, child, error, misfit, quote
from ...json_text import check_size, parse_json, read_rest
from ...values import as_int

EXTENSION = "KHR_interactivity"
MESHOPT = ("KHR_meshopt_compression", "EXT_meshopt_compression")
DRACO_LIBRARY = "FLOWGRAPH_DRACO_LIBRARY"
"""The environment variable that has the path of Blender's Draco decoder."""
IN_MEMORY = "flowgraphBytes"
"""The key under which a buffer that was made here has its bytes, in place of a URI."""
Json = dict[str, Any]


class Span(NamedTuple):
    """Bytes in a file, which are read only when they are needed."""

    path: Path
    start: int
    length: int

    def read(self, start: int, length: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.start + start)
            return file.read(max(min(length, self.length - start), 0))


@dataclass(slots=True)
class Document:
    """A file's parsed JSON, with access to its buffers."""

    json: Json
    folder: Path | None = None
    """Where external files may be read from."""
    chunks: Span | None = None
    """In a .glb, all that follows the JSON."""
    binary: Span | None = None
    borrowed_from: str = ""
    """The file's name, if it only lends its scene to a graph from another file."""
    appended: bytes = b""
    """What is to follow `binary` when the document is saved."""
    _embedded: dict[int, bytes] = field(default_factory=dict)

    def read(self, buffer: int, start: int, length: int) -> bytes:
        """Return part of a buffer: less than was asked for if the buffer ends first."""
        if isinstance(held := self.json["buffers"][buffer].get(IN_MEMORY), bytes):
            return held[start : start + length]
        uri = self.json["buffers"][buffer].get("uri")
        try:
            if uri is None and self.appended and self.binary and start >= self.binary.length:
                return self.appended[start - self.binary.length :][:length]
            if not str(uri).startswith("data:"):
                return self._span(buffer, uri).read(start, length)
            if buffer not in self._embedded:
                self._embedded[buffer] = embedded(uri)
            return self._embedded[buffer][start : start + length]
        except (OSError, ValueError) as why:
            raise FlowgraphError(_unreadable(buffer, uri, why)) from None

    def carry(self, extension: str, content: Json) -> None:
        """Store an extension's content, in place of the document's KHR_interactivity graphs."""
        given = self.json.get("extensions")
        kept = {k: v for k, v in given.items() if k != EXTENSION} if isinstance(given, dict) else {}
        self.json["extensions"] = kept | {extension: content}

    def missing_buffers(self) -> Iterator[Diagnostic]:
        """Yield an error for each buffer that is missing or cut short, as a viewer needs them."""
        if not self.folder:
            return
        fallbacks = fallback_buffers(self.json)
        for index, buffer in enumerate(objects(self.json, "buffers")):
            uri, length = buffer.get("uri"), as_int(buffer.get("byteLength")) or 0
            is_from_extension = uri is None and "extensions" in buffer
            if index in fallbacks or is_from_extension or str(uri).startswith("data:"):
                continue
            try:
                size = self._span(index, uri).length + (0 if uri else len(self.appended))
                if size < length:
                    raise ValueError(f"it is cut short, with {size:,} of {length:,} bytes")
            except (OSError, ValueError) as why:
                yield _unreadable(index, uri, why)

    def _span(self, buffer: int, uri: object) -> Span:
        if uri is None and buffer == 0 and self.binary:
            return self.binary
        if not isinstance(uri, str):
            raise ValueError("it has no URI")
        path = self.locate(uri)
        return Span(path, 0, path.stat().st_size)

    def locate(self, uri: str) -> Path:
        """Return the file that a URI names. Raises ValueError outside the asset's folder."""
        named = inside(self.folder, uri) if self.folder else None
        path = Path(os.path.realpath(named)) if named else None
        if not (path and self.folder and path.is_relative_to(self.folder)):
            raise ValueError("only files in the asset's own folder are read")
        if not path.is_file():
            raise ValueError("there is no such file")
        return path


def meshopt_extension(view: object) -> str | None:
    """Return the name of the meshopt extension that compresses a buffer view, or None."""
    return next((name for name in MESHOPT if dig(view, f"extensions/{name}") is not None), None)


def fallback_buffers(root: Json) -> set[int | None]:
    """Return the buffers that only a viewer without meshopt reads. They need not hold data."""
    replaced, needed, views = set(), set(), root.get("bufferViews")
    for view in views if isinstance(views, list) else ():
        if name := meshopt_extension(view):
            replaced.add(as_int(view.get("buffer")))
        needed.add(as_int(dig(view, f"extensions/{name}/buffer" if name else "buffer")))
    return replaced - needed


def _unreadable(buffer: int, uri: object, why: OSError | ValueError) -> Diagnostic:
    reason = why.strerror if isinstance(why, OSError) else why
    message = f"The buffer {quote(buffer if uri is None else uri)} cannot be read: {reason}."
    return Diagnostic("buffer", "error", message, f"/buffers/{buffer}")


def inside(folder: Path, uri: str) -> Path | None:
    """Return the path that a URI names, or None unless its text alone puts it in a folder.

    On Windows even a look at `//host/file` opens a connection. Tools there write backslashes, which
    Blender and browsers take for slashes.
    """
    path = Path(os.path.normpath(folder / unquote(uri).replace("\\", "/")))
    return path if path.is_relative_to(folder) and "://" not in uri else None


def embedded(uri: str) -> bytes:
    """Return the content of a data URI. Raises ValueError."""
    text = uri.partition(",")[2]
    return base64.b64decode(text if text.isascii() and "%" not in text else unquote_to_bytes(text))


def open_document(path: str | os.PathLike[str]) -> Document:
    """Open a .glb or .gltf. Raises FlowgraphError unless it is glTF 2."""
    return checked(open_container(path))


def parse_document(text: bytes) -> Document:
    """Parse the text of a .gltf. Raises FlowgraphError unless it is glTF 2."""
    return checked(Document(parse_json(text)))


def open_container(path: str | os.PathLike[str]) -> Document:
    """Open a GLB or JSON file, without checking that its JSON is glTF."""
    source, chunks, binary = Path(path).absolute(), None, None
    try:
        with source.open("rb") as file:
            text = file.read(4)
            if text == b"glTF":
                text, chunks, binary = _split_glb(file, source)
            else:
                text += read_rest(file)
    except OSError as why:
        raise error("unreadable", f"{os.fspath(path)} cannot be read: {why.strerror}.") from None
    return Document(parse_json(text), source.parent.resolve(), chunks, binary)


def checked(document: Document) -> Document:
    """Return a document if it is glTF 2, and otherwise raise FlowgraphError."""
    root = document.json
    if not isinstance(root, dict) or not isinstance(root.get("asset"), dict):
        raise error("not-gltf", 'This is JSON, but not glTF: it has no "asset" object.')
    version = root["asset"].get("version")
    if not (isinstance(version, str) and version.startswith("2.")):
        raise error("not-gltf", f"glTF version {quote(version)} is not 2.", "/asset/version")
    return document


def _split_glb(file: BinaryIO, path: Path) -> tuple[bytes, Span, Span | None]:
    size = path.stat().st_size
    if size < 20:
        raise error("bad-glb", "The file ends inside its GLB header.")
    version, length, text_size, kind = struct.unpack("<III4s", file.read(16))
    if version != 2:
        raise error("bad-glb", f"GLB version {version} is not 2.")
    if length > size:
        raise error("bad-glb", f"The file is cut short: it has {size} of {length} bytes.")
    if kind != b"JSON":
        raise error("bad-glb", "The first chunk of the file is not JSON.")
    chunks = Span(path, 20 + text_size, length - 20 - text_size)
    if chunks.length < 0:
        raise error("bad-glb", "The JSON chunk runs past the end of the file.")
    check_size(text_size)
    text = file.read(text_size)
    binary_size, kind = struct.unpack("<I4s", file.read(8)) if chunks.length >= 8 else (0, b"")
    if kind and binary_size > chunks.length - 8:
        raise error("bad-glb", "The second chunk runs past the end of the file.")
    return text, chunks, Span(path, chunks.start + 8, binary_size) if kind == b"BIN\0" else None


def malformed(location: str, expected: str, found: object) -> FlowgraphError:
    """Return the error for a part of the scene's JSON that is not what glTF requires."""
    return error("bad-gltf", misfit(expected, found), location)


def dig(value: Any, path: str) -> Any:
    """Return the JSON at a relative path of object keys, or None."""
    for key in path.split("/"):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(owner: Json, path: str, location: str = "") -> list[Json]:
    """Return the optional array of objects at a path. Raises FlowgraphError for anything else."""
    items = dig(owner, path)
    if items is not None and not isinstance(items, list):
        raise malformed(f"{location}/{path}", "an array", items)
    if len(items or ()) > limits.SCENE_ITEMS:
        message = f"The array has more than {limits.SCENE_ITEMS:,} items."
        raise error("size-limit", message, f"{location}/{path}")
    for position, item in enumerate(items or ()):
        if not isinstance(item, dict):
            raise malformed(child(f"{location}/{path}", position), "an object", item)
    return items or []


def index_into(count: int, value: object, location: str) -> int:
    """Return a JSON value as an index below `count`, or raise FlowgraphError."""
    index = as_int(value)
    if index is None or not 0 <= index < count:
        raise malformed(location, f"an index below {count}", value)
    return index
