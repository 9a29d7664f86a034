"""Copies accessors and buffer views from the source to the end of the target's data."""

from base64 import b64encode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formats.gltf.accessors import Accessors
from ..formats.gltf.document import Document, Json, meshopt_extension, objects
from ..values import as_int
from .compression import compress, exponential

DESCRIPTION = ("componentType", "normalized", "count", "type", "min", "max")
EXTENSION_BYTES = 200
"""What a compressed view needs for its longer JSON."""


class _MeshoptUse(NamedTuple):
    """How a file is compressed."""

    extension: str
    fallback: int
    """The index of the buffer without data, in which the compressed views have their places."""


class AppendedData:
    """New data for the target. The bytes that it has, compressed or not, stay where they are."""

    def __init__(self, source: Document, target: Document) -> None:
        self._accessors, self._root = Accessors(source), target.json
        buffers = objects(target.json, "buffers")
        chunk = target.binary if buffers and "uri" not in buffers[0] else None
        self._is_in_chunk = chunk is not None
        self._buffer, self._start = (0, chunk.length) if chunk else (len(buffers), 0)
        self._copies: dict[tuple[int, bool], int] = {}
        self._data = bytearray()
        self._meshopt = _meshopt_in(target.json)

    def accessor(self, index: int, may_round: bool = False) -> int:
        """Return the target's copy of one of the source's accessors.

        With `may_round`, floats in a compressed target may change by 0.00004.
        """
        if (index, may_round) not in self._copies:
            values, own = self._accessors.raw(index), self._accessors.json[index]
            described = {key: own[key] for key in DESCRIPTION if key in own}
            self._copies[index, may_round] = self.new_accessor(values, described, may_round)
        return self._copies[index, may_round]

    def new_accessor(
        self, values: NDArray[np.generic], described: Json, may_round: bool = False
    ) -> int:
        """Return a new accessor of the target, with an element for each row."""
        values = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
        rounded = exponential(values.view("<f4")) if may_round and values.dtype == "<f4" else None
        if rounded is not None and (view := self._add_compressed(rounded, "EXPONENTIAL")):
            described = {key: each for key, each in described.items() if key not in ("min", "max")}
        else:
            view = self._add_compressed(values, "NONE") or self._add(values.tobytes())
        accessors = self._root.setdefault("accessors", [])
        accessors.append({"bufferView": self._list(view)} | described | {"count": len(values)})
        return len(accessors) - 1

    def view(self, index: int) -> int:
        """Return a new copy, in the target, of one of the source's buffer views."""
        return self._list(self._add(self._accessors.view(index)))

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

    def _add(self, data: bytes) -> Json:
        """Append some bytes, and return a buffer view of them."""
        self._data += bytes(-(self._start + len(self._data)) % 4)
        offset = self._start + len(self._data)
        self._data += data
        return {"buffer": self._buffer, "byteOffset": offset, "byteLength": len(data)}

    def _add_compressed(self, values: NDArray[np.generic], filter_: str) -> Json | None:
        """Append values in compressed form, if the target is compressed and that saves space."""
        elements = values.reshape(len(values), -1).view(np.uint8)
        count, stride = elements.shape
        if not self._meshopt or stride % 4:
            return None
        if len(stream := compress(elements)) + EXTENSION_BYTES > elements.size:
            return None
        extension, fallback = self._meshopt
        buffer = self._root["buffers"][fallback]
        offset = int(buffer["byteLength"] + -buffer["byteLength"] % 4)
        buffer["byteLength"] = offset + elements.size
        layout = {"byteStride": stride, "count": count, "mode": "ATTRIBUTES", "filter": filter_}
        view = {"buffer": fallback, "byteOffset": offset, "byteLength": elements.size}
        return view | {"extensions": {extension: self._add(stream) | layout}}

    def _list(self, view: Json) -> int:
        """Add a buffer view to the target, and return its index."""
        views = self._root.setdefault("bufferViews", [])
        views.append(view)
        return len(views) - 1


def _meshopt_in(root: Json) -> _MeshoptUse | None:
    """Return how a file is compressed, if a viewer cannot read it without meshopt anyway."""
    buffers = objects(root, "buffers")
    for view in objects(root, "bufferViews"):
        extension, index = meshopt_extension(view), as_int(view.get("buffer")) or 0
        if extension and 0 < index < len(buffers) and "uri" not in buffers[index]:
            has_length = (as_int(buffers[index].get("byteLength")) or 0) > 0
            return _MeshoptUse(extension, index) if has_length else None
    return None
