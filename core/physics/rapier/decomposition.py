"""Cuts a mesh into convex pieces, since Rapier lets a dynamic mesh sink into other things.

Each piece is the hull of a part of the surface, so together they have exactly the mesh's hull.
Rapier's own decomposition fills a bowl by a twentieth of its width, and has no settings.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import rapier3d as rp
from numpy.typing import NDArray

from ..shapes import TriangleMesh
from .hulls import Floats, plain_hull, surface_of

TOLERANCE = 0.004
"""The share of a mesh's size by which a piece may cover a hollow."""
MOST_PIECES = 256
SAMPLES, VOXELS = 12_000, 96
CLEAR = 2.5 / VOXELS
"""How much has to be empty before a face for it to be in the open."""
FLAT_FACE = 0.15
"""The share of a piece's covered samples from which a plane that they lie in is the one to cut."""
SLIVER = 1e-5
EVEN_STEP = (0.7548776662, 0.5698402910)
"""Multiples of this fill a square evenly."""


class _Piece(NamedTuple):
    """A part of a mesh whose size is 1."""

    triangles: Floats
    samples: Floats
    """Rows of a point on the surface and the direction into the open."""
    corners: Floats
    depths: Floats
    """How far the hull reaches beyond each sample."""
    error: float


def convex_pieces(mesh: TriangleMesh) -> list[NDArray[np.float32]]:
    """Return the corners of each piece. A flat one goes on towards the mesh's middle."""
    points = mesh.points[np.unique(mesh.triangles)]
    if is_convex(mesh.source):
        return [points]
    linear = np.reshape(mesh.unscaled[1], (3, 3)) if mesh.unscaled else np.eye(3)
    low, high = points.min(axis=0), points.max(axis=0)
    pieces = [(each @ linear).clip(low, high) for each in _cut(mesh.source)]
    size, (thickness, across) = float((high - low).max()), _thinnest(points.astype(float))
    middle = points.mean(axis=0) + across * (thickness < TOLERANCE * size) * size / 2
    for index, each in enumerate(pieces):
        if _thinnest(each)[0] <= TOLERANCE * size:
            pieces[index] = np.vstack((each, each + 2 * TOLERANCE * (middle - each)))
    return [each.astype(np.float32) for each in pieces]


@lru_cache(maxsize=4096)
def is_convex(mesh: TriangleMesh) -> bool:
    """Whether a mesh has the area and the volume of its hull, and so needs no cutting."""
    hull = surface_of(plain_hull(mesh.points))
    own, outer = mesh.points.astype(float)[mesh.triangles], hull.points[hull.triangles]
    return np.allclose(_area_and_volume(own), _area_and_volume(outer), rtol=1e-3, atol=0)


def _area_and_volume(triangles: Floats) -> tuple[float, float]:
    a, b, c = (triangles - triangles.mean(axis=(0, 1))).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return np.linalg.norm(normals, axis=1).sum(), abs((normals * a).sum())


@lru_cache(maxsize=256)
def _cut(mesh: TriangleMesh) -> list[Floats]:
    """Return the corners of each piece, which may be flat."""
    triangles = mesh.points.astype(float)[mesh.triangles]
    low, size = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1)).max() or 1.0
    triangles = (triangles - low) / size
    pieces = [_piece(triangles, _open_samples(triangles))]
    for _ in range(MOST_PIECES - 1):
        worst = max(range(len(pieces)), key=lambda index: pieces[index].error)
        if pieces[worst].error <= TOLERANCE:
            break
        pieces += _halves(pieces.pop(worst))
    return [each.corners * size + low for each in pieces]


def _open_samples(triangles: Floats) -> Floats:
    """Return points all over a surface, for each side that is open, however the normals lie."""
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    if not areas.sum():
        return np.empty((0, 6))
    own, shares = _spread_over(areas, SAMPLES)
    u, v = np.where(shares.sum(axis=1) > 1, 1 - shares.T, shares.T)[:, :, None]
    points, normals = a[own] + u * (b - a)[own] + v * (c - a)[own], normals[own] / areas[own, None]
    samples = np.block([[points, normals], [points, -normals], [*_edge_samples(triangles)]])
    found: Floats = samples[_are_open(samples[:, :3] + CLEAR * samples[:, 3:], triangles)]
    return found


def _are_open(points: Floats, triangles: Floats) -> NDArray[np.bool_]:
    """Return which points are neither enclosed by a surface nor much nearer to it than `CLEAR`."""
    corners = triangles.reshape(-1, 3).astype(np.float32)
    indices = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)
    solid = rp.SharedShape.voxelized_mesh(corners, indices, 1 / VOXELS).as_voxels()
    assert solid
    is_filled = np.zeros((VOXELS + 10,) * 3, bool)
    is_filled[*(np.asarray(solid.centers) * VOXELS + 5).astype(int).T] = True
    # Rapier reports each voxel half a voxel beyond where it has sampled it.
    found: NDArray[np.bool_] = ~is_filled[*(points * VOXELS + 5.5).astype(int).T]
    world = rp.PhysicsWorld()
    world.add_collider(rp.Collider.trimesh(corners, indices))
    world.update_query_pipeline()
    nearest = partial(world.query_pipeline.project_point, solid=False, max_dist=0.85 * CLEAR)
    found[found] = [nearest(rp.Vec3(*each)) is None for each in points[found].tolist()]
    return found


def _edge_samples(triangles: Floats) -> tuple[Floats, Floats]:
    """Return points on edges, and the directions past those. They find the holes in a sheet."""
    a, b, c = (np.roll(triangles, turn, axis=1).reshape(-1, 3) for turn in range(3))
    outwards = np.cross(b - a, np.cross(b - a, c - a))
    sizes = np.linalg.norm(outwards, axis=1)
    own, shares = _spread_over(np.linalg.norm(b - a, axis=1) * (sizes > 0), SAMPLES // 4)
    return a[own] + shares[:, :1] * (b - a)[own], outwards[own] / sizes[own, None]


def _spread_over(weights: Floats, count: int) -> tuple[NDArray[np.intp], Floats]:
    """Return some indices, each as often as its weight says, and as many points in a square."""
    steps = np.arange(count) + 0.5
    indices = np.searchsorted(weights.cumsum(), steps / count * weights.sum())
    return indices, np.outer(steps, EVEN_STEP) % 1


def _piece(triangles: Floats, samples: Floats) -> _Piece:
    hull = surface_of(plain_hull(triangles.reshape(-1, 3).astype(np.float32)))
    corners, normals, offsets = hull.points, hull.normals, hull.offsets
    depths = np.zeros(len(samples))
    for rows in np.array_split(np.arange(len(samples)), len(samples) * len(normals) // 10**6 + 1):
        slopes = np.maximum(samples[rows, 3:] @ normals.T, 1e-9)
        gaps = np.maximum(offsets - samples[rows, :3] @ normals.T, SLIVER)
        points, directions = samples[rows, :3], samples[rows, 3:]
        reaches = (directions @ corners.T).max(axis=1) - (points * directions).sum(axis=1)
        depths[rows] = np.minimum((gaps / slopes).min(axis=1), reaches)
    return _Piece(triangles, samples, corners, depths, depths.max(initial=0.0))


def _halves(piece: _Piece) -> list[_Piece]:
    """Cut a piece in two, or return it as one that is good enough if no plane does that."""
    for normal, offset in _planes(piece):
        heights = piece.triangles @ normal - offset
        if heights.min() < -SLIVER / 2 and heights.max() > TOLERANCE:
            is_above = piece.samples[:, :3] @ normal > offset
            return [
                _piece(_below(piece.triangles, heights), piece.samples[~is_above]),
                _piece(_below(piece.triangles, -heights), piece.samples[is_above]),
            ]
    return [piece._replace(error=0.0)]


def _planes(piece: _Piece) -> Iterator[tuple[Floats, float]]:
    """Yield planes to cut along: a large flat face of a hollow, and one across the hollow."""
    is_covered = piece.depths > TOLERANCE
    points, directions = np.hsplit(piece.samples[is_covered], 2)
    planes = np.column_stack((directions, (points * directions).sum(axis=1)))
    _, firsts, counts = np.unique(planes.round(3), axis=0, return_index=True, return_counts=True)
    if counts.max() > max(FLAT_FACE * len(points), SAMPLES / 50):
        face = planes[firsts[counts.argmax()]]
        yield face[:3], face[3] + SLIVER
    hollow = np.vstack((points, points + directions * piece.depths[is_covered, None]))
    axis = (np.ptp(hollow, axis=0) * np.linalg.norm(directions, axis=0)).argmax()
    yield np.eye(3)[axis], (hollow[:, axis].min() + hollow[:, axis].max()) / 2


def _below(triangles: Floats, heights: Floats) -> Floats:
    """Return the parts of some triangles that lie below a plane, given their corners' heights."""
    counts = (heights < 0).sum(axis=1)
    parts = [triangles[counts == 3]]
    for count in (1, 2):
        own, levels = triangles[counts == count], heights[counts == count]
        lone = ((levels < 0) == (count == 1)).argmax(axis=1)
        order = np.arange(len(own)), (lone + np.arange(3)[:, None]) % 3
        (a, b, c), (ha, hb, hc) = own[order], levels[order][:, :, None]
        ab, ac = a + (b - a) * ha / (ha - hb), a + (c - a) * ha / (ha - hc)
        made = [(a, ab, ac)] if count == 1 else [(ab, b, c), (ab, c, ac)]
        parts += [np.stack(each, axis=1) for each in made]
    return np.concatenate(parts)


def _thinnest(corners: Floats) -> tuple[float, Floats]:
    """Return the thickness of some points, and the direction in which that is measured."""
    centred = corners - corners.mean(axis=0)
    across = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    return np.ptp(centred @ across), across
