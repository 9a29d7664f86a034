"""Decodes the positions and triangles of a primitive that has KHR_draco_mesh_compression.

pip installs DracoPy for this. It has a large wheel for each Python, so the add-on instead names the
library that Blender's importer has.
"""

import os
from ctypes import CDLL, c_bool, c_size_t, c_uint32, c_void_p
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...diagnostics import error
from .accessors import COMPONENTS
from .document import DRACO_LIBRARY

DRACO = "KHR_draco_mesh_compression"
MISSING = (
    "No rigid body is simulated, because a collider's mesh is compressed with Draco and there is "
    "no decoder. Install DracoPy, use a Blender from blender.org, or export without Draco."
)
UNSIGNED_INT = 5125
Decoded = tuple[NDArray[Any], NDArray[np.uint32]]


def decode(data: bytes, attribute: int, component_type: int, location: str) -> Decoded:
    """Return a VEC3 attribute, by its id, and the triangles' corners. Raises FlowgraphError."""
    try:
        found = _with_package(data, attribute)
    except ImportError:
        try:
            library = CDLL(os.environ[DRACO_LIBRARY])
        except (KeyError, OSError):
            raise error("physics-unavailable", MISSING, location) from None
        found = _with_library(library, data, attribute, component_type)
    if found is None or (found[1] >= len(found[0])).any():
        raise error("compressed", "The Draco data is not a mesh with these positions.", location)
    return found


def _with_package(data: bytes, attribute: int) -> Decoded | None:
    package = import_module("DracoPy")
    try:
        mesh = package.decode(data)
    except (package.FileTypeException, ValueError, MemoryError):
        return None
    given = mesh.get_attribute_by_unique_id(attribute)
    if not (isinstance(mesh, package.DracoMesh) and given and np.shape(given["data"])[1:] == (3,)):
        return None
    return given["data"], np.asarray(mesh.faces, np.uint32).ravel()


def _with_library(library: CDLL, data: bytes, attribute: int, type_: int) -> Decoded | None:
    def call(name: str, result: type[Any] | None, *arguments: object) -> Any:
        function = library[f"decoder{name}"]
        function.restype = result
        return function(*arguments)

    decoder, key = c_void_p(call("Create", c_void_p)), c_uint32(attribute)
    try:
        if not (
            call("Decode", c_bool, decoder, data, c_size_t(len(data)))
            and call("ReadIndices", c_bool, decoder, c_size_t(UNSIGNED_INT))
            and call("ReadAttribute", c_bool, decoder, key, c_size_t(type_), b"VEC3")
        ):
            return None
        points = np.empty(call("GetAttributeByteLength", c_size_t, decoder, key), np.uint8)
        corners = np.empty(call("GetIndicesByteLength", c_size_t, decoder), np.uint8)
        call("CopyAttribute", None, decoder, key, c_void_p(points.ctypes.data))
        call("CopyIndices", None, decoder, c_void_p(corners.ctypes.data))
        return points.view(COMPONENTS[type_]).reshape(-1, 3), corners.view(np.uint32)
    finally:
        call("Release", None, decoder)
