"""Converts many transforms at once from Blender's terms to those of glTF nodes.

The results are those of `scene_map/coordinates.py` and the nodes' bindings, in double precision.
"""

import numpy as np
from mathutils import Quaternion
from numpy.typing import NDArray

from ..bindings.nodes import Placement
from ..scene_map.coordinates import scale_axes
from ..scene_map.model import MappedNode

Array = NDArray[np.float64]


def translations(locations: Array, node: MappedNode, unit: float) -> Array:
    """Return a node's translation for each row of locations."""
    place = Placement(node)
    x, y, z = _turned_back(place.after) @ (locations + place.origin[:]).T / unit
    return np.stack([x, z, -y], axis=1)


def rotations(held: Array, node: MappedNode, mode: str) -> Array:
    """Return a node's rotation for each row of what a rotation mode's property holds."""
    place = Placement(node)
    after, before = (np.array(each.conjugated()[:]) for each in (place.after, place.before))
    w, x, y, z = _product(_product(after, np.eye(4)), before) @ _quaternions(held.T, mode)
    return np.stack([x, z, -y, w], axis=1)


def scales(held: Array, node: MappedNode) -> Array:
    """Return a node's scale for each row of an object's or bone's."""
    return held[:, np.argsort(scale_axes(node.before))]


def multiply(a: Array, b: Array) -> Array:
    """Multiply affine matrices. Here and below, the first two axes are 3 rows and 4 columns."""
    product: Array = a[:, 0, None] * b[0] + a[:, 1, None] * b[1] + a[:, 2, None] * b[2]
    product[:, 3] += a[:, 3]
    return product


def invert(matrices: Array) -> Array:
    """Invert affine matrices. As in `Matrix.inverted_safe`, a flat one is first made less so."""
    a, b, c, move = matrices.swapaxes(0, 1)
    if (is_flat := _dot(a, _cross(b, c)) == 0).any():
        a, b, c = (
            v + np.multiply.outer(np.eye(3)[i], is_flat * 1e-8) for i, v in enumerate((a, b, c))
        )
    inverse = np.empty_like(matrices)
    inverse[:, :3] = _cross(b, c), _cross(c, a), _cross(a, b)
    volume = _dot(a, inverse[0, :3])
    inverse[:, :3] /= np.where(volume == 0, 1.0, volume)
    inverse[:, 3] = [-_dot(row, move) for row in inverse[:, :3]]
    return inverse


def decompose(matrices: Array) -> tuple[Array, Array, Array]:
    """Return what `Matrix.decompose` would, with the components along the last axis and w last."""
    axes = matrices[:, :3]
    sizes = np.sqrt(_dot(axes, axes))
    sizes *= np.where(_dot(axes[:, 0], _cross(axes[:, 1], axes[:, 2])) < 0, -1.0, 1.0)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes / np.where(sizes == 0, 1.0, sizes)
    # Each row is the quaternion times one of its components, of which a large one is chosen.
    xw, yw, zw, x_y, x_z, y_z = zy - yz, xz - zx, yx - xy, xy + yx, xz + zx, yz + zy
    turns = np.where(
        zz < 0,
        np.where(xx > yy, (1 + xx - yy - zz, x_y, x_z, xw), (x_y, 1 - xx + yy - zz, y_z, yw)),
        np.where(xx < -yy, (x_z, y_z, 1 - xx - yy + zz, zw), (xw, yw, zw, 1 + xx + yy + zz)),
    )
    turns /= np.copysign(np.sqrt((turns * turns).sum(axis=0)), turns[3])
    return np.moveaxis(matrices[:, 3], 0, -1), np.moveaxis(turns, 0, -1), np.moveaxis(sizes, 0, -1)


def lengths(matrices: Array) -> Array:
    """Return the length of each axis of some matrices, or 1 where that is 0."""
    found = np.sqrt(_dot(matrices[:, :3], matrices[:, :3]))
    return np.where(found == 0, 1.0, found)


def shears(matrices: Array) -> Array:
    """Return the largest cosine between two axes of each matrix, over the last dimension."""
    x, y, z = (matrices[:, :3] / lengths(matrices)).swapaxes(0, 1)
    found: Array = abs(np.array([_dot(x, y), _dot(y, z), _dot(z, x)])).max(axis=(0, -1))
    return found


def _dot(a: Array, b: Array) -> Array:
    found: Array = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return found


def _cross(a: Array, b: Array) -> Array:
    return np.array([a[j] * b[k] - a[k] * b[j] for j, k in ((1, 2), (2, 0), (0, 1))])


def _turned_back(turn: Quaternion) -> Array:
    return np.array([row[:] for row in turn.conjugated().to_matrix()[:]])


def _quaternions(held: Array, mode: str) -> Array:
    """Return the rows w, x, y and z of unit quaternions, given a row for each held component."""
    if mode == "QUATERNION":
        length = np.linalg.norm(held, axis=0)
        return np.where(length == 0, [[0], [1], [0], [0]], held / np.where(length == 0, 1, length))
    if mode == "AXIS_ANGLE":
        length = np.linalg.norm(held[1:], axis=0)
        return _about(held[1:] / np.where(length == 0, 1, length), held[0] * (length > 0))
    first, second, third = (_about(np.eye(3)[i, :, None], held[i]) for i in map("XYZ".index, mode))
    return _product(third, _product(second, first))


def _about(axes: Array, angles: Array) -> Array:
    return np.vstack([np.cos(angles / 2), axes * np.sin(angles / 2)])


def _product(a: Array, b: Array) -> Array:
    """Multiply quaternions, whose first axis is w, x, y and z."""
    (w, x, y, z), (s, i, j, k) = a, b
    return np.array(
        [
            w * s - x * i - y * j - z * k,
            w * i + x * s + y * k - z * j,
            w * j - x * k + y * s + z * i,
            w * k + x * j - y * i + z * s,
        ]
    )
