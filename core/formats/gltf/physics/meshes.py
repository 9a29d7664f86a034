"""Reads the triangles of mesh and hull colliders."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .... import limits
from ....diagnostics import Diagnostic, error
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
    """Reads each mesh once, with the morph weights that it starts with and without its skin."""

    def __init__(
        self,
        scene: SceneModel,
        document: Document,
        structure: DocumentStructure,
        found: list[Diagnostic],
    ) -> None:
        self._scene, self._structure, self._accessors = scene, structure, Accessors(document)
        self._shapes: dict[object, Hull | TriangleMesh] = {}
        self._points_read, self._found = 0, found

    def shape(self, geometry: Json, node: int, at: str) -> Hull | TriangleMesh:
        """Return the shape of a geometry's `mesh` or `node`, in the collider's space."""
        parts, is_hull = tuple(self._parts(geometry, node, at)), geometry.get("convexHull") is True
        if (parts, is_hull) not in self._shapes:
            points, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
            for mesh, transform, weights in parts:
                affine = np.reshape(transform, (4, 4))[:, :3]
                for own, corners in self._primitives(mesh, weights):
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

    def _parts(self, geometry: Json, node: int, at: str) -> Iterator[tuple[int, Vector, Vector]]:
        """Yield a geometry's meshes, matrices and weights. A node with no mesh gives all below."""
        scene, structure = self._scene, self._structure
        if "mesh" in geometry:
            index = index_into(len(structure.meshes), geometry["mesh"], f"{at}/mesh")
            shown_by = node if structure.mesh_of(node) == index else None
            yield index, matrix.IDENTITY, self._weights(index, shown_by, at)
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
                transform = matrix.IDENTITY if each == space else matrix.attach(inward, world)
                yield mesh, transform, self._weights(mesh, each, at)

    def _weights(self, mesh: int, node: int | None, at: str) -> Vector:
        """Return the morph weights of a mesh on a node, with a warning if it may change shape."""
        own, holder = (
            self._structure.meshes[mesh],
            {} if node is None else self._structure.nodes[node],
        )
        targets = (each.get("targets") for each in objects(own, "primitives", f"/meshes/{mesh}"))
        if node is not None and ("skin" in holder or any(targets)):
            message = "The collider does not follow its mesh's skin, or a change of its weights."
            self._found.append(Diagnostic("physics-unsupported", "warning", message, at))
        weights = holder.get("weights", own.get("weights", []))
        if not (isinstance(weights, list) and all(isinstance(e, int | float) for e in weights)):
            raise malformed(f"/meshes/{mesh}/weights", "an array of numbers", weights)
        return tuple(weights)

    def _primitives(self, mesh: int, weights: Vector) -> Iterator[Triangles]:
        accessors, location = self._accessors, f"/meshes/{mesh}"
        for index, primitive in enumerate(
            objects(self._structure.meshes[mesh], "primitives", location)
        ):
            at = f"{location}/primitives/{index}"
            position = self._position(primitive.get("attributes"), f"{at}/attributes")
            has_fallback = "bufferView" in accessors.json[position]
            if dig(primitive, f"extensions/{draco.DRACO}") is None or has_fallback:
                points, triangles = self._plain(primitive, position, at)
            else:
                at_draco = f"{at}/extensions/{draco.DRACO}"
                points, triangles = self._decoded(primitive, position, at_draco)
            for weight, target in zip(weights, objects(primitive, "targets", at), strict=False):
                if weight and "POSITION" in target:
                    shifts = accessors.floats(self._position(target, f"{at}/targets"))
                    if len(shifts) != len(points):
                        raise error("bad-gltf", "A target has other vertices.", f"{at}/targets")
                    with np.errstate(all="ignore"):
                        points = points + weight * shifts
            yield points, triangles

    def _position(self, attributes: object, at: str) -> int:
        given, accessors = dig(attributes, "POSITION"), self._accessors.json
        index = index_into(len(accessors), given, f"{at}/POSITION")
        if accessors[index].get("type") != "VEC3":
            raise malformed(f"{at}/POSITION", "an accessor of VEC3", given)
        return index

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
