"""Reads the triangles of mesh and hull colliders."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .... import limits
from ....diagnostics import error
from ....maths import matrix
from ....physics.shapes import Hull, TriangleMesh, shape_fault
from ....scene.model import SceneModel
from ....values import Vector, as_int
from .. import draco
from ..accessors import Accessors, as_floats, component_type
from ..document import Document, Json, dig, index_into, malformed, objects
from ..read_only_properties import DocumentStructure

TRIANGLES, STRIP, FAN = 4, 5, 6
Triangles = tuple[NDArray[np.float64], NDArray[np.int64]]


class ColliderMeshes:
    """Reads each mesh once, at rest: neither skins nor morph targets change a collider."""

    def __init__(self, scene: SceneModel, document: Document, structure: DocumentStructure) -> None:
        self._scene, self._structure, self._accessors = scene, structure, Accessors(document)
        self._shapes: dict[object, Hull | TriangleMesh] = {}
        self._points_read = 0

    def shape(self, geometry: Json, node: int, at: str) -> Hull | TriangleMesh:
        """Return the shape of a geometry's `mesh` or `node`, in the collider's space."""
        parts, is_hull = tuple(self._parts(geometry, node, at)), geometry.get("convexHull") is True
        if (parts, is_hull) not in self._shapes:
            points, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
            for mesh, transform in parts:
                affine = np.reshape(transform, (4, 4))[:, :3]
                for own, corners in self._primitives(mesh):
                    with np.errstate(all="ignore"):
                        points.append(own @ affine[:3] + affine[3])
                    triangles.append(corners + count)
                    count += len(own)
            joined = np.concatenate(points), np.concatenate(triangles)
            shape = Hull.of(np.unique(joined[0], axis=0)) if is_hull else TriangleMesh.of(*joined)
            if fault := shape_fault(shape):
                raise error("bad-gltf", f"The collider cannot be simulated: {fault}.", at)
            self._shapes[parts, is_hull] = shape
        return self._shapes[parts, is_hull]

    def _parts(self, geometry: Json, node: int, at: str) -> Iterator[tuple[int, Vector]]:
        """Yield a geometry's meshes with their matrices. A node with none gives those below."""
        scene, structure = self._scene, self._structure
        if "mesh" in geometry:
            yield index_into(len(structure.meshes), geometry["mesh"], f"{at}/mesh"), matrix.IDENTITY
            return
        if "node" not in geometry:
            raise malformed(at, "a shape, a mesh or a node", geometry)
        source = index_into(len(scene.nodes), geometry["node"], f"{at}/node")
        space: int | None = source
        if node in scene.ancestry(source):
            space = node
        elif source not in scene.shown:
            space = scene.nodes[source].parent
        outer = matrix.IDENTITY if space is None else scene.matrices.world(space, scene.initial)
        inward = matrix.inverse(outer)[0]
        for each in [source] if scene.nodes[source].has_mesh else scene.subtree(source):
            self._spend(1, at)
            if (mesh := structure.mesh_of(each)) is not None:
                world = scene.matrices.world(each, scene.initial)
                yield mesh, matrix.IDENTITY if each == space else matrix.attach(inward, world)

    def _primitives(self, mesh: int) -> Iterator[Triangles]:
        accessors, location = self._accessors, f"/meshes/{mesh}"
        for index, primitive in enumerate(
            objects(self._structure.meshes[mesh], "primitives", location)
        ):
            at = f"{location}/primitives/{index}"
            given = dig(primitive, "attributes/POSITION")
            position = index_into(len(accessors.json), given, f"{at}/attributes/POSITION")
            if accessors.json[position].get("type") != "VEC3":
                raise malformed(f"{at}/attributes/POSITION", "an accessor of VEC3", given)
            has_fallback = "bufferView" in accessors.json[position]
            if dig(primitive, f"extensions/{draco.DRACO}") is None or has_fallback:
                yield self._plain(primitive, position, at)
            else:
                yield self._decoded(primitive, position, f"{at}/extensions/{draco.DRACO}")

    def _plain(self, primitive: Json, position: int, at: str) -> Triangles:
        accessors = self._accessors
        points = accessors.floats(position)
        order = np.arange(len(points))
        if "indices" in primitive:
            index = index_into(len(accessors.json), primitive["indices"], f"{at}/indices")
            raw = accessors.raw(index)
            if raw.dtype.kind != "u" or (raw >= len(points)).any():
                raise error("bad-gltf", "An index names no vertex.", f"{at}/indices")
            order = raw.ravel().astype(np.int64)
        self._spend(max(len(points), len(order), 100), at)
        return points, _triangles(order, as_int(primitive.get("mode", TRIANGLES)))

    def _decoded(self, primitive: Json, position: int, at: str) -> Triangles:
        own, accessor = primitive["extensions"][draco.DRACO], self._accessors.json[position]
        attribute = index_into(2**31, dig(own, "attributes/POSITION"), f"{at}/attributes/POSITION")
        type_ = component_type(accessor, f"/accessors/{position}")
        stated = max(as_int(accessor.get("count")) or 0, 100)
        self._spend(stated, at)
        data = self._accessors.view(own.get("bufferView"))
        points, order = draco.decode(data, attribute, type_, at)
        self._spend(max(len(points), len(order), stated) - stated, at)
        return as_floats(points, accessor), _triangles(order.astype(np.int64), TRIANGLES)

    def _spend(self, corners: int, at: str) -> None:
        self._points_read += corners
        if self._points_read > 3 * limits.COLLIDER_TRIANGLES:
            message = f"The colliders have more than {limits.COLLIDER_TRIANGLES:,} triangles."
            raise error("size-limit", message, at)


def _triangles(order: NDArray[np.int64], mode: int | None) -> NDArray[np.int64]:
    if mode == TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    if mode not in (STRIP, FAN) or len(order) < 3:
        return np.empty((0, 3), np.int64)
    first = order[:-2] if mode == STRIP else np.full(len(order) - 2, order[0])
    found = np.column_stack((first, order[1:-1], order[2:]))
    if mode == STRIP:
        found[1::2] = found[1::2, ::-1]
    return found
