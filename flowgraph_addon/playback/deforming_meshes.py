"""Casts a ray at a large mesh whose vertices move.

`Object.ray_cast` builds a tree of all the triangles again after each change. One pass over the
vertices, to find the few faces around the ray, is many times as fast.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import TypeVar, cast

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Vector, geometry
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from .. import file_state

MANY_FACES = 2000
"""For a mesh with fewer faces, Blender builds its own tree about as quickly."""
MARGIN = 1e-6
"""How near the ray a vertex counts as on it, relative to the size of the coordinates."""
Points = NDArray[np.float32]
Face = list[list[float]]
_Number = TypeVar("_Number", bound=np.generic)


class MeshArrays:
    """The faces of a mesh, and buffers to read it into again, since new ones are slow to fill."""

    def __init__(self, mesh: Mesh) -> None:
        self._counts = _counts_of(mesh)
        self.points = np.empty((len(mesh.vertices), 3), np.float32)
        self._corners, self._buffer = (bytearray(4 * len(mesh.loops)) for _ in range(2))
        corners = _read(mesh, ".corner_vert", "value", np.frombuffer(self._corners, np.int32))
        starts = np.empty(len(mesh.polygons), np.int32)
        mesh.polygons.foreach_get("loop_start", starts)
        sizes = np.diff(starts, append=len(corners))
        self.faces: list[NDArray[np.intp]] = [
            corners[starts[sizes == size] + np.arange(size)[:, None]].astype(np.intp)
            for size in np.flatnonzero(np.bincount(sizes))
        ]
        """For each number of corners, a column of vertices for each face that has so many."""

    def fits(self, mesh: Mesh) -> bool:
        """Whether a mesh has the same faces."""
        if _counts_of(mesh) != self._counts:
            return False
        _read(mesh, ".corner_vert", "value", np.frombuffer(self._buffer, np.int32))
        return self._buffer == self._corners


@dataclass
class KnownMeshes:
    """By the id of an object, its mesh when a ray last came near."""

    by_object: dict[int, MeshArrays] = field(default_factory=dict)


_known = file_state.part(KnownMeshes)


def forget() -> None:
    """Free the arrays, which are several times as large as the meshes' vertices."""
    file_state.discard(KnownMeshes)


def is_large_and_deforming(posed: Object) -> bool:
    """Whether an evaluated object has many faces, and shape keys or an armature."""
    mesh, original = posed.data, posed.original
    if not (isinstance(mesh, Mesh) and len(mesh.polygons) >= MANY_FACES):
        return False
    assert isinstance(original, Object)
    has_keys = getattr(original.data, "shape_keys", None) is not None
    is_skinned = any(each.type == "ARMATURE" for each in original.modifiers)
    return original.mode != "EDIT" and (has_keys or is_skinned)


def ray_cast(posed: Object, origin: Vector, direction: Vector) -> Vector | None:
    """Return the first point at which a ray meets an evaluated mesh object, all in its space."""
    mesh, box = posed.data, np.array([each[:] for each in posed.bound_box[:]], np.float32)
    assert isinstance(mesh, Mesh)
    margin = MARGIN * (float(abs(box).max()) + origin.length)
    across = direction.orthogonal().normalized()
    first, second = (
        partial(_sides, axis=np.array(axis[:], np.float32), middle=axis.dot(origin), margin=margin)
        for axis in (across, cast(Vector, direction.cross(across)).normalized())
    )
    if np.bitwise_and.reduce(first(box)) or np.bitwise_and.reduce(second(box)):
        return None
    arrays = _known.by_object.get(posed.session_uid)
    if not (arrays and arrays.fits(mesh)):
        arrays = _known.by_object[posed.session_uid] = MeshArrays(mesh)
    points = _read(mesh, "position", "vector", arrays.points)
    sides, near = first(points), list[Face]()
    for faces in arrays.faces:
        crossed = np.flatnonzero(np.bitwise_and.reduce(sides[faces]) == 0)
        corners = points[faces[:, crossed].T]
        near += corners[np.bitwise_and.reduce(second(corners), axis=1) == 0].tolist()
    numbers, near = count(), [part for each in near for part in _split(each)]
    polygons = [[next(numbers) for _ in each] for each in near]
    tree = BVHTree.FromPolygons([corner for each in near for corner in each], polygons)
    point: Vector | None = tree.ray_cast(origin, direction)[0]
    return point


def _split(face: Face) -> list[Face]:
    """Split a quad along the diagonal that Blender chooses. Other faces stay whole."""
    if len(face) != 4:
        return [face]
    a, b, c, d = face
    is_concave = geometry.normal([a, b, c]).dot(geometry.normal([a, c, d])) < 0
    return [[a, b, d], [b, c, d]] if is_concave else [[a, b, c], [a, c, d]]


def _sides(points: Points, axis: Points, middle: float, margin: float) -> NDArray[np.uint8]:
    """Return 1 for each point before a plane, 2 for one behind it, and 0 for one in it."""
    along = points @ axis
    behind = (along > middle + margin).view(np.uint8)
    sides: NDArray[np.uint8] = (along < middle - margin).view(np.uint8) + behind + behind
    return sides


def _counts_of(mesh: Mesh) -> tuple[int, int, int]:
    return len(mesh.vertices), len(mesh.polygons), len(mesh.loops)


def _read(mesh: Mesh, attribute: str, part: str, into: NDArray[_Number]) -> NDArray[_Number]:
    mesh.attributes[attribute].data.foreach_get(part, into.ravel())  # type: ignore[attr-defined]
    return into
