"""Converts between a body's pose in the world and its node's transform under any parent."""

from collections.abc import Sequence
from typing import NamedTuple

from ..maths import matrix
from ..maths.quaternion import conjugate, multiply
from ..maths.vector import dot, unit
from ..physics.bodies import Moved, Pose
from ..physics.scaling import UNEVEN
from ..values import Value, Vector
from .model import SceneModel

UNSCALED = (1.0, 1.0, 1.0)


class ParentSpace(NamedTuple):
    """The space of a node, as the bodies just below it need it."""

    inverse: Vector
    unrotation: Vector
    """The inverse of the node's rotation in the world."""
    is_mirrored: bool
    is_stretched: bool
    """Whether its scale is uneven, so that a body below it changes shape as it turns."""

    def world_rotation(self, local: Vector) -> Vector:
        return multiply(conjugate(self.unrotation), self._mirrored(local))

    def local_poses(self, moved: Moved) -> Moved:
        """Return the poses of bodies in this space. It is written out, as there may be many."""
        a, b, c, _, d, e, f, _, g, h, i, _, j, k, m, _ = self.inverse
        p, q, r, s = self.unrotation
        found: Moved = [
            (
                key,
                (a * x + d * y + g * z + j, b * x + e * y + h * z + k, c * x + f * y + i * z + m),
                (
                    s * t + p * w + q * v - r * u,
                    s * u + q * w + r * t - p * v,
                    s * v + r * w + p * u - q * t,
                    s * w - p * t - q * u - r * v,
                ),
            )
            for key, (x, y, z), (t, u, v, w) in moved
        ]
        if self.is_mirrored:
            return [(key, place, self._mirrored(turn)) for key, place, turn in found]
        return found

    def _mirrored(self, q: Vector) -> Vector:
        return (q[0], -q[1], -q[2], q[3]) if self.is_mirrored else q


def parent_space(
    scene: SceneModel, parent: int | None, slots: Sequence[Value]
) -> ParentSpace | None:
    """Return a node's space, or None if that is the world's."""
    world = matrix.IDENTITY if parent is None else scene.matrices.world(parent, slots)
    if world == matrix.IDENTITY:
        return None
    _, rotation, scale = matrix.decompose(world)
    return ParentSpace(
        matrix.inverse(world)[0], conjugate(rotation), scale[0] < 0, is_stretching(world)
    )


def is_stretching(transform: Vector) -> bool:
    """Whether a matrix scales unevenly, or shears."""
    x, y, z = (transform[start : start + 3] for start in (0, 4, 8))
    squares = [dot(x, x), dot(y, y), dot(z, z)]
    errors = max(squares) - min(squares), abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x))
    return max(errors) > 2 * UNEVEN * max(squares)


def pose_of(scene: SceneModel, node: int, slots: Sequence[Value]) -> Pose:
    """Return a node's place and rotation in the world. Its own scale plays no part."""
    _, parent, slot, basis, _ = scene.nodes[node]
    local = (
        matrix.decompose(scene.matrices.local(node, slots))[1] if basis else unit(slots[slot + 1])
    )
    space = parent_space(scene, parent, slots)
    if space is None:
        return Pose(slots[slot], local)
    return Pose(matrix.translation(scene.matrices.world(node, slots)), space.world_rotation(local))


def relative_matrix(scene: SceneModel, node: int, body: int, slots: Sequence[Value]) -> Vector:
    """Return the matrix from a node's space to that of its body, which has no scale."""
    _, parent, slot, basis, _ = scene.nodes[body]
    if node == body and not basis and parent_space(scene, parent, slots) is None:
        return matrix.compose(*Pose(), slots[slot + 2])
    to_body = matrix.inverse(matrix.compose(*pose_of(scene, body, slots), UNSCALED))[0]
    return matrix.attach(to_body, scene.matrices.world(node, slots))


def relative_pose(scene: SceneModel, node: int, body: int | None, slots: Sequence[Value]) -> Pose:
    """Return a node's pose on a body, or for None in the world."""
    pose = pose_of(scene, node, slots)
    if body is None:
        return pose
    rotation = multiply(conjugate(pose_of(scene, body, slots).rotation), pose.rotation)
    return Pose(matrix.translation(relative_matrix(scene, node, body, slots)), rotation)
