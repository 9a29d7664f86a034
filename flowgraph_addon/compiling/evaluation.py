"""Has Blender evaluate constraints, IK and drivers, on copies in a scene of their own.

So the user's scene is never posed, and the cost is that of the rig alone.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Object, PoseBone, Scene
from idprop.types import IDPropertyArray
from mathutils import Matrix, Vector

from ..bindings import fcurves
from ..bindings.fcurves import Assignment, settings_of
from ..scene_map import dependencies
from ..scene_map.blocks import TEMPORARY
from ..scene_map.coordinates import TRANSFORM
from ..scene_map.copying import copy_together, relink_drivers
from ..scene_map.driver_inputs import DriverInput, inputs_of, with_scene_drivers

DELTAS = ("delta_location", *dependencies.NO_DELTAS)
ENVELOPE = ("head_radius", "tail_radius", "envelope_distance", "use_envelope_multiply")
"""The settings of a bone that an Armature constraint may read."""
Keyed = set[tuple[str, int]]
"""The data path and array index of some F-curves."""


class SceneCopy:
    """Copies of some data-blocks, on which only the given Actions play."""

    def __init__(self, scene: Any, copies: dict[ID, Any]) -> None:
        self._scene, self._copies = scene, copies
        # Updating the view layer would make this dependency graph active. It would then write to
        # whatever the copies share with the user's scene, such as animated shape keys.
        scene.frame_set(scene.frame_current)
        self._depsgraph = scene.view_layers[0].depsgraph
        self._evaluated: dict[ID, Any] = {}

    def go_to(self, frame: float) -> None:
        self._scene.frame_current, self._scene.frame_subframe = int(frame // 1), frame % 1
        self._depsgraph.update()
        self._evaluated.clear()

    def disable_constraints(self, original: Object, names: Iterable[str]) -> None:
        """Turn off some of the constraints of an object's copy."""
        for name in names:
            self._copies[original].constraints[name].enabled = False

    def evaluated(self, original: ID) -> Any:
        """Return what has become of a data-block at the present frame."""
        if original not in self._evaluated:
            self._evaluated[original] = self._copies[original].evaluated_get(self._depsgraph)
        return self._evaluated[original]


@contextmanager
def scene_copy(
    scene: Scene,
    blocks: Sequence[ID],
    assignments: Mapping[ID, Assignment] | None,
    modifiers: Mapping[Object, int] = {},
) -> Iterator[SceneCopy]:
    """Yield copies of some data-blocks, which have to include all that they depend on.

    With None for `assignments`, the copies are animated as the timeline animates the originals.
    `modifiers` has the objects whose meshes are wanted, with how many of their modifiers count.
    """
    own: Any = bpy.data.scenes.new("Flowgraph Sampling")
    own[TEMPORARY] = True
    own.render.fps, own.render.fps_base = scene.render.fps, scene.render.fps_base
    copies: dict[ID, Any] = {}
    try:
        copies = copy_together(blocks)
        _copy_driver_inputs(scene, own, copies, is_animated=assignments is None)
        read = (each for block in blocks for each in dependencies.geometry_sources(block))
        shaped = dependencies.with_shape_sources(read)
        for position, (block, copy) in enumerate(copies.items()):
            if assignments is not None:
                _animate(block, copy, assignments.get(block))
            if isinstance(copy, Object):
                own.collection.objects.link(copy)
                copy.hide_viewport, copy.instance_type = False, "NONE"
                if copy.instance_collection:
                    copy.instance_collection = None
                if isinstance(block, Object) and block not in shaped:
                    for each in list(copy.modifiers)[modifiers.get(block, 0) :]:
                        copy.modifiers.remove(each)
            else:
                own[f"block {position}"] = copy  # This brings it into the dependency graph.
        yield SceneCopy(own, copies)
    finally:
        bpy.data.batch_remove([own, *(each for each in copies.values() if each.get(TEMPORARY))])


def _copy_driver_inputs(scene: Scene, own: Any, copies: dict[ID, Any], is_animated: bool) -> None:
    """Have drivers read the frame, and what else changes in a scene, from that of the copies."""
    own.frame_start, own.frame_end = scene.frame_start, scene.frame_end
    for name, value in _custom_properties(scene):
        own[name] = value
    if data := scene.animation_data:
        if is_animated and data.action:
            _animate(scene, own, Assignment(data.action, getattr(data, "action_slot", None)))
        for curve in data.drivers:
            own.animation_data_create().drivers.from_existing(src_driver=curve)
        relink_drivers(own, copies)
    changing = fcurves.animated_paths(own)
    drivers = (curve for e in (own, *copies.values()) for _, curve in dependencies.drivers_of(e))
    for each in [each for curve in drivers for each in inputs_of(curve) if each.block == scene]:
        is_changing = each.path.startswith("frame_") or each.keyed_path in changing
        each.point_at(own if is_changing else scene)


def fingerprint(blocks: Iterable[ID], assignments: Mapping[ID, Assignment]) -> Hashable:
    """Return a cache key of all that the evaluation of some data-blocks reads, but for Actions.

    It leaves out the parts of transforms that the assigned Actions set, so it is the same on any
    frame. Where geometry, NLA strips or a driver's `self` are read, it equals no other key.
    """
    found: list[object] = []
    for block in blocks:
        own = dependencies.drivers_of(block)
        drivers = [(path, each) for path, curve in own for each in with_scene_drivers(curve)]
        reads_self = any(curve.driver and curve.driver.use_self for _, curve in drivers)
        is_blended = block in assignments and fcurves.blends_with_strips(
            block, assignments[block].action
        )
        if reads_self or is_blended or any(dependencies.geometry_sources(block)):
            return object()
        found += [block.session_uid, _custom_properties(block)]
        for path, curve in drivers:
            values = map(_value, inputs_of(curve))
            found += [path, settings_of(curve), settings_of(curve.driver), *values]
        if isinstance(block, Object):
            curves = fcurves.action_curves(assignments.get(block)) or ()
            keyed = {(c.data_path, c.array_index) for c in curves if fcurves.is_played(c)}
            found += [block.parent and block.parent.session_uid, block.parent_type]
            found += [block.parent_bone, _rows(block.matrix_parent_inverse)]
            found += [_unkeyed(block, (*TRANSFORM, *DELTAS), keyed), block.rotation_mode]
            found += map(settings_of, block.constraints)
            if block.pose:
                found += [block.pose.ik_solver, getattr(block.data, "pose_position", "")]
                found += map(settings_of, filter(None, [block.pose.ik_param]))
                found += (_describe_bone(each, keyed) for each in block.pose.bones)
    return repr(found)


def _describe_bone(bone: PoseBone, keyed: Keyed) -> list[object]:
    rest = bone.bone
    found: list[object] = [bone.name, bone.parent and bone.parent.name, _custom_properties(bone)]
    found += [_rows(rest.matrix_local), rest.length, rest.use_connect, rest.bbone_segments]
    found += [getattr(rest, name) for name in (*dependencies.INHERITS_ALL, *ENVELOPE)]
    found += [_unkeyed(bone, TRANSFORM, keyed), bone.rotation_mode]
    found += [*map(settings_of, bone.constraints), _settings(bone, "ik_", bone.is_in_ik_chain)]
    return [*found, *(_settings(each, "bbone_", rest.bbone_segments > 1) for each in (bone, rest))]


def _unkeyed(holder: Object | PoseBone, names: Iterable[str], keyed: Keyed) -> list[float]:
    """Return those components of some properties that no F-curve sets."""
    start = f"{holder.path_from_id()}." if isinstance(holder, PoseBone) else ""
    return [
        each
        for name in names
        for index, each in enumerate(getattr(holder, name)[:])
        if (start + name, index) not in keyed
    ]


def _rows(matrix: Matrix) -> list[object]:
    return [row[:] for row in matrix[:]]


def _settings(owner: Any, word: str, are_used: bool) -> list[object]:
    """Return the values of the properties with a word in their names, if those are in use."""
    names = owner.bl_rna.properties.keys() if are_used else ()
    values = (getattr(owner, name) for name in names if word in name)
    return [each[:] if isinstance(each, Vector) else each for each in values]


def _custom_properties(owner: Any) -> list[tuple[str, object]]:
    """Return the custom properties that are numbers, or arrays of those."""
    numbers = ((n, e) for n, e in owner.items() if isinstance(e, int | float | IDPropertyArray))
    return [(name, e.to_list() if isinstance(e, IDPropertyArray) else e) for name, e in numbers]


def _value(read: DriverInput) -> str:
    """Return what a driver's target reads, if that is a property."""
    try:
        found: Any = read.block.path_resolve(read.path) if read.path else ""
    except ValueError:
        return ""
    is_array = isinstance(found, bpy.types.bpy_prop_array) or hasattr(found, "to_list")
    return repr(list(found) if is_array else found)


def _animate(original: ID, copy: Any, assignment: Assignment | None) -> None:
    """Give a copy one Action or none, where the original has it or else on the copy itself."""
    every = dict(dependencies.animation_data_of(copy))
    if assignment and fcurves.blends_with_strips(original, assignment.action):
        return
    for data in every.values():
        data.use_tweak_mode = data.use_nla = False
        data.action = None
    if assignment:
        tree: Any = original.id_type != "SCENE" and getattr(copy, "node_tree", None)
        curves = fcurves.action_curves(assignment) or ()
        is_in_tree = tree and any(each.data_path.startswith("nodes[") for each in curves)
        data = (tree if is_in_tree else copy).animation_data_create()
        data.action = assignment.action
        if assignment.action_slot:
            data.action_slot = assignment.action_slot
