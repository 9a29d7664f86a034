"""Reads the accessors that animations use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...diagnostics import error
from ...values import as_int
from .document import Document, Json, dig, index_into, malformed, objects

COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
UNREADABLE = "flowgraphUnreadable"
"""In the extras of a packed accessor: why its data could not be kept."""


class Accessors:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.json = objects(document.json, "accessors")
        self._views = objects(document.json, "bufferViews")
        self._buffer_count = len(objects(document.json, "buffers"))
        self._floats: dict[int, NDArray[Any]] = {}
        self._numbers = 0

    def floats(self, index: int) -> NDArray[Any]:
        """One row an element, in doubles. Each use counts, as each is laid out for play."""
        if index in self._floats:
            self.spend(self._floats[index].size * self._weight(index), f"/accessors/{index}")
        else:
            raw = self.raw(index)
            with np.errstate(invalid="ignore"):
                values = raw.astype(np.float64)
            if self.json[index].get("normalized") is True and raw.dtype.kind != "f":
                values = np.maximum(values / np.iinfo(raw.dtype).max, -1.0)
            self._floats[index] = values
        return self._floats[index]

    def spend(self, numbers: int, location: str) -> None:
        self._numbers += numbers
        if self._numbers > limits.ANIMATION_NUMBERS:
            message = f"The animations hold more than {limits.ANIMATION_NUMBERS:,} numbers."
            raise error("size-limit", message, location)

    def raw(self, index: int) -> NDArray[Any]:
        """One row an element, in the file's component type, with sparse values filled in."""
        accessor, location = self.json[index], f"/accessors/{index}"
        if why := dig(accessor, f"extras/{UNREADABLE}"):
            raise error("buffer", str(why), location)
        dtype, count = _dtype(accessor, location), _size(accessor, "count", location)
        width = WIDTHS.get(str(accessor.get("type")))
        if width is None:
            raise malformed(f"{location}/type", "a scalar or vector type", accessor.get("type"))
        self.spend(count * width * self._weight(index), location)
        if "bufferView" in accessor:
            values = self._read(accessor, location, dtype, count, width)
        else:
            values = np.zeros((count, width), dtype)
        if "sparse" in accessor:
            values = values.copy()
            self._patch(values, accessor["sparse"], f"{location}/sparse")
        return values

    def _weight(self, index: int) -> int:
        """Numbers that take no room in the file count for more."""
        return 1 if "bufferView" in self.json[index] else 10

    def _patch(self, values: NDArray[Any], sparse: Any, location: str) -> None:
        where, what = dig(sparse, "indices"), dig(sparse, "values")
        if not (isinstance(where, dict) and isinstance(what, dict)):
            raise malformed(location, "indices and values", sparse)
        count, dtype = _size(sparse, "count", location), _dtype(where, f"{location}/indices")
        rows = self._read(where, f"{location}/indices", dtype, count, 1)[:, 0]
        if dtype.kind != "u" or (rows >= len(values)).any():
            raise error("bad-gltf", "A sparse index is out of range.", f"{location}/indices")
        values[rows] = self._read(what, f"{location}/values", values.dtype, count, values.shape[1])

    def _read(
        self, source: Json, location: str, dtype: np.dtype[Any], count: int, width: int
    ) -> NDArray[Any]:
        index = index_into(len(self._views), source.get("bufferView"), f"{location}/bufferView")
        view, at = self._views[index], f"/bufferViews/{index}"
        if any(dig(view, f"extensions/{p}_meshopt_compression") for p in ("EXT", "KHR")):
            raise error("compressed", "Meshopt-compressed animation data is not supported.", at)
        buffer = index_into(self._buffer_count, view.get("buffer"), f"{at}/buffer")
        offset, element = _size(source, "byteOffset", location), width * dtype.itemsize
        stride = _size(view, "byteStride", at) or element
        length, data = stride * (count - 1) + element, b""
        if count and offset + length <= _size(view, "byteLength", at):
            data = self._document.read(buffer, _size(view, "byteOffset", at) + offset, length)
        if not count or len(data) < length:
            raise error("bad-gltf", "The accessor is empty or runs past its data.", location)
        return np.ndarray((count, width), dtype, data, 0, (stride, dtype.itemsize))


def _dtype(owner: Json, location: str) -> np.dtype[Any]:
    code = as_int(owner.get("componentType"))
    if code is None or code not in COMPONENTS:
        raise malformed(f"{location}/componentType", "a component type", owner.get("componentType"))
    return np.dtype(COMPONENTS[code])


def _size(owner: Json, key: str, location: str) -> int:
    return index_into(2**31, owner.get(key, 0), f"{location}/{key}")
