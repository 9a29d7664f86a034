"""Copies accessors and buffer views from the source to the end of the target's data."""

from base64 import b64encode
from typing import Any

from numpy.typing import NDArray

from ..formats.gltf.accessors import Accessors
from ..formats.gltf.document import Document, Json, objects

DESCRIPTION = ("componentType", "normalized", "count", "type", "min", "max")


class AppendedData:
    """New data for the target. The bytes that it has, compressed or not, stay where they are."""

    def __init__(self, source: Document, target: Document) -> None:
        self._accessors, self._root = Accessors(source), target.json
        buffers = objects(target.json, "buffers")
        chunk = target.binary if buffers and "uri" not in buffers[0] else None
        self._is_in_chunk = chunk is not None
        self._buffer, self._start = (0, chunk.length) if chunk else (len(buffers), 0)
        self._copies: dict[int, int] = {}
        self._data = bytearray()

    def accessor(self, index: int) -> int:
        """Return the target's copy of one of the source's accessors."""
        if index not in self._copies:
            values, own = self._accessors.raw(index), self._accessors.json[index]
            described = {key: own[key] for key in DESCRIPTION if key in own}
            self._copies[index] = self.new_accessor(values, described)
        return self._copies[index]

    def new_accessor(self, values: NDArray[Any], described: Json) -> int:
        """Return a new accessor of the target, with an element for each row."""
        view = self._add(values.astype(values.dtype.newbyteorder("<")).tobytes())
        accessors = self._root.setdefault("accessors", [])
        accessors.append({"bufferView": view} | described | {"count": len(values)})
        return len(accessors) - 1

    def view(self, index: int) -> int:
        """Return a new copy, in the target, of one of the source's buffer views."""
        return self._add(self._accessors.view(index))

    def finish(self) -> bytes:
        """Describe the data in the target's buffers. Returns what is to follow its binary chunk."""
        if not self._data:
            return b""
        buffer: Json = {"byteLength": self._start + len(self._data)}
        if self._is_in_chunk:
            self._root["buffers"][0].update(buffer)
            return bytes(self._data)
        buffer["uri"] = f"data:application/octet-stream;base64,{b64encode(self._data).decode()}"
        self._root.setdefault("buffers", []).append(buffer)
        return b""

    def _add(self, data: bytes) -> int:
        self._data += bytes(-(self._start + len(self._data)) % 4)
        views, offset = self._root.setdefault("bufferViews", []), self._start + len(self._data)
        views.append({"buffer": self._buffer, "byteOffset": offset, "byteLength": len(data)})
        self._data += data
        return len(views) - 1
