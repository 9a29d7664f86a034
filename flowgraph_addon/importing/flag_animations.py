"""Turns the animations of node flags, in a file without a graph, into keyframes and drivers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.formats.gltf import open_document
from ...core.formats.gltf.properties import FLAGS
from ...core.formats.gltf.read_only_properties import DocumentStructure
from ...core.formats.gltf.reader import read_scene
from ...core.scene.model import ANIMATIONS, VISIBLE, SceneModel
from ..bindings import fcurves
from ..nodes.typed_api import given
from ..storage import flag_keys, node_flags
from ..storage.flag_keys import Steps
from ..storage.node_flags import Owner
from .flag_import import owners_of
from .stock import StockImporter

POINTER = "KHR_animation_pointer"


def import_flag_animations(gltf: StockImporter, layer: bpy.types.ViewLayer) -> None:
    """Key the flags in the Actions that the importer has made. Raises FlowgraphError."""
    used = set(gltf.data.extensions_used or ())
    if POINTER not in used or used.isdisjoint(FLAGS.values()):
        return
    document = open_document(gltf.filename)
    model = read_scene(document, DocumentStructure(document.json))[0]
    owners = [owners_of(gltf, index) for index in range(len(gltf.data.nodes or ()))]
    objects = [each for own in owners for each in own if isinstance(each, Object)]
    for index, source in enumerate(gltf.data.animations or ()):
        for flag in FLAGS:
            if by_node := dict(_channels(model, index, flag)):
                track = _TrackWriter(source.track_name, objects, is_assigned=index == 0)
                for owner, steps in _steps_by_owner(model, owners, by_node).items():
                    track.key(owner, flag, steps)
    for each in objects:
        _drive_visibility(each, layer)


def _channels(model: SceneModel, index: int, flag: str) -> Iterator[tuple[int, Steps]]:
    """Yield each node whose flag an animation changes, with its keys in seconds."""
    animation = model.animations.get(f"{ANIMATIONS}/{index}")
    nodes = {slot: node for node, slot in model.flags[flag].items()}
    for times, channels in animation.tracks if animation else ():
        for channel in (each for each in channels if each.target.slot in nodes):
            values = (channel.values[:, 0] != 0).tolist()
            yield nodes[channel.target.slot], list(zip(times.tolist(), values, strict=True))


def _steps_by_owner(
    model: SceneModel, owners: list[list[Owner]], by_node: dict[int, Steps]
) -> dict[Owner, Steps]:
    """Return the keys of each object or bone, with those of parents that it has lost.

    The importer moves a skinned mesh to its armature.
    """
    found: defaultdict[Owner, list[Steps]] = defaultdict(list)
    for index, own in enumerate(owners):
        for node in (each for each in model.ancestry(index) if each in by_node):
            for owner in own:
                parents = node_flags.ancestry(node_flags.parent_of(owner))
                if set(owners[node]).isdisjoint(parents):
                    found[owner].append(by_node[node])
    return {owner: flag_keys.all_of(several) for owner, several in found.items()}


class _TrackWriter:
    """Adds keys to the Actions of one imported animation, which are in NLA tracks of its name."""

    def __init__(self, name: str, objects: list[Object], is_assigned: bool) -> None:
        self._name, self._is_assigned = name, is_assigned
        self._shared: Action | None = None
        """From Blender 4.4 on, an animation is one Action, with a slot for each object."""
        if bpy.app.version >= (4, 4):
            self._shared = next((s.action for s in map(self._strip, objects) if s), None)

    def key(self, owner: Owner, flag: str, steps: Steps) -> None:
        """Key a flag of an object or a bone."""
        block, path = flag_keys.object_of(owner), flag_keys.path_of(owner, flag)
        is_on = owner[flag_keys.property_of(flag)] = node_flags.read(owner).values.get(flag, True)
        node_flags.store_value(owner, flag, is_on)
        data, strip = given(block.animation_data_create()), self._strip(block)
        before = _assignment(data)
        _assign(data, _assignment(strip) if strip else (self._action_for(block), None))
        block.keyframe_insert(path, frame=0)
        render = given(bpy.context.scene).render
        points = fcurves.action_curves(data).find(path).keyframe_points
        points.clear()
        points.add(len(steps))
        for point, (seconds, value) in zip(points, steps, strict=True):
            point.co = seconds * render.fps * render.fps_base, value
            point.interpolation = "CONSTANT"
        fcurves.action_curves(data).find(path).update()
        strip = strip or self._stash(data)
        first, last = strip.action.frame_range
        strip.action_frame_start = min(first, strip.action_frame_start)
        strip.action_frame_end = max(last, strip.action_frame_end)
        if not self._is_assigned:
            _assign(data, before)

    def _strip(self, block: Object) -> Any:
        track = block.animation_data and block.animation_data.nla_tracks.get(self._name)
        return track.strips[0] if track and track.strips else None

    def _action_for(self, block: Object) -> Action:
        if bpy.app.version < (4, 4):
            return bpy.data.actions.new(f"{self._name}_{block.name}")
        self._shared = self._shared or bpy.data.actions.new(self._name)
        return self._shared

    def _stash(self, data: Any) -> Any:
        """Put the assigned Action in a muted track, as the importer does. Return its strip."""
        track, start = data.nla_tracks.new(), given(bpy.context.scene).frame_start
        strip = track.strips.new(data.action.name, start, data.action)
        _assign(strip, _assignment(data))
        track.name, track.lock, track.mute = self._name, True, True
        return strip


def _assignment(user: Any) -> tuple[Action | None, object]:
    return user.action, getattr(user, "action_slot", None)


def _assign(user: Any, assignment: tuple[Action | None, object]) -> None:
    user.action, slot = assignment
    if user.action and hasattr(user, "action_slot"):
        user.action_slot = slot


def _drive_visibility(block: Object, layer: bpy.types.ViewLayer) -> None:
    """Have an object hidden while its own keys, or those of a parent, make it invisible."""
    above = list(node_flags.ancestry(block))
    keyed = flag_keys.keyed(above, VISIBLE)
    is_hidden = any(not node_flags.read(e).values.get(VISIBLE, True) for e in {*above} - {*keyed})
    if is_hidden or not keyed or block.type == "CAMERA":
        return
    layer.update()  # An object has no eye to open until then.
    node_flags.show(block, True, layer)
    for name in ("hide_render", "hide_viewport"):
        curve: Any = block.driver_add(name)
        curve.keyframe_points.clear()
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
        for position, owner in enumerate(keyed):
            variable = curve.driver.variables.new()
            variable.name = f"v{position}"
            variable.targets[0].id = flag_keys.object_of(owner)
            variable.targets[0].data_path = flag_keys.path_of(owner, VISIBLE)
        curve.driver.expression = f"not ({' and '.join(e.name for e in curve.driver.variables)})"
