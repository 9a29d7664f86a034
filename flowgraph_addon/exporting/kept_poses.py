"""Takes back what the stock exporter does to a scene while it samples animations.

It resets pose bones and shape keys. It assigns matrices, which bakes constraints in and turns
mirrors about, and Actions, after which Blender remembers their slots. It may leave scenes at the
last frame that it sampled.
"""

from collections.abc import Iterable

import bpy
from bpy.types import Object

from ..scene_map.coordinates import TRANSFORM

LAST_SLOT = "last_slot_identifier"
"""Which slot an Action will get that is assigned later. Blender has it from 4.4 on."""


class KeptPoses:
    """The shape keys of some objects, and the transforms of their bones and animated ones."""

    def __init__(self, objects: Iterable[Object]) -> None:
        objects = list(objects)
        posed = (each for each in objects if each.pose or each.animation_data)
        holders = (one for each in posed for one in (each, *(each.pose.bones if each.pose else ())))
        self._values = [(h, name, getattr(h, name)[:]) for h in holders for name in TRANSFORM]
        keys = {getattr(each.data, "shape_keys", None) for each in objects}
        self._weights = [(block, block.value) for each in keys if each for block in each.key_blocks]
        animated = (each.animation_data for each in (*objects, *keys) if each)
        self._slots = [(a, getattr(a, LAST_SLOT)) for a in animated if a and hasattr(a, LAST_SLOT)]
        scenes = bpy.data.scenes if objects else ()
        self._frames = [(each, each.frame_current, each.frame_subframe) for each in scenes]

    def restore(self) -> None:
        for scene, frame, subframe in self._frames:
            if (scene.frame_current, scene.frame_subframe) != (frame, subframe):
                scene.frame_set(frame, subframe=subframe)
        for holder, name, value in self._values:
            if getattr(holder, name)[:] != value:
                setattr(holder, name, value)
        for block, weight in self._weights:
            if block.value != weight:
                block.value = weight
        for data, slot in self._slots:
            if not data.action and getattr(data, LAST_SLOT) != slot:
                setattr(data, LAST_SLOT, slot)
