"""Reads the accessors that animations and skins use."""

from math import isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...diagnostics import FlowgraphError, error
from ...values import as_int
from . import meshopt
from .document import Document, Json, dig, index_into, malformed, meshopt_extension, objects

COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
DECODED_BYTES = 4 * limits.ANIMATION_NUMBERS
"""The most that the compressed buffer views which are read may hold together."""
ROUNDING = 1e-3
"""The relative error of a float that meshopt's exponential filter has rounded to 11 bits."""
UNREADABLE = "flowgraphUnreadable"
"""The key, in the extras of a stored copy's accessor, that says why its data was not kept."""


class Accessors:
    """Reads a document's accessors as numpy arrays, within a limit on their total size."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.json = objects(document.json, "accessors")
        self._views = objects(document.json, "bufferViews")
        self._buffer_count = len(objects(document.json, "buffers"))
        self._floats: dict[int, NDArray[Any]] = {}
        self._numbers = 0
        self._decoded: dict[int, bytes | FlowgraphError] = {}
        self._decoded_bytes = 0

    def floats(self, index: int) -> NDArray[Any]:
        """Return an accessor as doubles, one row an element. Each use counts towards the limit."""
        if index in self._floats:
            self.spend(self._floats[index].size * self._weight(index), f"/accessors/{index}")
        else:
            self._floats[index] = as_floats(self.raw(index), self.json[index])
        return self._floats[index]

    def spend(self, numbers: int, location: str) -> None:
        """Count some numbers towards the limit for animations, and raise FlowgraphError past it."""
        self._numbers += numbers
        if self._numbers > limits.ANIMATION_NUMBERS:
            message = f"The animations hold more than {limits.ANIMATION_NUMBERS:,} numbers."
            raise error("size-limit", message, location)

    def raw(self, index: int) -> NDArray[Any]:
        """Return an accessor in its component type, one row an element, with its sparse values."""
        accessor, location = self.json[index], f"/accessors/{index}"
        if why := dig(accessor, f"extras/{UNREADABLE}"):
            raise error("buffer", str(why), location)
        dtype, count = _dtype(accessor, location), _size(accessor, "count", location)
        width = WIDTHS.get(str(accessor.get("type")))
        if width is None:
            raise malformed(f"{location}/type", "a scalar, a vector or MAT4", accessor.get("type"))
        self.spend(count * width * self._weight(index), location)
        if "bufferView" in accessor:
            values = self._read(accessor, location, dtype, count, width)
            if width == 1 and dtype.kind == "f" and self._is_rounded(accessor):
                values = _fit_to_bounds(values, accessor)
        else:
            values = np.zeros((count, width), dtype)
        if "sparse" in accessor:
            values = values.copy()
            self._patch(values, accessor["sparse"], f"{location}/sparse")
        return values

    def view(self, given: object) -> bytes:
        """Return the whole of the buffer view at an index, or raise FlowgraphError."""
        index = index_into(len(self._views), given, "/bufferViews")
        location = f"/bufferViews/{index}"
        length = _size(self._views[index], "byteLength", location)
        data = self._view_bytes(index, 0, length)
        if not length or len(data) < length:
            raise error("bad-gltf", "The buffer view is empty or runs past its data.", location)
        return data

    def _is_rounded(self, accessor: Json) -> bool:
        """Whether an accessor's floats have lost precision to meshopt's exponential filter."""
        view = self._views[int(accessor["bufferView"])]
        return bool(dig(view, f"extensions/{meshopt_extension(view)}/filter") == "EXPONENTIAL")

    def _weight(self, index: int) -> int:
        """Return what each of an accessor's numbers counts as: more if the file omits them."""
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
        offset, element = _size(source, "byteOffset", location), width * dtype.itemsize
        stride = _size(view, "byteStride", at) or element
        length, data = stride * (count - 1) + element, b""
        if count and offset + length <= _size(view, "byteLength", at):
            data = self._view_bytes(index, offset, length)
        if not count or len(data) < length:
            raise error("bad-gltf", "The accessor is empty or runs past its data.", location)
        return np.ndarray((count, width), dtype, data, 0, (stride, dtype.itemsize))

    def _view_bytes(self, index: int, start: int, length: int) -> bytes:
        """Return part of a buffer view. A compressed view is decoded once, even if that fails."""
        view, location = self._views[index], f"/bufferViews/{index}"
        name = meshopt_extension(view)
        if name is None:
            return self._buffer_bytes(view, location, start, length)
        if index not in self._decoded:
            try:
                at = f"{location}/extensions/{name}"
                self._decoded[index] = self._decode(view["extensions"][name], at)
            except FlowgraphError as fault:
                self._decoded[index] = FlowgraphError(*fault.diagnostics)
        decoded = self._decoded[index]
        if isinstance(decoded, FlowgraphError):
            raise FlowgraphError(*decoded.diagnostics)
        return decoded[start : start + length]

    def _buffer_bytes(self, owner: Json, location: str, start: int, length: int) -> bytes:
        """Return part of a buffer view's range in its buffer, or of its meshopt extension's."""
        buffer = index_into(self._buffer_count, owner.get("buffer"), f"{location}/buffer")
        return self._document.read(buffer, _size(owner, "byteOffset", location) + start, length)

    def _decode(self, extension: object, location: str) -> bytes:
        if not isinstance(extension, dict):
            raise malformed(location, "an object", extension)
        count, stride, length = (
            _size(extension, key, location) for key in ("count", "byteStride", "byteLength")
        )
        total = self._decoded_bytes + max(count * stride, length)
        if total > DECODED_BYTES:
            message = f"The compressed animation data holds more than {DECODED_BYTES:,} bytes."
            raise error("size-limit", message, location)
        self._decoded_bytes = total
        data = self._buffer_bytes(extension, location, 0, length)
        if len(data) < length:
            raise error("compressed", "The compressed data runs past its buffer.", location)
        mode, filter_ = extension.get("mode"), extension.get("filter", "NONE")
        try:
            return meshopt.decode(data, count, stride, mode, filter_)
        except meshopt.MeshoptError as why:
            raise error("compressed", str(why), location) from None


def as_floats(raw: NDArray[Any], accessor: Json) -> NDArray[Any]:
    """Return an accessor's components as doubles, from -1 to 1 if it is normalised."""
    with np.errstate(invalid="ignore"):
        values = raw.astype(np.float64)
    if accessor.get("normalized") is True and raw.dtype.kind in "iu":
        return np.maximum(values / np.iinfo(raw.dtype).max, -1.0)
    return values


def _fit_to_bounds(values: NDArray[Any], accessor: Json) -> NDArray[Any]:
    """Give rounded scalars the accessor's `min` and `max` back, as their extremes.

    Blender rounds key times to 12 bits but states the exact bounds. An animation that is played
    to its stated end would otherwise pass its last key, and jump to its start.
    """
    match accessor.get("min"), accessor.get("max"):
        case [float(low) | int(low)], [float(high) | int(high)] if all(
            isclose(stated, found, rel_tol=ROUNDING)
            for stated, found in ((low, values.min()), (high, values.max()))
        ):
            first, last = values.argmin(), -1 - values[::-1].argmax()
            values = values.clip(float(low), float(high))
            values[first], values[last] = low, high
    return values


def component_type(owner: Json, location: str) -> int:
    """Return the `componentType` of an accessor or of sparse indices, or raise FlowgraphError."""
    code = as_int(owner.get("componentType"))
    if code is None or code not in COMPONENTS:
        raise malformed(f"{location}/componentType", "a component type", owner.get("componentType"))
    return code


def _dtype(owner: Json, location: str) -> np.dtype[Any]:
    return np.dtype(COMPONENTS[component_type(owner, location)])


def _size(owner: Json, key: str, location: str) -> int:
    return index_into(2**31, owner.get(key, 0), f"{location}/{key}")
