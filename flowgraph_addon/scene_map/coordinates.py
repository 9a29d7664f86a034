"""How the frames of Blender's objects and bones relate to those of an asset's nodes."""

from collections.abc import Callable, Iterator, Sequence
from math import pi
from typing import Any

import numpy as np
from mathutils import Matrix, Quaternion

from ...core.formats.gltf.document import Json
from ..bindings.binding import Y_UP_TO_Z_UP, BindingContext
from ..bindings.fields import GONE, NamedItem
from ..bindings.nodes import IDENTITY, as_quaternion, rotation_attribute

QUARTER = Quaternion((1, 0, 0), pi / 2)
"""Cameras, lights and bones are turned by this much against their nodes."""
TOLERANCE = 1e-4
Numbers = list[float]
"""A translation, rotation and scale in a row."""


def correction(block: Any, bone: str) -> Json:
    return {"before": QUARTER[:]} if bone or block.type in ("CAMERA", "LIGHT") else {}


def bone_name(armature: Any, entry: Json) -> str:
    """Empty if it has been deleted."""
    try:
        return str(NamedItem(*entry["bone"]).find(armature).name)
    except GONE:
        return ""


def above(block: Any) -> Iterator[Any]:
    while block := block.parent:
        yield block


def parent_of(block: Any, bone: str) -> tuple[Any, str]:
    if bone:
        parent = block.data.bones[bone].parent
        return block, parent.name if parent else ""
    is_on_bone = block.parent and block.parent_type == "BONE" and block.parent.type == "ARMATURE"
    return (
        block.parent,
        block.parent_bone if is_on_bone and block.parent_bone in block.parent.data.bones else "",
    )


def rest(armature: Any, name: str, entry: Json, upper: Json) -> Json:
    """What has to change in a bone's entry of the layout, given that of its parent."""
    bone = armature.data.bones[name]
    local = (
        bone.parent.matrix_local.inverted() @ bone.matrix_local
        if bone.parent
        else bone.matrix_local
    )
    after = _turn(upper, "before").inverted()
    if "rest" in entry and _is_near(local, _rest(entry)) and _is_near(after, _turn(entry, "after")):
        return {}
    return {
        "rest": (local.translation[:], local.to_quaternion()[:]),
        "after": after.to_quaternion()[:],
    }


def transform(block: Any, bone: str, entry: Json, unit: float) -> Json:
    """The node's, from the object or bone as it is now."""
    basis = _basis(block.pose.bones[bone] if bone else block)
    local = _turn(entry, "after").inverted() @ (_rest(entry) @ basis if bone else basis)
    return as_json(_numbers(local @ _turn(entry, "before").inverted(), unit))


def spacers(
    block: Any,
    entry: Json,
    upper: Json,
    carrier: Any,
    bound: BindingContext,
    update: Callable[[], bool],
) -> list[Numbers]:
    """The transforms between an object's node and that of its parent, whose entry is `upper`.

    They hold the parent inverse and the like, so that the node's own values are the object's.
    Where those are near the ones in the entry, the entry's are returned. `update` brings world
    matrices up to date, and says whether it could.
    """
    known: list[Numbers] = entry.get("between", [])
    unit, root = bound.layout["unit"], bound.block(bound.layout["root"])
    parent, bone = parent_of(block, "")
    is_direct = (not upper or parent == carrier) if parent else root is None
    if _is_plain(block) and is_direct:
        between = block.matrix_parent_inverse if parent else _SAME
        if bone:
            between = Matrix.Translation((0, parent.data.bones[bone].length, 0)) @ between
    elif not update():
        return known
    elif _is_plain(block) and parent is None:
        between = root.matrix_world.inverted_safe()
    else:
        frame = (carrier or root).matrix_world if carrier or root else Matrix()
        frame = frame @ parent.pose.bones[bone].matrix if bone else frame
        between = frame.inverted_safe() @ block.matrix_world @ _basis(block).inverted_safe()
    if "before" in upper or "after" in entry or "offset" in entry:
        back = Matrix.Translation((0, -entry.get("offset", 0.0), 0))
        between = _turn(upper, "before") @ between @ back @ _turn(entry, "after")
    if between == _SAME and "between" not in entry:
        return []
    found = [_numbers(each, unit) for each in _factors(between)]
    is_known = len(found) == len(known) and np.allclose(found, known, atol=TOLERANCE / 10)
    return known if is_known else found


def as_json(numbers: Sequence[float]) -> Json:
    numbers = numbers or [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]
    return {"translation": [*numbers[:3]], "rotation": [*numbers[3:7]], "scale": [*numbers[7:]]}


def exported_frame(block: Any, entry: Json, unit: float) -> Json:
    """Where the stock exporter's node for an object or bone lies, relative to the asset's."""
    is_turned = "bone" in entry or block.type in ("CAMERA", "LIGHT")
    turn = _turn(entry, "before") @ (
        QUARTER.inverted().to_matrix().to_4x4() if is_turned else _SAME
    )
    frame = turn @ Matrix.Scale(1 / unit, 4)
    return {} if _is_near(frame, _SAME) else as_json(_numbers(frame, 1.0))


_SAME = Matrix()


def _is_plain(block: Any) -> bool:
    deltas = (
        block.delta_location,
        block.delta_rotation_euler,
        block.delta_scale,
        block.delta_rotation_quaternion,
    )
    is_still = [each[:] for each in deltas] == [(0, 0, 0), (0, 0, 0), (1, 1, 1), IDENTITY]
    return (
        is_still and not block.constraints and block.parent_type in ("OBJECT", "BONE", "ARMATURE")
    )


def _basis(holder: Any) -> Any:
    turn = as_quaternion(
        holder.rotation_mode, getattr(holder, rotation_attribute(holder.rotation_mode))[:]
    )
    return Matrix.LocRotScale(holder.location, turn, holder.scale)


def _turn(entry: Json, key: str) -> Any:
    return Quaternion(entry.get(key, IDENTITY)).to_matrix().to_4x4()


def _rest(entry: Json) -> Any:
    head, turn = entry["rest"]
    return Matrix.LocRotScale(head, Quaternion(turn), None)


def _is_near(a: Any, b: Any) -> bool:
    return bool(np.allclose(a, b, atol=TOLERANCE))


def _factors(matrix: Any) -> list[Any]:
    """A node cannot shear, but two in a row can."""
    if _is_near(matrix, _SAME):
        return []
    if _is_near(Matrix.LocRotScale(*matrix.decompose()), matrix):
        return [matrix]
    left, sizes, right = np.linalg.svd(np.array(matrix.to_3x3()))
    first = Matrix((left * sizes).tolist()).to_4x4()
    first.translation = matrix.translation
    return [first, Matrix(right.tolist()).to_4x4()]


def _numbers(matrix: Any, unit: float) -> Numbers:
    (x, y, z), turn, scale = (Y_UP_TO_Z_UP.inverted() @ matrix @ Y_UP_TO_Z_UP).decompose()
    turn.normalize()
    return [x / unit, y / unit, z / unit, *turn[1:], turn[0], *scale]
