"""Casts a ray at a large mesh whose vertices move.

`Object.ray_cast` builds a tree of all the triangles again after each change. One pass over the
vertices, to find the few faces around the ray, is many times as fast.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from math import ceil
from typing import TypeVar, cast

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Vector, geometry
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from .. import file_state

MANY_FACES = 2000
"""For a mesh with fewer faces, Blender builds its own tree about as quickly."""
RUN, BLOCK = 32, 8
"""How many consecutive faces, and vertices, are looked at together. A block's sides fill a word."""
BEFORE = np.uint64(0x0101_0101_0101_0101)
"""The sides of a block that lies before a plane."""
TRUSTED_RAYS = 15
"""For so many hovers in a row, faces are only counted. Comparing them takes a third of a ray."""
MARGIN = 1e-6
"""How near the ray a vertex counts as on it, relative to the size of the coordinates."""
Points = NDArray[np.float32]
Face = list[list[float]]
_Number = TypeVar("_Number", bound=np.generic)


class FaceGroup:
    """The faces with one number of corners, in runs of which most can be ruled out as a whole."""

    def __init__(self, faces: NDArray[np.int32]) -> None:
        """`faces` has a column of vertices for each face."""
        length = min(RUN, faces.shape[1])
        padded = np.pad(faces, ((0, 0), (0, -faces.shape[1] % length)), "edge")
        runs = padded.reshape(len(faces), -1, length)
        self._runs = runs.astype(np.intp)
        blocks = np.sort(np.hstack([*runs]) // BLOCK)
        is_new = np.diff(blocks, prepend=-1) != 0
        self._blocks, counts = blocks[is_new].astype(np.intp), is_new.sum(axis=1)
        """The blocks of vertices that each run uses, in turn."""
        self._starts = counts.cumsum() - counts

    def crossed(self, sides: NDArray[np.uint8]) -> NDArray[np.intp]:
        """Return the faces that a plane crosses, given the side of it that each vertex is on."""
        runs = self._runs
        if 2 * len(self._blocks) < runs.size:  # Else the vertices are in no useful order.
            words = sides.view(np.uint64)
            shared = _bits(words == BEFORE, words == BEFORE + BEFORE)[self._blocks]
            runs = runs.compress(np.bitwise_and.reduceat(shared, self._starts) == 0, axis=1)
        faces = runs.reshape(len(runs), -1)
        return faces.take(np.flatnonzero(np.bitwise_and.reduce(sides[faces]) == 0), axis=1)


class MeshArrays:
    """The faces of a mesh, and buffers to read it into again, since new ones are slow to fill."""

    def __init__(self, mesh: Mesh) -> None:
        self._counts = _counts_of(mesh)
        self.trusted_rays = TRUSTED_RAYS
        """How many more rays take the faces to be the same, if there are as many."""
        self.points = np.zeros((ceil(len(mesh.vertices) / BLOCK) * BLOCK, 3), np.float32)
        self._corners, self._buffer = (bytearray(4 * len(mesh.loops)) for _ in range(2))
        corners = _read(mesh, ".corner_vert", "value", np.frombuffer(self._corners, np.int32))
        starts = np.empty(len(mesh.polygons), np.int32)
        mesh.polygons.foreach_get("loop_start", starts)
        sizes = np.diff(starts, append=len(corners))
        self.groups = [
            FaceGroup(corners[starts[sizes == size] + np.arange(size)[:, None]])
            for size in np.flatnonzero(np.bincount(sizes))
        ]

    def fits(self, mesh: Mesh, keeps_faces: bool) -> bool:
        """Whether a mesh has the same faces. `keeps_faces` says that only an edit changes them."""
        if _counts_of(mesh) != self._counts:
            return False
        if keeps_faces and self.trusted_rays:
            self.trusted_rays -= 1
            return True
        self.trusted_rays = TRUSTED_RAYS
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


def compare_faces_next() -> None:
    """Have the next ray at each mesh notice any edit of its faces, as a click has to."""
    for each in _known.by_object.values():
        each.trusted_rays = 0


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
    mesh, original, box = posed.data, posed.original, posed.bound_box
    assert isinstance(mesh, Mesh) and isinstance(original, Object)
    low, high = Vector(box[0]), Vector(box[6])
    margin = MARGIN * (max(low.length, high.length) + origin.length)
    across = direction.orthogonal().normalized()
    axes = across, cast(Vector, direction.cross(across)).normalized()
    for axis in axes:
        reach = Vector([*map(abs, axis[:])]).dot(high - low) / 2
        if abs(axis.dot((low + high) / 2 - origin)) > reach + margin:
            return None
    first, second = (
        partial(_sides, axis=np.array(axis[:], np.float32), middle=axis.dot(origin), margin=margin)
        for axis in axes
    )
    arrays = _known.by_object.get(posed.session_uid)
    keeps_faces = all(each.type == "ARMATURE" for each in original.modifiers)
    if not (arrays and arrays.fits(mesh, keeps_faces)):
        arrays = _known.by_object[posed.session_uid] = MeshArrays(mesh)
    points = arrays.points
    _read(mesh, "position", "vector", points[: len(mesh.vertices)])
    sides, near = first(points), list[Face]()
    for each in arrays.groups:
        corners = points.take(each.crossed(sides), axis=0)
        is_near = np.bitwise_and.reduce(second(corners)) == 0
        near += corners[:, is_near].swapaxes(0, 1).tolist()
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
    along = (points.reshape(-1, 3) @ axis).reshape(points.shape[:-1])
    return _bits(along < middle - margin, along > middle + margin)


def _bits(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> NDArray[np.uint8]:
    found: NDArray[np.uint8] = first.view(np.uint8) + second.view(np.uint8) + second.view(np.uint8)
    return found


def _counts_of(mesh: Mesh) -> tuple[int, int, int]:
    return len(mesh.vertices), len(mesh.polygons), len(mesh.loops)


def _read(mesh: Mesh, attribute: str, part: str, into: NDArray[_Number]) -> NDArray[_Number]:
    mesh.attributes[attribute].data.foreach_get(part, into.ravel())  # type: ignore[attr-defined]
    return into
