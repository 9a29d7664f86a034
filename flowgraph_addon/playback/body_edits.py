"""Notices edits of Rigid Body settings during Play, of which Blender tells nothing."""

from itertools import cycle, islice

import bpy
from bpy.types import Object, Scene

from ..bodies import fingerprint
from ..bodies.describing import has_physics
from ..bodies.world_collections import world_collections
from ..scene_map.blocks import TEMPORARY, Blocks

EACH_STEP = 1
"""How many other bodies are looked at in a step, besides the active object that panels edit."""


class BodyWatcher:
    """Compares settings with those that programs were built from. It must not outlast an undo."""

    def __init__(self, scene: Scene, earlier: "BodyWatcher | None") -> None:
        """`earlier` has watched the same programs before an undo or a save."""
        self._blocks = Blocks()
        self._world: object = earlier._world if earlier else fingerprint.of_world(scene)
        self._known: dict[int, list[object]] = earlier._known if earlier else {}
        for each in () if earlier else filter(has_physics, bpy.data.objects):
            self._known[each.session_uid] = _settings(each)
        self._turns = cycle([*self._known])
        self._members: set[int] = earlier._members if earlier else _members(scene)
        self._count = -1

    def is_edited(self, scene: Scene) -> bool:
        """Whether an edit is found. One that a script makes to many bodies is found at once."""
        if (count := sum(len(each.objects) for each in world_collections(scene))) != self._count:
            if _members(scene) != self._members:
                return True
            self._count = count
        layer = bpy.context.view_layer
        looked_at: list[Object] = self._blocks.all(islice(self._turns, EACH_STEP))
        looked_at += filter(None, [layer.objects.active if layer else None])
        return self._world != fingerprint.of_world(scene) or any(
            _settings(each) != self._known.get(each.session_uid, [])
            for each in looked_at
            if not each.get(TEMPORARY)
        )


def _settings(each: Object) -> list[object]:
    modifiers = fingerprint.of_modifiers(each) if each.rigid_body else ()
    return [*fingerprint.of_settings(each), *modifiers]


def _members(scene: Scene) -> set[int]:
    objects = (each for listed in world_collections(scene) for each in listed.objects)
    return {each.session_uid for each in objects if not each.get(TEMPORARY)}
