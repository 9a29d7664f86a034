"""Fits Blender's collision shapes to a mesh. All is in glTF's axes."""

from itertools import product
from math import inf
from typing import Any, NamedTuple

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh
from numpy.typing import ArrayLike, NDArray

from ...core.formats.gltf.document import Json
from ...core.formats.gltf.physics.tables import SHAPE_TABLES
from ...core.values import BOOL, Vector

Points = NDArray[np.floating[Any]]
TO_Y_UP = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
"""Multiply rows of points in Blender's axes by this, and rows in glTF's by its transpose."""
FLAT, THICKNESS = 1e-4, 0.006
"""A mesh thinner than the first gets the second in the world, or thin things would pass through."""
DEPTH, DEPTHS = 1.2e-4, (0.001, 0.02)
"""A flat floor goes on behind its face by a share of its size, within a range in metres."""
UNSCALED = (1.0, 1.0, 1.0)
CENTRED = 1e-3
"""The share of its size by which a mesh's middle may be off its origin."""
SIDES, RINGS = 32, 16


class CollisionMesh(NamedTuple):
    points: Points
    triangles: NDArray[np.uint32]


def points_of(mesh: Mesh) -> Points:
    points = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", points)
    found: Points = points.reshape(-1, 3) @ TO_Y_UP
    return found


def read_mesh(mesh: Mesh) -> CollisionMesh:
    mesh.calc_loop_triangles()
    corners = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners)
    return CollisionMesh(points_of(mesh), corners.reshape(-1, 3).astype(np.uint32))


def new_mesh(name: str, points: Points, triangles: NDArray[np.uint32] | None = None) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    faces = [] if triangles is None else triangles.tolist()
    mesh.from_pydata((points @ TO_Y_UP.T).tolist(), [], faces)
    return mesh


def is_same_shape(
    mesh: CollisionMesh, points: Points, triangles: NDArray[np.uint32] | None
) -> bool:
    """Whether some triangles are a mesh's or, without any, some points make its hull."""

    def is_alike(own: Points) -> bool:
        first, second = (np.unique(each.astype(np.float32), axis=0) for each in (own, points))
        return first.shape == second.shape and np.allclose(first, second, atol=1e-6)

    if not len(mesh.triangles):
        return False
    if triangles is None:
        return is_alike(mesh.points) or is_alike(_hull(mesh.points).points)
    return len(triangles) == len(mesh.triangles) and is_alike(mesh.points)


def is_flat(mesh: CollisionMesh) -> bool:
    return bool(np.ptp(mesh.points, axis=0).min() < FLAT)


def fitted(
    kind: str, mesh: CollisionMesh, scale: Vector = UNSCALED, is_static: bool = False
) -> tuple[Json | CollisionMesh, bool]:
    """Return an implicit shape or a mesh for one of Blender's shapes, and whether it is convex.

    An implicit shape lies around its node's origin. So one that has to lie elsewhere is a hull.
    `scale` is that of the node in the world. It matters only to a capsule or a flat mesh.
    """
    if kind == "MESH" and len(mesh.triangles):
        return mesh, False
    low, high = mesh.points.min(axis=0), mesh.points.max(axis=0)
    extent, middle = high - low, (low + high) / 2
    deep = np.clip(DEPTH * (extent * scale).max(), *DEPTHS) if is_static else THICKNESS
    depths = np.divide(deep, scale)
    if kind in ("MESH", "CONVEX_HULL"):
        return _hull(mesh.points, depths), True
    if kind == "BOX" and is_static and is_flat(mesh):
        return _hull(np.array(list(product(*zip(low, high, strict=True)))), depths), True
    size = np.where(extent < FLAT, np.divide(THICKNESS, scale), extent)
    if kind == "CAPSULE" and np.ptp(scale) > CENTRED * max(scale):
        # Its ends have to be round in the world, and a node's scale would stretch them.
        return _hull(outline(_implicit(kind, *(size * scale).tolist())) / scale + middle), True
    shape = _implicit(kind, *size.tolist())
    if np.abs(middle).max() <= CENTRED * size.max():
        return shape, True
    return _hull(outline(shape) + middle), True


def outline(shape: Json) -> Points:
    """Return points on the surface of an implicit shape, of which it is nearly the hull."""
    kind = shape["type"]
    given = shape.get(kind) or {}
    if kind in ("box", "plane"):
        size = given.get("size", (1, 1, 1))
        size = size if kind == "box" else (given.get("sizeX", 100), 0, given.get("sizeZ", 100))
        return np.array(list(product(*((-each / 2, each / 2) for each in size))))
    half = 0.0 if kind == "sphere" else given.get("height", 0.5) / 2
    ends = [given.get(f"radius{end}", 0.25) for end in ("Bottom", "Top")]
    ends = [given.get("radius", 0.5)] * 2 if kind == "sphere" else ends
    slopes = np.linspace(0, np.pi / 2, 1 if kind == "cylinder" else RINGS // 2 + 1)
    turns = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    rings = [
        (radius * np.cos(slope), side * (half + radius * np.sin(slope)))
        for side, radius in zip((-1, 1), ends, strict=True)
        for slope in slopes
    ]
    return np.array([(r * np.cos(turn), y, r * np.sin(turn)) for r, y in rings for turn in turns])


def scaled(shape: Json, factor: float) -> Json:
    """Return an implicit shape in another unit."""
    own, table = shape.get(shape["type"]) or {}, SHAPE_TABLES[shape["type"]]
    given: Json = {
        key: own.get(key, usual) for key, (type_, usual) in table.items() if type_ != BOOL
    }
    sizes = {key: np.multiply(each, factor).tolist() for key, each in given.items() if each != inf}
    return shape if factor == 1 else shape | {shape["type"]: own | sizes}


def _implicit(kind: str, width: float, height: float, depth: float) -> Json:
    radius = max(width, depth) / 2
    if kind == "BOX":
        return {"type": "box", "box": {"size": [width, height, depth]}}
    if kind == "SPHERE" or (kind == "CAPSULE" and height <= 2 * radius):
        return {"type": "sphere", "sphere": {"radius": max(radius, height / 2)}}
    name = "capsule" if kind == "CAPSULE" else "cylinder"
    height -= 2 * radius if kind == "CAPSULE" else 0
    top = 0.0 if kind == "CONE" else radius
    return {"type": name, name: {"height": height, "radiusBottom": radius, "radiusTop": top}}


def _hull(points: Points, depths: ArrayLike = THICKNESS) -> CollisionMesh:
    """Return the convex hull of some points, which go so deep where they are flat."""
    points = np.unique(points.astype(np.float32), axis=0).astype(float)
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    for direction in (each for each in axes.T if np.ptp(centred @ each) < FLAT):
        downwards = -direction if direction[1] > 0 else direction
        points = np.vstack([points, points + downwards * np.linalg.norm(direction * depths)])
    # Blender takes a thin hull for a flat one. Stretched, a hull has the same corners.
    stretched = (points - points.mean(axis=0)) @ axes
    stretched /= np.ptp(stretched, axis=0)
    solid = bmesh.new()
    try:
        given: list[Any] = [solid.verts.new(each) for each in stretched.tolist()]
        made = bmesh.ops.convex_hull(solid, input=given)
        solid.verts.index_update()
        faces = (each for each in made["geom"] if isinstance(each, bmesh.types.BMFace))
        corners = np.array([[corner.index for corner in face.verts] for face in faces])
    finally:
        solid.free()
    used, renumbered = np.unique(corners, return_inverse=True)
    triangles = renumbered.reshape(-1, 3).astype(np.uint32)
    return CollisionMesh(points[used], triangles[:, ::-1] if np.linalg.det(axes) < 0 else triangles)
