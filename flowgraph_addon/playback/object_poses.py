"""Where an object is at any frame, worked out without updating the scene if that can be.

`matrix_world` is stale in a jump and in a render, so it serves only for what never moves.
"""

from contextlib import suppress
from itertools import takewhile
from typing import Any

from bpy.types import Constraint, Object, PoseBone
from mathutils import Matrix, Vector

from ..bindings import fcurves
from ..bindings.fields import Field
from ..scene_map.coordinates import as_quaternion, rotation_attribute
from . import constraints
from .running_asset import RunningAsset
from .timeline_samples import UnknowableError, WorldMatrix


def space(running: RunningAsset, frame: float) -> Matrix:
    """Return the matrix from the asset's global glTF space to Blender's world."""
    bound = running.sync.bound
    return bound.space(world(running, bound.root, frame) if bound.root else Matrix())


def world(running: RunningAsset, each: Object, frame: float) -> Matrix:
    """Return an object's world matrix at a frame."""
    try:
        return _worked_out(running, each, frame)
    except UnknowableError:
        matrix: Matrix = running.samples.stepper.evaluated(each, frame).matrix_world
        return matrix.copy()


def _worked_out(
    running: RunningAsset, each: Object, frame: float, within: tuple[Object, ...] = ()
) -> Matrix:
    """Return a world matrix without updating the scene. Raises UnknowableError."""
    if each in within:
        raise UnknowableError
    within = (*within, each)
    for mover in (running, *running.camera_movers):
        if (placed := played(mover, each)) is not None:
            # The importer turns the axes of every object but a camera or a light.
            keeps_axes = each.type in ("CAMERA", "LIGHT")
            back = Matrix() if keeps_axes else mover.sync.bound.space(Matrix()).inverted_safe()
            bound = mover.sync.bound
            root = _worked_out(mover, bound.root, frame, within) if bound.root else Matrix()
            return bound.space(root) @ placed @ back
    samples, last = running.samples, _last_constraints(each)
    if _is_computed(running, each):
        found = _basis(running, each, frame)
        if each.parent:
            parent = _worked_out(running, each.parent, frame, within)
            found = parent @ each.matrix_parent_inverse @ found
    elif not _rig_can_move(running, each):
        return each.matrix_world.copy()
    else:
        with suppress(UnknowableError):
            return samples.matrix_at(WorldMatrix(each), frame)
        # A graph moves part of the rig, which may be no more than the last constraints' targets.
        found = samples.matrix_at(WorldMatrix(each, tuple(c.name for c in last)), frame)
    for constraint in last:
        target = _worked_out(running, constraint.target, frame, within)
        influence = samples.value_at(_influence(constraint), frame)
        constrained = constraints.apply(constraint, found, target)
        found = constrained if influence == 1 else found.lerp(constrained, influence)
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
        if _is_computed(running, link):
            marks += [
                link.matrix_parent_inverse.copy(),
                *map(fcurves.fingerprint, _transform(link)),
            ]
        else:  # The samples of a rig that moves tell for themselves when they are outdated.
            marks.append(_rig_can_move(running, link) or link.matrix_world.copy())
        for constraint in _last_constraints(link):
            marks += [constraints.settings(constraint), fcurves.fingerprint(_influence(constraint))]
    return marks


def _is_computed(running: RunningAsset, each: Object) -> bool:
    """Whether `world` can place an object from its parent and targets, without Blender."""
    if each.rigid_body and running.samples.is_simulated(each):
        return False
    parent = each.parent
    if parent and (each.parent_type != "OBJECT" or getattr(parent.data, "use_path", False)):
        return False
    return not _has_keyed_settings(each) and all(map(constraints.is_known, _constraints(each)))


def _has_keyed_settings(each: Object) -> bool:
    """Whether anything is animated on an object's constraints, besides their influence."""
    paths = fcurves.animated_paths(each) if each.constraints else ()
    return any(p.startswith("constraints[") and not p.endswith(".influence") for p in paths)


def _last_constraints(each: Object) -> list[Any]:
    """Return the constraints at the end of an object's stack that `world` can apply itself."""
    stack = [] if _has_keyed_settings(each) else _constraints(each)
    return list(takewhile(constraints.is_known, reversed(stack)))[::-1]


def _rig_can_move(running: RunningAsset, each: Object) -> bool:
    return any(_can_move(running, link) for link in _rig(each))


def _can_move(running: RunningAsset, each: Object) -> bool:
    data = None if each.type in ("CAMERA", "LIGHT") else each.data
    holders = each, data, getattr(data, "shape_keys", None)
    is_keyed = any(getattr(holder, "animation_data", None) for holder in holders)
    is_animated = is_keyed or each.rigid_body or each.modifiers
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


def _basis(running: RunningAsset, each: Object, frame: float) -> Matrix:
    values = (running.samples.value_at(field, frame) for field in _transform(each))
    location, turn, scale, shift, stretch, *more = values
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
