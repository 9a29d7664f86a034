"""Tells whether a scene has been edited in a way that would give its programs another shape.

Nothing here depends on the frame, or on what playing shows.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import bpy
from bpy.types import ID, Action, Material, Mesh, Object, PoseBone, Scene

from ..bindings import authored_values, fcurves
from ..bindings.fields import Field
from ..bodies import fingerprint
from ..nodes.typed_api import given
from ..scene_map import dependencies
from ..scene_map.blocks import TEMPORARY
from ..scene_map.coordinates import TRANSFORM
from ..scene_map.driver_inputs import inputs_of
from ..scene_map.modifier_sources import ModifierSources
from . import object_poses
from .body_shapes import shape_of, shape_sources
from .instance_copies import MASK_SWITCHES, RAY_SWITCHES
from .running_asset import RunningAsset


def of_scene(scene: Scene, assets: list[RunningAsset]) -> list[object]:
    """Return what changes with parents, constraints, drivers, materials and played Actions."""
    instanced = {each for running in assets for each in _instanced(running)}
    objects = [each for each in (*scene.objects, *instanced) if not each.get(TEMPORARY)]
    played = {action for running in assets for _, action in running.program.played}
    followed = instanced.union(each for running in assets for each in _followed(running))
    has_bodies = any(each.program.has_bodies for each in assets)
    followed.update(_read_by_bodies(objects) if has_bodies else ())
    still = (each for each in followed if not _can_move(each, assets))
    materials = cache(lambda data: _uids(getattr(data, "materials", ())))
    return [
        {each.session_uid: _structure(each, materials) for each in objects},
        [_action(each, scene) for each in bpy.data.actions if each.session_uid in played],
        _instances(scene, objects, instanced),
        [_extent(each) for running in assets for each in _measured(running)],
        {each.session_uid: each.matrix_basis.copy() for each in still},
        {each.session_uid: _inputs(each) for each in _copied_materials(assets)},
        _bodies(scene, objects, assets) if has_bodies else None,
    ]


def _action(each: Action, scene: Scene) -> object:
    return fcurves.digest(each), each.use_frame_range, fcurves.played_range(each, scene)


def _instances(scene: Scene, objects: list[Object], instanced: set[Object]) -> object:
    """Return what changes with all that the copies of instances have taken from their originals."""
    holders = [each for each in objects if each.instance_collection] if instanced else []
    shown = dict.fromkeys(given(each.instance_collection) for each in holders)
    held, eyes = set(holders), authored_values.recorded_eyes(scene)
    switches = ("hide_render", "hide_viewport", *RAY_SWITCHES, *MASK_SWITCHES)
    return (
        [_uids(each.all_objects) for each in shown],
        [[e.session_uid for e in own.objects if e in held] for own in bpy.data.collections if held],
        [each.hide_get() for each in holders if str(each.session_uid) not in eyes],
        {each.session_uid: _authored(each, switches) for each in (*holders, *instanced)},
        {each.session_uid: fingerprint.of_modifiers(each) for each in instanced},
    )


def _measured(running: RunningAsset) -> list[Object]:
    found: list[Object] = running.sync.bound.blocks.all(sorted(running.program.scene_map.measured))
    return found


def _extent(each: Object) -> object:
    """Return what changes with an object's size and place."""
    mesh = fingerprint.of_mesh(each.data) if isinstance(each.data, Mesh) else None
    return mesh, _authored(each, TRANSFORM)


def _authored(each: Object, names: Iterable[str]) -> list[object]:
    """Return the values of those of some properties that neither a graph nor an F-curve sets."""
    changing = fcurves.animated_paths(each) if each.animation_data else set()
    changing.update(own.attribute for own in authored_values.recorded_on(each))
    return [Field(each, name).get() for name in names if name not in changing]


def _bodies(scene: Scene, objects: list[Object], assets: list[RunningAsset]) -> list[object]:
    played = cache(lambda: {block for each in assets for block in each.played_blocks()})
    modified, data = shape_sources(objects, played)
    return [
        fingerprint.of_world(scene),
        *map(fingerprint.of_settings, objects),
        *map(fingerprint.of_modifiers, modified),
        *map(shape_of, data),
    ]


def _read_by_bodies(objects: list[Object]) -> Iterator[Object]:
    """Yield the objects that place a constraint, or that a body's constraints or modifiers read."""
    found, modifiers = [each for each in objects if each.rigid_body_constraint], ModifierSources()
    for each in (e for e in objects if e.rigid_body and (e.constraints or e.modifiers)):
        found += [each, *(one for source in modifiers.of(each) for one in source.objects)]
    yield from (each for each in dependencies.needed_by(found) if isinstance(each, Object))


def _structure(each: Object, materials: Callable[[ID | None], list[int]]) -> list[object]:
    """Return what decides how an object is mapped. This runs for all of a scene's objects."""
    parent, instanced = each.parent, each.instance_collection
    found: list[object] = [each.rotation_mode, _deltas(each)]
    if instanced:
        found += [instanced.session_uid, instanced.instance_offset[:]]
    found += materials(each.data)
    if parent:
        found += [parent.session_uid, each.parent_type, each.parent_bone]
        found.append(each.matrix_parent_inverse.copy())
    if each.animation_data:
        found += _uids(user.action for user in fcurves.action_users(each))
        for _, curve in dependencies.drivers_of(each):
            found += [curve.data_path, *_uids(e.block for e in inputs_of(curve))]
    if each.constraints or each.pose:
        holders, animated = _constraint_holders(each), fcurves.animated_paths(each)
        found += (holder.rotation_mode for holder in holders)
        for constraint in (constraint for holder in holders for constraint in holder.constraints):
            path = constraint.path_from_id()
            is_animated = any(other.startswith(path) for other in animated)
            found.append(path if is_animated else fcurves.settings_of(constraint))
    return found


def _deltas(each: Object) -> dict[str, object]:
    """Return an object's delta transforms, but for those that do nothing or are animated."""
    values = ((name, getattr(each, name)[:], none) for name, none in dependencies.NO_DELTAS.items())
    own = {name: value for name, value, none in values if value != none}
    if any(shift := each.delta_location[:]):
        own["delta_location"] = shift
    animated = fcurves.animated_paths(each) if own else ()
    return {name: value for name, value in own.items() if name not in animated}


def _uids(blocks: Iterable[ID | None]) -> list[int]:
    return [each.session_uid if each else 0 for each in blocks]


def _constraint_holders(each: Object) -> list[Object | PoseBone]:
    return [each, *(each.pose.bones if each.pose else ())]


def _instanced(running: RunningAsset) -> list[Object]:
    """Return the originals of the objects that are shown in place of an instance."""
    blocks = running.sync.bound.blocks
    found = blocks.all({each.object for each in blocks.places.values()})
    return [each for each in found if isinstance(each, Object)]


def _followed(running: RunningAsset) -> Iterator[Object]:
    """Yield the targets of the constraints whose effect has been sampled."""
    nodes = running.program.scene_map.nodes
    carriers = {nodes[index].carrier for index in running.program.followers.frozen}
    for each in running.sync.bound.blocks.all(carriers):
        for constraint in (c for holder in _constraint_holders(each) for c in holder.constraints):
            yield from (getattr(*field) for field in dependencies.target_fields(constraint))


def _can_move(each: Object, assets: list[RunningAsset]) -> bool:
    is_played = any(object_poses.played_node(running, each) is not None for running in assets)
    return is_played or bool(fcurves.animated_paths(each))


def _copied_materials(assets: list[RunningAsset]) -> set[Material]:
    """Return the materials of which copies are shown, unless they change by themselves."""
    copied, others = set[ID](), set[ID]()
    for bound in (running.sync.bound for running in assets if running.sync.bound.copies):
        for collection, index in bound.copies:
            copied.update(bound.blocks.all(bound.map.members[collection][index].blocks))
    for running in assets if copied else ():
        others.update(field.block for binding in running.used for field in binding.fields)
    materials = (each for each in copied - others if isinstance(each, Material))
    return {each for each in materials if not any(dependencies.animation_data_of(each))}


def _inputs(material: Material) -> list[object]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    sockets = (each for node in nodes for each in (*node.inputs, *node.outputs))
    values = ((each.is_linked, getattr(each, "default_value", ())) for each in sockets)
    return [(is_linked, v[:] if hasattr(v, "__len__") else v) for is_linked, v in values]
