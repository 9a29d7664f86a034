"""Has Blender evaluate constraints, IK and drivers, on copies in a scene of their own.

So the user's scene is never posed, and the cost is that of the rig alone.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ..bindings.fcurves import Assignment, settings_of
from ..scene_map import coordinates, dependencies
from ..scene_map.blocks import TEMPORARY
from ..scene_map.copying import copy_together
from ..scene_map.model import MappedNode


class SceneCopy:
    """Copies of some data-blocks, on which only the given Actions play."""

    def __init__(self, scene: Any, copies: dict[ID, Any]) -> None:
        self._scene, self._copies = scene, copies
        # Updating the view layer would make this dependency graph active. It would then write to
        # whatever the copies share with the user's scene, such as animated shape keys.
        scene.frame_set(scene.frame_current)
        self._depsgraph = scene.view_layers[0].depsgraph
        self._evaluated: dict[ID, Any] = {}
        self._rests: dict[tuple[ID, str], Matrix] = {}

    def go_to(self, frame: float) -> None:
        self._scene.frame_current, self._scene.frame_subframe = int(frame // 1), frame % 1
        self._depsgraph.update()
        self._evaluated.clear()

    def evaluated(self, original: ID) -> Any:
        """Return what has become of a data-block at the present frame."""
        if original not in self._evaluated:
            self._evaluated[original] = self._copies[original].evaluated_get(self._depsgraph)
        return self._evaluated[original]

    def basis(self, original: Object, node: MappedNode, offset: Matrix | None) -> Matrix:
        """Return the own transform with which an unconstrained object or bone has its pose."""
        each: Object = self.evaluated(original)
        if node.bone is None:
            frame = coordinates.parent_frame(each) @ (offset or coordinates.SAME)
            return frame.inverted_safe() @ each.matrix_world
        assert each.pose
        bone = each.pose.bones[node.bone.name]
        if (rest := self._rests.get((original, bone.name))) is None:
            rest = self._rests[original, bone.name] = coordinates.rest_of(bone)
        return (bone.parent.matrix @ rest if bone.parent else rest).inverted_safe() @ bone.matrix


@contextmanager
def scene_copy(
    scene: Scene,
    blocks: Sequence[ID],
    assignments: Mapping[ID, Assignment],
    modifiers: Mapping[Object, int] = {},
) -> Iterator[SceneCopy]:
    """Yield copies of some data-blocks, which have to include all that they depend on.

    `modifiers` has the objects whose meshes are wanted, with how many of their modifiers count.
    """
    own: Any = bpy.data.scenes.new("Flowgraph Sampling")
    own[TEMPORARY] = True
    own.render.fps, own.render.fps_base = scene.render.fps, scene.render.fps_base
    copies: dict[ID, Any] = {}
    try:
        copies = copy_together(blocks, {scene: own})
        shaped = {each for block in blocks for each in dependencies.geometry_sources(block)}
        for position, (block, copy) in enumerate(copies.items()):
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


def fingerprint(blocks: Iterable[ID]) -> object:
    """Return what changes whenever the evaluation of some data-blocks does, Actions aside."""
    found: list[object] = []
    for block in blocks:
        if any(dependencies.geometry_sources(block)):
            return object()
        found += [block.session_uid, _custom_properties(block)]
        for path, curve in dependencies.drivers_of(block):
            targets = dependencies.driver_targets(curve)
            found += [path, settings_of(curve), settings_of(curve.driver), *map(_value, targets)]
        if isinstance(block, Object):
            found += [block.parent and block.parent.session_uid, block.parent_type]
            found += [
                block.parent_bone,
                block.matrix_parent_inverse.copy(),
                block.matrix_basis.copy(),
            ]
            found += map(settings_of, block.constraints)
            for bone in block.pose.bones if block.pose else ():
                found += [bone.parent and bone.parent.name, _custom_properties(bone)]
                found += [bone.bone.matrix_local.copy(), bone.bone.length, bone.matrix_basis.copy()]
                found += [getattr(bone.bone, name) for name in dependencies.INHERITS_ALL]
                found += [*map(settings_of, bone.constraints), _ik_limits(bone)]
    return found


def _ik_limits(bone: bpy.types.PoseBone) -> list[object]:
    names = bone.bl_rna.properties.keys() if bone.is_in_ik_chain else ()
    return [getattr(bone, name) for name in names if "ik_" in name]


def _custom_properties(owner: Any) -> list[tuple[str, object]]:
    return [(name, value) for name, value in owner.items() if isinstance(value, int | float)]


def _value(target: Any) -> str:
    """Return what a driver's target reads, if that is a property."""
    try:
        return repr(target.id.path_resolve(target.data_path)) if target.data_path else ""
    except ValueError:
        return ""


def _animate(original: ID, copy: Any, assignment: Assignment | None) -> None:
    """Give a copy one Action or none, where the original has it or else on the copy itself."""
    every = dict(dependencies.animation_data_of(copy))
    for data in every.values():
        data.use_tweak_mode = data.use_nla = False
        data.action = None
    if assignment:
        holder = getattr(original, "node_tree", None) and copy.node_tree
        data = (holder or copy).animation_data_create()
        data.action = assignment.action
        if assignment.action_slot:
            data.action_slot = assignment.action_slot
