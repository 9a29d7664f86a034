"""How the transforms of Blender's objects and bones relate to those of glTF nodes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import pi
from typing import Any, NamedTuple

import mathutils
import numpy as np
from bpy.types import Collection, Object, PoseBone
from mathutils import Euler, Matrix, Quaternion

from ...core.authoring.scene_index import Stretch
from ...core.values import Vector
from .model import IDENTITY, MappedNode

Y_UP_TO_Z_UP = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1))).freeze()
Z_UP_TO_Y_UP = Y_UP_TO_Z_UP.transposed().freeze()
QUARTER: Vector = Quaternion((1, 0, 0), pi / 2)[:]
"""Cameras, lights and bones are turned by this much against their nodes."""
SAME = Matrix().freeze()
TOLERANCE = 1e-4
TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
"""The properties that hold an object's or bone's own transform."""


class Transform(NamedTuple):
    """A glTF node's local transform."""

    translation: Vector
    rotation: Vector
    scale: Vector


def rotation_attribute(mode: str) -> str:
    """Return the property that holds the rotation in a rotation mode."""
    return f"rotation_{mode.lower() if mode in ('QUATERNION', 'AXIS_ANGLE') else 'euler'}"


def as_quaternion(mode: Any, held: Sequence[float]) -> Quaternion:
    """Return what a rotation mode's property holds as a unit quaternion."""
    if mode == "AXIS_ANGLE":
        return Quaternion(held[1:], held[0])
    if mode == "QUATERNION":
        return Quaternion(held).normalized()
    return Euler(held, mode).to_quaternion()


def rotation_of(holder: Object | PoseBone) -> Quaternion:
    mode = holder.rotation_mode
    return as_quaternion(mode, getattr(holder, rotation_attribute(mode))[:])


def basis_of(holder: Object | PoseBone) -> Matrix:
    """Return the matrix of a location, rotation and scale, without deltas."""
    return Matrix.LocRotScale(holder.location[:], rotation_of(holder), holder.scale[:])


def instance_shift(collection: Collection) -> Matrix:
    """Return what lies between an object and the contents of the collection that it instances."""
    return Matrix.Translation((-collection.instance_offset)[:])


def ancestors(each: Object) -> Iterator[Object]:
    """Yield an object's parent, that one's parent, and so on."""
    while each.parent:
        each = each.parent
        yield each


def parent_bone(each: Object) -> str:
    """Return the name of the bone that an object is parented to, or an empty text."""
    pose = each.parent.pose if each.parent and each.parent_type == "BONE" else None
    return each.parent_bone if pose and each.parent_bone in pose.bones else ""


def parent_frame(each: Object) -> Matrix:
    """Return the world matrix of an object's parent, or of its parent bone's head."""
    if each.parent is None:
        return SAME
    bone, pose = parent_bone(each), each.parent.pose
    return each.parent.matrix_world @ (pose.bones[bone].matrix if pose and bone else SAME)


def parent_offset(each: Object) -> Matrix:
    """Return the way from `parent_frame` to an object: a bone's length, and the parent inverse."""
    offset = each.matrix_parent_inverse.copy() if each.parent else SAME
    if each.parent and each.parent.pose and (bone := parent_bone(each)):
        return Matrix.Translation((0, each.parent.pose.bones[bone].bone.length, 0)) @ offset
    return offset


def rest_of(bone: PoseBone) -> Matrix:
    """Return a bone's rest pose, relative to its parent's."""
    own = bone.bone.matrix_local
    return bone.parent.bone.matrix_local.inverted() @ own if bone.parent else own.copy()


def follow_rest_pose(node: MappedNode, bone: PoseBone, parent: MappedNode) -> bool:
    """Give a bone's node the rest pose that the bone has now. Returns whether that was another."""
    local, after = rest_of(bone), _turn(parent.before).inverted()
    if node.rest and is_near(local, _rest(node)) and is_near(after, _turn(node.after)):
        return False
    node.rest = local.translation[:], local.to_quaternion()[:]
    node.after = after.to_quaternion()[:]
    return True


def authored_transform(holder: Object | PoseBone, node: MappedNode, unit: float) -> Transform:
    """Return a node's transform, from the location, rotation and scale that Blender holds."""
    if node.rest or node.offset or not node.after == node.before == IDENTITY:
        # Decomposing a matrix would spread a negative scale over all axes, and turn the rest.
        unscaled = Matrix.LocRotScale(holder.location[:], rotation_of(holder), None)
        axes = scale_axes(node.before)
        scale = tuple(holder.scale[axes.index(axis)] for axis in range(3))
        return transform_from(unscaled, node, unit)._replace(scale=scale)
    (x, y, z), (w, i, j, k) = holder.location[:], rotation_of(holder)[:]
    size = holder.scale[:]
    translation = (x / unit, z / unit, 0.0 - y / unit)
    return Transform(translation, (i, k, 0.0 - j, w), (size[0], size[2], size[1]))


@lru_cache(maxsize=1024)
def scale_axes(before: Vector) -> tuple[int, ...]:
    """Return, for each axis of an object or bone, its node's axis that a turn lays along it."""
    turn = Quaternion(before).to_matrix()
    axes = tuple((0, 2, 1)[max(range(3), key=lambda a: abs(turn[a][b]))] for b in range(3))
    return axes if len(set(axes)) == 3 else (0, 2, 1)


def transform_from(basis: Matrix, node: MappedNode, unit: float) -> Transform:
    """Return a node's transform, given the matrix of its object's or bone's own transform."""
    left, right = around_basis(node)
    return as_transform(left @ basis @ right, unit)


def around_basis(node: MappedNode) -> tuple[Matrix, Matrix]:
    """Return what is multiplied with an object's or bone's own transform, on either side."""
    start = _rest(node) if node.rest else Matrix.Translation((0, node.offset, 0))
    return _turn(node.after).inverted() @ start, _turn(node.before).inverted()


def between(offset: Matrix, node: MappedNode, parent: MappedNode) -> Matrix:
    """Return what has to lie between two nodes, given what lies between their objects."""
    if not node.offset and parent.before == node.after == IDENTITY:
        return offset
    back = Matrix.Translation((0, -node.offset, 0))
    return _turn(parent.before) @ offset @ back @ _turn(node.after)


def in_axes_of(node: MappedNode, matrix: Matrix) -> Matrix:
    """Return what has to lie just above a node, for a matrix just above its object's transform."""
    outer = Matrix.Translation((0, -node.offset, 0)) @ _turn(node.after)
    return outer.inverted() @ matrix @ outer


def stretch_of(each: Object, undoing: Matrix) -> Stretch:
    """Return how an object's transform changes, when a matrix above it undoes an uneven scale."""
    stretch = undoing.to_3x3().inverted_safe()
    rows, inverse_rows = (tuple(map(_without_noise, e[:])) for e in (stretch, undoing.to_3x3()))
    return Stretch(rows, inverse_rows, (stretch @ rotation_of(each).to_matrix()).to_scale()[:])


def _without_noise(row: mathutils.Vector) -> Vector:
    return tuple(each if abs(each) > 1e-6 * row.length else 0.0 for each in row[:])


def as_transforms(matrix: Matrix, unit: float) -> list[Transform]:
    """Return no, one or two transforms in a row that make up a matrix. One alone cannot shear."""
    if matrix == SAME or is_near(matrix, SAME):
        return []
    move, turn, scale = matrix.decompose()
    if is_near(Matrix.LocRotScale(move[:], turn, scale[:]), matrix):
        return [as_transform(matrix, unit)]
    left, sizes, right = np.linalg.svd(np.array(matrix.to_3x3()))
    first = Matrix((left * sizes).tolist()).to_4x4()
    first.translation = matrix.translation
    return [as_transform(first, unit), as_transform(Matrix(right.tolist()).to_4x4(), unit)]


def as_transform(matrix: Matrix, unit: float) -> Transform:
    """Return a matrix in Blender's axes as a transform in glTF's."""
    move, turn, scale = (Z_UP_TO_Y_UP @ matrix @ Y_UP_TO_Z_UP).decompose()
    w, x, y, z = turn.normalized()[:]
    return Transform((move.x / unit, move.y / unit, move.z / unit), (x, y, z, w), scale[:])


def exported_frame(each: Object, node: MappedNode, unit: float) -> Transform | None:
    """Return where the stock exporter's node for an object or bone lies, relative to ours."""
    is_turned = node.bone or each.type in ("CAMERA", "LIGHT")
    if node.before == (QUARTER if is_turned else IDENTITY) and unit == 1 and not each.is_instancer:
        return None
    frame = _turn(node.before) @ (_turn(QUARTER).inverted() if is_turned else SAME)
    frame = frame @ Matrix.Scale(1 / unit, 4)
    if each.instance_type == "COLLECTION" and each.instance_collection:
        frame = frame @ instance_shift(each.instance_collection)
    return None if is_near(frame, SAME) else as_transform(frame, 1.0)


def is_near(a: Matrix, b: Matrix) -> bool:
    rows = zip(a[:], b[:], strict=True)
    return all((first - second).length < TOLERANCE for first, second in rows)


@lru_cache(maxsize=1024)
def _turn(quaternion: Vector) -> Matrix:
    return Quaternion(quaternion).to_matrix().to_4x4().freeze()


def _rest(node: MappedNode) -> Matrix:
    assert node.rest
    return Matrix.LocRotScale(node.rest[0], Quaternion(node.rest[1]), None)
