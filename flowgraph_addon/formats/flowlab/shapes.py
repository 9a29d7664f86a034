"""What Flowlab's detectors test: the convex outline of each mesh, as seen from the front."""

from functools import lru_cache
from itertools import pairwise, product
from math import dist

import numpy as np
from bpy.types import Mesh
from mathutils import geometry
from numpy.typing import NDArray

from ....core.values import Vector
from ...bindings.binding import BindingContext

Shape = tuple[int, Vector]
"""A node, and a world matrix for its mesh."""


class Shapes:
    """Tests the outlines of a program's meshes against each other and against rays."""

    def __init__(self, bound: BindingContext) -> None:
        depsgraph = bound.scene.view_layers[bound.view_layer].depsgraph
        self._points = {
            node: _points(mesh)
            for node in bound.model.shown
            for each in bound.parts(node)
            if each.type == "MESH"
            if isinstance(mesh := (each.evaluated_get(depsgraph) if depsgraph else each).data, Mesh)
        }
        self._hull = lru_cache(maxsize=1024)(self._find_hull)

    def overlap(self, a: Shape, b: Shape) -> bool:
        """Whether two shapes overlap, given that their boxes do. True if one has no area."""
        first, second = _triangles(self._outline(a)), _triangles(self._outline(b))
        pairs = product(first, second)
        return not (first and second) or any(
            geometry.intersect_tri_tri_2d(*x, *y) for x, y in pairs
        )

    def ray(self, shape: Shape, start: Vector, end: Vector) -> float | None:
        """Return the fraction of a segment at which it first meets a shape, or None."""
        outline = self._outline(shape)
        if any(geometry.intersect_point_tri_2d(start, *each) for each in _triangles(outline)):
            return 0.0
        edges = pairwise([*outline, *outline[:1]])
        hits = (geometry.intersect_line_line_2d(start, end, *each) for each in edges)
        reached = [dist(start, each[:]) for each in hits if each is not None]
        return min(reached) / dist(start, end) if reached else None

    def _outline(self, shape: Shape) -> list[Vector]:
        node, m = shape
        return [(x + m[12], y + m[13]) for x, y in self._hull(node, (m[0:2], m[4:6], m[8:10]))]

    def _find_hull(self, node: int, axes: tuple[Vector, ...]) -> list[Vector]:
        """Return the convex hull of a node's vertices, projected by some axes."""
        flat = (self._points.get(node, CUBE) @ np.array(axes)).round(6)
        points = np.unique(flat, axis=0).tolist()
        return [points[index] for index in geometry.convex_hull_2d(points)]


CUBE = np.array(list(product((-0.5, 0.5), repeat=3)))


def _points(mesh: Mesh) -> NDArray[np.floating]:
    """Return a mesh's vertices in glTF's axes, or a unit cube's if it has none."""
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    return points[:, (0, 2, 1)] * (1, 1, -1) if len(points) else CUBE


def _triangles(outline: list[Vector]) -> list[tuple[Vector, ...]]:
    """Split a convex outline into a fan of triangles."""
    return [(outline[0], *pair) for pair in pairwise(outline[1:])]
