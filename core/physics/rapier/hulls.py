"""Convex hulls that Rapier accepts, and that stand still on their large faces."""

from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np
import rapier3d as rp
from numpy.typing import NDArray

Floats = NDArray[np.float64]
FLAT = 1e-4
"""A hull that is thinner than this share of its length is given that thickness."""
THIN = 0.01
"""The share of its length below which Rapier may take a hull for a flat one."""
SPECK = 0.003
"""The least thickness of a hull that Rapier has refused as it is."""
SNAPS = (1e-4, 3e-4, 1e-3, 3e-3)
"""The shares of its size by which the points of such a hull are moved first."""
LARGE_FACE = 0.04
"""The share of a hull's surface from which a face is one to stand on."""


class HullSurface(NamedTuple):
    points: Floats
    triangles: NDArray[np.uint32]
    normals: Floats
    areas: Floats
    """Twice the area of each triangle."""

    @property
    def offsets(self) -> Floats:
        """How far the hull reaches along each of its normals."""
        # A narrow triangle's normal is not exact, so its own corners do not tell.
        parts = np.array_split(self.normals, len(self.normals) * len(self.points) // 10**6 + 1)
        return np.concatenate([(each @ self.points.T).max(axis=1) for each in parts])


def plain_hull(given: NDArray[np.float32]) -> rp.SharedShape:
    """Return a hull. Rapier needs one with a volume, and a plane, line or speck has none."""
    with suppress(rp.MeshConversionError):
        return _hull(given, 0.0)
    # It also fails on some points that nearly coincide, or nearly lie in a line or a plane.
    size = np.ptp(given, axis=0).max()
    for cell in (size * share for share in SNAPS if size):
        points = np.unique((given / cell).round(), axis=0)
        points += np.sin(np.arange(points.size)).reshape(-1, 3) / 4
        with suppress(rp.MeshConversionError):
            return _hull(points * cell, 0.0)
    return _hull(given, SPECK)


def _hull(given: NDArray[np.float32], thickness: float) -> rp.SharedShape:
    points = np.unique(given, axis=0).astype(float)
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1].T
    extents = np.ptp(centred @ axes.T, axis=0)
    least = max((THIN if thickness else FLAT) * extents.max(), thickness)
    thin = axes[extents < least] * least / 2
    if len(thin):
        corners = np.array(list(product((-1, 1), repeat=len(thin)))) @ thin
        points = (points[:, None] + corners).reshape(-1, 3)
    if thickness or extents.min() > THIN * extents.max():
        return rp.SharedShape.convex_hull(points.astype(np.float32))
    # Rapier takes a thin hull for a flat one. Stretched, a hull has the same corners and faces.
    stretch, middle = axes.T / np.maximum(extents, least), points.mean(axis=0)
    stretch[:, 0] *= np.sign(np.linalg.det(stretch))
    stretched = ((points - middle) @ stretch).astype(np.float32)
    found = rp.SharedShape.convex_hull(stretched).as_convex_polyhedron()
    assert found
    corners = np.asarray(found.points, float) @ np.linalg.inv(stretch) + middle
    return rp.SharedShape.convex_mesh(corners.astype(np.float32), np.asarray(found.indices))


def steady_hulls(*pieces: NDArray[np.float32]) -> rp.SharedShape:
    """Return some hulls as one shape, with a pyramid inside on each large face of many corners.

    Rapier rests a face on its first four corners only, so a barrel would wobble and wander.
    """
    hulls = [plain_hull(each) for each in pieces]
    surfaces = [surface_of(each) for each in hulls]
    large = LARGE_FACE * max(areas.sum() for _, _, _, areas in surfaces)
    for points, triangles, normals, areas in surfaces:
        directions = (97 * normals).round().astype(int)
        faces = np.unique(directions, axis=0, return_inverse=True)[1].ravel()
        for face in np.flatnonzero(np.bincount(faces, areas) > large):
            corners = points[np.unique(triangles[faces == face])]
            if len(corners) > 4:
                pyramid = np.vstack((_spread(corners), points.mean(axis=0)))
                hulls.append(plain_hull(pyramid.astype(np.float32)))
    return rp.SharedShape.compound([(rp.Isometry3(), e) for e in hulls]) if hulls[1:] else hulls[0]


def surface_of(hull: rp.SharedShape) -> HullSurface:
    polyhedron = hull.as_convex_polyhedron()
    assert polyhedron
    points, triangles = np.asarray(polyhedron.points, float), np.asarray(polyhedron.indices)
    a, b, c = points[triangles.T]
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    is_sound = (areas > 0) | (not areas.any())  # Single precision may leave a speck no area.
    normals = normals[is_sound] / np.maximum(areas[is_sound, None], 1e-30)
    return HullSurface(points, triangles[is_sound], normals, areas[is_sound])


def _spread(corners: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return four corners of a face: two that are far apart, and the furthest on either side."""
    first = np.linalg.norm(corners - corners.mean(axis=0), axis=1).argmax()
    offsets = corners - corners[first]
    second = np.linalg.norm(offsets, axis=1).argmax()
    sides = np.cross(offsets, offsets[second])
    widths = sides @ sides[np.linalg.norm(sides, axis=1).argmax()]
    return corners[[first, second, widths.argmax(), widths.argmin()]]
