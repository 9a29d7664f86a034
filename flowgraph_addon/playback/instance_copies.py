"""Shows a collection instance as objects of its own, so that it can have its own state in Play."""

from collections.abc import Container, Iterable, Iterator, Set
from functools import cache
from typing import Any

import bpy
from bpy.types import ID, Collection, Key, Object, Scene
from mathutils import Matrix

from ...core.authoring.model import Instance
from ..bindings import authored_values, fcurves
from ..bindings.fields import Field
from ..scene_map.blocks import instanced_collection
from ..scene_map.coordinates import instance_shift, parent_frame, parent_offset
from ..scene_map.copying import copy_together
from ..scene_map.dependencies import (
    driver_sources,
    drivers_of,
    is_offset_fixed,
    needed_by,
    rigs_of,
    transform_drivers,
)
from ..scene_map.modifier_sources import ModifierSources
from .object_collections import ObjectCollections

ObjectsInInstances = Container[tuple[Instance, int]]
RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
RAY_SWITCHES = tuple(f"visible_{each}" for each in RAYS)
MASK_SWITCHES = ("is_holdout", "is_shadow_catcher")


def instancers_showing(scene: Scene, changed: Set[int]) -> Iterator[Object]:
    """Yield the instancers in which Blender would repeat a change to some of a scene's objects.

    In a file, an instance has nodes of its own, which that change does not reach.
    """
    known, modifiers = dict[Collection, bool](), ModifierSources()

    def shows_any(objects: list[Object]) -> bool:
        read = (one for each in objects for source in modifiers.of(each) for one in source.objects)
        rigs = (rig for each in objects for rig in rigs_of(each))
        needed = needed_by([*objects, *read, *rigs, *_shape_keys(objects)])
        return any(each.session_uid in changed for each in needed)

    def repeats(each: Object) -> bool:
        if (collection := instanced_collection(each)) and collection not in known:
            known[collection], inside = False, list(collection.all_objects)
            known[collection] = shows_any(inside) or any(map(repeats, inside))
        return bool(collection and known[collection])

    if changed and bpy.data.collections:
        yield from filter(repeats, scene.objects)


def realise(
    instancers: Iterable[Object],
    scene: Scene,
    posed: ObjectsInInstances,
    hidable: ObjectsInInstances,
) -> dict[tuple[Instance, int], ID]:
    """Put temporary copies in the place of instances. Return them by instance and original.

    `posed` has the constrained objects that Play poses. The others keep the pose that they have.
    `hidable` has the objects that a graph shows and hides, along with all that is below them.
    """
    found: dict[tuple[Instance, int], ID] = {}
    pending: list[tuple[Instance, Object, Collection]] = []
    for instancer in instancers:
        if collection := instanced_collection(instancer):
            pending.append(((instancer.session_uid,), instancer, collection))
    replaced = [holder for _, holder, _ in pending]
    unplayed = cache(lambda rig: copy_together(needed_by([rig]))[rig])
    assert scene.collection
    in_scene = _plain_collections(scene) if pending else set()
    collections = ObjectCollections()
    for instance, holder, collection in pending:
        objects = list(collection.all_objects)
        copies = copy_together([*objects, *_shape_keys(objects)])
        inside = set(copies.values())
        for copy in copies.values():
            _hold_drivers(copy, inside)
        found |= {(instance, each.session_uid): copy for each, copy in copies.items()}
        rendered, shown = (set(_enabled(collection, n)) for n in ("hide_render", "hide_viewport"))
        is_left_alone = (instance[:-1], instance[-1]) not in hidable
        is_hidden = holder.hide_render and is_left_alone
        is_eye_closed = holder.hide_get() and is_left_alone
        own_homes = (each for each in collections.beside(holder) if each in in_scene)
        homes = list(own_homes) or [scene.collection]
        for each in objects:
            copy = copies[each]
            is_following = any(c.enabled for c in each.constraints) or transform_drivers(each)
            is_placed = is_following or not is_offset_fixed(each)
            if is_placed and (instance, each.session_uid) not in posed:
                _hold(copy, holder, instance_shift(collection) @ each.matrix_world)
            elif each.parent not in copies:
                own = parent_frame(each) @ parent_offset(each)
                copy.parent, copy.parent_type = holder, "OBJECT"
                copy.matrix_parent_inverse = instance_shift(collection) @ own
            is_constrained = each.pose and any(bone.constraints for bone in each.pose.bones)
            if is_constrained and (instance, each.session_uid) not in posed:
                _follow_pose(copy, unplayed(each))
            copy.hide_select = True
            copy.hide_render |= each not in rendered
            copy.hide_viewport |= each not in shown
            _hide_along(copy, holder, "hide_render", is_hidden)
            _hide_along(copy, holder, "hide_viewport", holder.hide_viewport)
            _show_as_part_of(copy, holder, homes)
            if is_eye_closed:
                copy.hide_set(True)
            if (inner := instanced_collection(each)) and each.session_uid not in instance:
                copy.instance_type = "NONE"
                pending.append(((*instance, each.session_uid), copy, inner))
    # Only now, since one of them may also be inside another's collection.
    authored_values.override((Field(each, "instance_type"), "NONE") for each in replaced)
    return found


def _plain_collections(scene: Scene) -> set[Collection]:
    """Return a scene's collections, but for those that an instance would show once more."""
    assert scene.collection
    instanced = set(filter(None, (each.instance_collection for each in bpy.data.objects)))
    repeated = instanced.union(*(each.children_recursive for each in instanced))
    return {scene.collection, *scene.collection.children_recursive} - repeated


def _show_as_part_of(copy: Object, holder: Object, homes: Iterable[Collection]) -> None:
    """Put a copy into some collections, and have rays treat it as its instancer."""
    for each in homes:
        each.objects.link(copy)
    for name in (each for each in RAY_SWITCHES if not getattr(holder, each)):
        setattr(copy, name, False)
    for name in (each for each in MASK_SWITCHES if getattr(holder, each)):
        setattr(copy, name, True)


def _hide_along(copy: Object, holder: Object, setting: str, is_hidden: bool) -> None:
    """Hide a copy with its instancer, also where keyframes or a driver hide that at times."""
    field = Field(holder, setting)
    if not (fcurves.curves_of(field) or fcurves.is_driven(field)):
        setattr(copy, setting, getattr(copy, setting) or is_hidden)
    elif not (getattr(copy, setting) or setting in fcurves.animated_paths(copy)):
        curve: Any = copy.driver_add(setting)
        curve.driver.type, target = "SUM", curve.driver.variables.new().targets[0]
        target.id, target.data_path = holder, setting


def _shape_keys(objects: Iterable[Object]) -> list[Key]:
    return [keys for each in objects if (keys := getattr(each.data, "shape_keys", None))]


def _hold_drivers(copy: ID, instance: Set[ID]) -> None:
    """Mute the drivers of a copy that read something outside its instance, but for the scene."""
    for _, curve in drivers_of(copy):
        curve.mute = any(each.id_type != "SCENE" for each in driver_sources(curve) - instance)


def _hold(copy: Object, holder: Object, matrix: Matrix) -> None:
    """Fix a copy under its instancer. Its constraints and drivers meant the collection's space."""
    copy.constraints.clear()
    for path in transform_drivers(copy):
        Field(copy, "mute", path=path).set(True)
    if (data := copy.animation_data) and not data.use_tweak_mode:
        data.action, data.use_nla = None, False
    copy.parent, copy.parent_type = holder, "OBJECT"
    copy.matrix_parent_inverse = matrix @ copy.matrix_basis.inverted_safe()


def _follow_pose(copy: Object, original: Object) -> None:
    """Pose a rig's copy as the original, whose bone constraints mean the collection's space."""
    for bone in copy.pose.bones if copy.pose else ():
        for each in list(bone.constraints):
            bone.constraints.remove(each)
        same: Any = bone.constraints.new("COPY_TRANSFORMS")
        same.target, same.subtarget = original, bone.name
        same.target_space = same.owner_space = "POSE"


def _enabled(collection: Collection, setting: str) -> Iterator[Object]:
    """Yield the objects of a collection, but for those in inner ones that a setting disables."""
    yield from collection.objects
    for child in collection.children:
        if not getattr(child, setting):
            yield from _enabled(child, setting)
