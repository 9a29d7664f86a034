"""Convex hulls that Rapier accepts, and that stand still on their large faces."""

from itertools import product

import numpy as np
import rapier3d as rp
from numpy.typing import NDArray

FLAT = 1e-4
"""A hull that is thinner than this share of its length is given that thickness."""
THIN = 0.01
"""The share of its length below which Rapier may take a hull for a flat one."""
SPECK = 0.003
"""The least thickness of a hull that Rapier has refused as it is."""
LARGE_FACE = 0.04
"""The share of a hull's surface from which a face is one to stand on."""


def plain_hull(given: NDArray[np.float32]) -> rp.SharedShape:
    """Return a hull. Rapier needs one with a volume, and a plane, line or speck has none."""
    try:
        return _hull(given, 0.0)
    except rp.MeshConversionError:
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


def steady_hull(given: NDArray[np.float32]) -> rp.SharedShape:
    """Return a hull with a pyramid inside it on each large face of more than four corners.

    Rapier rests a face on its first four corners only, so a barrel would wobble and wander.
    """
    hull = plain_hull(given)
    polyhedron = hull.as_convex_polyhedron()
    assert polyhedron
    points, triangles = np.asarray(polyhedron.points, float), np.asarray(polyhedron.indices)
    a, b, c = points[triangles.T]
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    directions = (97 * normals / np.maximum(areas, 1e-30)[:, None]).round().astype(int)
    faces = np.unique(directions, axis=0, return_inverse=True)[1].ravel()
    parts = [hull]
    for face in np.flatnonzero(np.bincount(faces, areas) > LARGE_FACE * areas.sum()):
        corners = points[np.unique(triangles[faces == face])]
        if len(corners) > 4:
            pyramid = np.vstack((_spread(corners), points.mean(axis=0)))
            parts.append(plain_hull(pyramid.astype(np.float32)))
    return rp.SharedShape.compound([(rp.Isometry3(), p) for p in parts]) if parts[1:] else hull


def _spread(corners: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return four corners of a face: two that are far apart, and the furthest on either side."""
    first = np.linalg.norm(corners - corners.mean(axis=0), axis=1).argmax()
    offsets = corners - corners[first]
    second = np.linalg.norm(offsets, axis=1).argmax()
    sides = np.cross(offsets, offsets[second])
    widths = sides @ sides[np.linalg.norm(sides, axis=1).argmax()]
    return corners[[first, second, widths.argmax(), widths.argmin()]]
