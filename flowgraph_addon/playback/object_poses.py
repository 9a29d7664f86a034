"""Where an object is at any frame, worked out without updating the scene.

`matrix_world` is stale in a jump and in a render, so it serves only for what never moves.
"""

from typing import Any

from bpy.types import Constraint, Object, PoseBone
from mathutils import Matrix, Vector

from ..bindings import fcurves
from ..bindings.fields import Field, FieldValue
from ..scene_map.coordinates import as_quaternion, rotation_attribute
from .running_asset import RunningAsset


class UnknowableError(Exception):
    """Only a scene update can tell a value. The argument names the cause."""


def value_at(field: Field, frame: float) -> FieldValue:
    """Return a field's value at a frame, by its keyframes. Raises UnknowableError."""
    if fcurves.is_driven(field):
        raise UnknowableError(f"a driver or NLA strip on {field.block.name}")
    return fcurves.value_at(field, frame)


def space(running: RunningAsset, frame: float, within: tuple[Object, ...] = ()) -> Matrix:
    """Return the matrix from the asset's global glTF space to Blender's world."""
    bound = running.sync.bound
    root = bound.root
    return bound.space(world(running, root, frame, within) if root else Matrix())


def world(
    running: RunningAsset, each: Object, frame: float, within: tuple[Object, ...] = ()
) -> Matrix:
    """Return an object's world matrix at a frame. Raises UnknowableError."""
    if each in within:
        raise UnknowableError(f"a cycle of constraints through {each.name}")
    within = (*within, each)
    for mover in (running, *running.camera_movers):
        if (placed := played(mover, each)) is not None:
            # The importer turns the axes of every object but a camera or a light.
            keeps_axes = each.type in ("CAMERA", "LIGHT")
            back = Matrix() if keeps_axes else mover.sync.bound.space(Matrix()).inverted_safe()
            return space(mover, frame, within) @ placed @ back
    if cause := _beyond_reach(each):
        if _rig_can_move(running, each):
            raise UnknowableError(cause)
        return each.matrix_world.copy()
    found = _basis(each, frame)
    if each.parent:
        found = world(running, each.parent, frame, within) @ each.matrix_parent_inverse @ found
    for constraint in _constraints(each):
        aimed = _aim(
            found, constraint, world(running, constraint.target, frame, within).translation
        )
        found = found.lerp(aimed, value_at(_influence(constraint), frame))
    return found


def played(running: RunningAsset, each: Object) -> Matrix | None:
    """Return an object's global matrix in the object model, if play can move it."""
    index = played_node(running, each)
    if index is None:
        return None
    flat = running.player.scene.matrices.world(index, running.player.state.slots)
    return Matrix([flat[row::4] for row in range(4)])


def played_node(running: RunningAsset, each: Object) -> int | None:
    """Return the node of one of the asset's objects, if play can move it."""
    model, index = running.player.scene, running.sync.bound.node_of(each)
    slots = (model.nodes[n].translation + i for n in model.ancestry(index) for i in range(3))
    return None if running.changes.isdisjoint(slots) else index


def can_place(running: RunningAsset, each: Object) -> bool:
    """Whether a program can move an object, or one that places it."""
    return any(played_node(running, link) is not None for link in _rig(each))


def fingerprint(running: RunningAsset, each: Object) -> list[object]:
    """Return what changes whenever an object's world matrix does, at any frame."""
    marks: list[object] = []
    for link in _rig(each):
        marks.append(link.session_uid)
        if _is_played(running, link):
            continue
        if cause := _beyond_reach(link):
            marks.append(cause if _rig_can_move(running, link) else link.matrix_world.copy())
            continue
        marks += [link.matrix_parent_inverse.copy(), *map(mark, _transform(link))]
        for constraint in _constraints(link):
            marks += [constraint.type, constraint.track_axis, mark(_influence(constraint))]
    return marks


def mark(field: Field) -> object:
    """Return what changes whenever a field's value does, at any frame."""
    return fcurves.is_driven(field) or fcurves.fingerprint(field)


def _aim(placed: Matrix, constraint: Any, target: Vector) -> Matrix:
    position, turn, scale = placed.decompose()
    axis = constraint.track_axis.removeprefix("TRACK_").replace("NEGATIVE_", "-")
    if constraint.type == "TRACK_TO":
        turn = (target - position).to_track_quat(axis, "Y")
    else:
        front = Vector([float(name in axis) for name in "XYZ"]) * (-1 if "-" in axis else 1)
        turn = (turn @ front).rotation_difference(target - position) @ turn
    return Matrix.LocRotScale(position[:], turn, scale[:])


def _beyond_reach(each: Object) -> str | None:
    if each.parent and each.parent_type != "OBJECT":
        return f"the bone or vertex parent of {each.name}"
    if each.parent and getattr(each.parent.data, "use_path", False):
        return f"the path that {each.name} follows"
    for constraint in _constraints(each):
        is_upright = constraint.type == "TRACK_TO" and (
            (constraint.track_axis, constraint.up_axis, constraint.use_target_z)
            == ("TRACK_NEGATIVE_Z", "UP_Y", False)
        )
        if (
            not (is_upright or constraint.type == "DAMPED_TRACK")
            or constraint.subtarget
            or {constraint.owner_space, constraint.target_space} != {"WORLD"}
        ):
            return f"the constraint {constraint.name} on {each.name}"
    return None


def _rig_can_move(running: RunningAsset, each: Object) -> bool:
    return any(_can_move(running, link) for link in _rig(each))


def _can_move(running: RunningAsset, each: Object) -> bool:
    data = None if each.type in ("CAMERA", "LIGHT") else each.data
    is_animated = each.animation_data or each.rigid_body or getattr(data, "animation_data", None)
    nodes = running.program.scene_map.nodes
    is_posed_by_play = each.pose and any(node.carrier == each.session_uid for node in nodes)
    return bool(is_animated or is_posed_by_play) or _is_played(running, each)


def _is_played(running: RunningAsset, each: Object) -> bool:
    return any(played_node(p, each) is not None for p in (running, *running.camera_movers))


def _rig(each: Object) -> list[Object]:
    """An object, and those that place it."""
    found = [each]
    for link in found:
        holders: list[Object | PoseBone] = [link, *(link.pose.bones if link.pose else ())]
        targets = [getattr(c, "target", None) for holder in holders for c in _constraints(holder)]
        found += [o for o in dict.fromkeys([link.parent, *targets]) if o and o not in found]
    return found


def _constraints(each: Object | PoseBone) -> list[Any]:
    return [c for c in each.constraints if c.enabled and getattr(c, "target", True)]


def _influence(constraint: Constraint) -> Field:
    return Field(constraint.id_data, "influence", path=constraint.path_from_id())


def _basis(each: Object, frame: float) -> Matrix:
    location, turn, scale, shift, stretch, *more = (value_at(f, frame) for f in _transform(each))
    rotation = as_quaternion(each.rotation_mode, turn)
    for delta in more:
        rotation = as_quaternion(each.rotation_mode, delta) @ rotation
    moved, scaled = Vector(location) + Vector(shift), Vector(scale) * Vector(stretch)
    return Matrix.LocRotScale(moved[:], rotation, scaled[:])


def _transform(each: Object) -> list[Field]:
    """Return the fields of a transform, and then those of its deltas. Axis Angle has none."""
    turn = rotation_attribute(each.rotation_mode)
    names = ["location", turn, "scale", "delta_location", "delta_scale", f"delta_{turn}"]
    return [Field(each, name) for name in names if hasattr(each, name)]
