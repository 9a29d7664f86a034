"""Records the poses that Blender has evaluated, as the transforms of glTF nodes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Pose, PoseBone
from mathutils import Matrix
from numpy.typing import NDArray

from ..scene_map import coordinates
from ..scene_map.model import MappedNode
from .evaluation import SceneCopy
from .transform_arrays import Array, decompose, invert, lengths, multiply, shears

AT_ONCE = 4000
"""About as many matrices as numpy works on fastest, because they stay in the processor's cache."""
MOST_SHEAR = 1e-3
"""The cosine between two axes that still counts as a right angle."""
ROUNDING = 1e-6
"""The relative error that a few products in single precision may have."""


class PosedNode(NamedTuple):
    """A node whose pose is Blender's evaluated one."""

    carrier: Object
    node: MappedNode
    offset: Matrix | None
    """What Blender puts between an object's parent and its own transform."""
    is_unscaled: bool = False
    """Whether it is a bone below a node of its own that takes away its parent's scale."""


class Poses(NamedTuple):
    """What has been recorded of some nodes, which are named by their positions."""

    transforms: list[Array]
    """Each node's translations, rotations and scales in turn, with a row for each frame.

    Those of an unscaled bone are followed by those of the node above it.
    """
    sheared: dict[int, bool]
    """The nodes whose transforms would need shear, with whether only the parent's scale does it."""


class RecordedBone(NamedTuple):
    """A node's position and bone, and the places of that and its parent among the matrices."""

    position: int
    bone: PoseBone
    own: int
    parent: int


class PoseRecorder:
    """Notes the poses of some nodes at a number of frames."""

    def __init__(
        self, copy: SceneCopy, nodes: Sequence[PosedNode], unit: float, count: int
    ) -> None:
        self._copy, self._nodes, self._unit = copy, nodes, unit
        self._objects: dict[int, list[coordinates.Transform]] = {}
        self._bones: dict[Object, list[int]] = defaultdict(list)
        for position, each in enumerate(nodes):
            if each.node.bone:
                self._bones[each.carrier].append(position)
            else:
                self._objects[position] = []
        # After the bones comes the parent of those that have none.
        self._matrices: dict[Object, NDArray[np.float32]] = {
            rig: np.tile(np.eye(4, dtype=np.float32), (count, len(self._pose(rig).bones) + 1, 1, 1))
            for rig in self._bones
        }
        self._recorded = 0
        self._sheared: dict[int, bool] = {}

    def record(self) -> None:
        """Note the poses that the copy has now."""
        for rig, matrices in self._matrices.items():
            self._pose(rig).bones.foreach_get("matrix", matrices[self._recorded, :-1].ravel())
        for position, transforms in self._objects.items():
            carrier, node, offset, _ = self._nodes[position]
            each: Object = self._copy.evaluated(carrier)
            frame = coordinates.parent_frame(each) @ (offset or coordinates.SAME)
            basis = frame.inverted_safe() @ each.matrix_world
            transforms.append(coordinates.transform_from(basis, node, self._unit))
            if has_shear(basis):
                is_parents = self._sheared.get(position, True) and not has_shear(each.matrix_world)
                self._sheared[position] = is_parents
        self._recorded += 1

    def poses(self) -> Poses:
        """Return all that has been recorded."""
        found = {i: [*map(np.array, zip(*own, strict=True))] for i, own in self._objects.items()}
        for rig, positions in self._bones.items():
            found.update(self._of_rig(rig, positions))
        parts = [part for position in range(len(self._nodes)) for part in found[position]]
        return Poses(parts, self._sheared)

    def _pose(self, rig: Object) -> Pose:
        pose: Pose = self._copy.evaluated(rig).pose
        return pose

    def _of_rig(self, rig: Object, positions: list[int]) -> Iterator[tuple[int, list[Array]]]:
        """Yield each of some bones with its transforms. One that stays still is converted once."""
        bones, matrices = self._pose(rig).bones, self._matrices[rig]
        indices = {name: index for index, name in enumerate(bones.keys())}
        moves = (matrices != matrices[0]).any(axis=0).any(axis=(1, 2))
        by_frames: dict[int, list[RecordedBone]] = defaultdict(list)
        for position in positions:
            bone = bones[self._nodes[position].node.place.bone]
            own, parent = indices[bone.name], indices[bone.parent.name] if bone.parent else -1
            frames = len(matrices) if moves[own] or moves[parent] else 1
            by_frames[frames].append(RecordedBone(position, bone, own, parent))
        for frames, group in by_frames.items():
            for each, parts in zip(group, self._of_bones(group, matrices[:frames]), strict=True):
                rows = (np.broadcast_to(part, (len(matrices), part.shape[1])) for part in parts)
                yield each.position, list(rows)

    def _of_bones(
        self, bones: list[RecordedBone], matrices: NDArray[np.float32]
    ) -> Iterator[list[Array]]:
        """Yield the transforms with which unconstrained bones would have the recorded poses."""
        size = max(AT_ONCE // len(matrices), 1)
        for start in range(0, len(bones), size):
            batch, chosen, *places = zip(*bones[start : start + size], strict=True)
            nodes = [self._nodes[each].node for each in batch]
            own, parents = (matrices[:, each, :, :3].T.astype(float, order="C") for each in places)
            sides = [coordinates.around_basis(node) for node in nodes]
            lefts = (
                coordinates.Z_UP_TO_Y_UP @ left @ coordinates.rest_of(bone).inverted_safe()
                for (left, _), bone in zip(sides, chosen, strict=True)
            )
            rights = (right @ coordinates.Y_UP_TO_Z_UP for _, right in sides)
            left, right = (_as_array(list(each)) for each in (lefts, rights))
            local = multiply(multiply(left, multiply(invert(parents), own)), right)
            unscaled = [k for k, each in enumerate(batch) if self._nodes[each].is_unscaled]
            # The scale of each such parent, along the axes of its node.
            above = (abs(left[:, :3, unscaled]) * lengths(parents[:, :, unscaled])).sum(axis=1)
            local[:, :3, unscaled] *= above[:, None]
            for k in map(int, np.flatnonzero(shears(local) > MOST_SHEAR)):
                worst = max(shears(each[:, :, k]) for each in (own, parents))
                self._sheared[batch[k]] = bool(worst <= MOST_SHEAR)
            moves, turns, sizes = decompose(local)
            taken = dict(zip(unscaled, np.moveaxis(above, 0, -1), strict=True))
            # The matrices are rounded in proportion to their distance from the armature.
            reach = abs(own[:, 3]).max(axis=(0, 2))
            for k, move in enumerate(moves):
                is_still = np.ptp(move.T, axis=1).max() <= ROUNDING * reach[k]
                steady = (np.broadcast_to(move[0], move.shape) if is_still else move) / self._unit
                yield [steady, turns[k], sizes[k], *_about(steady, taken.get(k))]


def _about(heads: Array, scales: Array | None) -> list[Array]:
    """Return the transforms that take away some scales, and leave some points where they are."""
    if scales is None:
        return []
    return [heads - heads / scales, np.tile([0.0, 0.0, 0.0, 1.0], (len(heads), 1)), 1 / scales]


def has_shear(matrix: Matrix) -> bool:
    """Whether a matrix has axes that are not at right angles."""
    x, y, z = (each.normalized() for each in matrix.to_3x3().transposed()[:])
    return bool(max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > MOST_SHEAR)


def _as_array(matrices: list[Matrix]) -> Array:
    """Return affine matrices with the axes row, column, matrix, and one of length 1 for frames."""
    rows = np.array([[row[:] for row in each[:3]] for each in matrices])
    return rows.transpose(1, 2, 0)[..., None]
