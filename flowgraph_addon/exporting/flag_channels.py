"""Adds the keyframes of node flags to the stock exporter's animations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.formats.gltf.properties import FLAGS
from ...core.scene.model import NODES, VISIBLE
from ..bindings.authored_values import Override
from ..bindings.fields import Field
from ..nodes.typed_api import given
from ..scene_map.dependencies import drivers_of
from ..scene_map.driver_inputs import inputs_of
from ..storage import flag_keys
from ..storage.flag_keys import Steps
from ..storage.node_flags import Owner
from . import stock
from .stock import Settings, StockNode

UNNAMED_TRACKS = ("NlaTrack", "[Action Stash]")
"""The exporter names no animation after a track whose name begins so."""
FLOAT, UNSIGNED_BYTE = 5126, 5121


def always_evaluated(objects: Iterable[Object]) -> Iterator[Override]:
    """Keep keyed flags from hiding objects in viewports, where they would not be sampled."""
    for each in objects:
        for path, curve in drivers_of(each):
            paths = "".join(read.path for read in inputs_of(curve))
            if curve.data_path == "hide_viewport" and flag_keys.property_of(VISIBLE) in paths:
                yield Field(each, "mute", path=path), True
                yield Field(each, "hide_viewport"), False


def add_channels(
    node: StockNode, flag: str, owners: list[Owner], animations: list[Any], settings: Settings
) -> None:
    """Give a node's flag a channel in each animation in which some of its owners key it."""
    found: defaultdict[int, list[Steps]] = defaultdict(list)
    for owner in owners:
        for names, user in _played(flag_keys.object_of(owner), settings):
            if curve := flag_keys.curve_of(owner, flag, user):
                steps = _in_seconds(flag_keys.steps_of(curve), user, settings)
                found[_position_of(names, animations)].append(steps)
    io = stock.stock_module("com.gltf2_io")
    for position, several in found.items():
        times, values = zip(*flag_keys.all_of(several), strict=True)
        given_times = _accessor(np.array(times, "<f4"), FLOAT)
        given_values = _accessor(np.array(values, "u1"), UNSIGNED_BYTE)
        # The exporter turns such a path into a pointer, with the node's index for XXX.
        path = f"{NODES}/XXX/extensions/{FLAGS[flag]}/{flag}"
        animation, target = animations[position], io.AnimationChannelTarget(None, None, node, path)
        animation.channels.append(io.AnimationChannel(None, None, len(animation.samplers), target))
        animation.samplers.append(
            io.AnimationSampler(None, None, given_times, "STEP", given_values)
        )


def _played(block: Object, settings: Settings) -> Iterator[tuple[list[str], Any]]:
    """Yield each use of an Action that is exported, with the names that its animation may have."""
    mode, data = settings["gltf_animation_mode"], block.animation_data
    if not (data and settings["gltf_animations"]):
        return
    if mode == "ACTIVE_ACTIONS":
        yield [settings["gltf_nla_strips_merged_animation_name"] or "Animation"], data
    elif mode == "SCENE":
        is_split = settings["gltf_anim_scene_split_object"]
        yield [block.name if is_split else given(bpy.context.scene).name], data
    else:
        strips = [(track.name, strip) for track in data.nla_tracks for strip in track.strips]
        for track, strip, action in ((t, s, s.action) for t, s in strips if s.action):
            named = [] if track.startswith(UNNAMED_TRACKS) else [track]
            yield named if mode == "NLA_TRACKS" and named else [action.name, *named], strip
        if data.action and mode != "NLA_TRACKS" and all(data.action != s.action for _, s in strips):
            yield [data.action.name], data


def _position_of(names: list[str], animations: list[Any]) -> int:
    """Return where the animation with the first of some names is, or add one with the last."""
    present = [each.name for each in animations]
    if name := next((each for each in names if each in present), None):
        return present.index(name)
    animations.append(stock.stock_module("com.gltf2_io").Animation([], None, None, names[-1], []))
    return len(present)


def _in_seconds(steps: Steps, user: Any, settings: Settings) -> Steps:
    """Return the steps of an Action at the times that the exporter gives its other curves."""
    scene, start, scale = given(bpy.context.scene), float(int(user.action.frame_range[0])), 1.0
    slides = start < 0 and settings["gltf_negative_frames"] == "SLIDE"
    if settings["gltf_anim_slide_to_zero"] or slides:
        zero = start
    elif settings["gltf_animation_mode"] == "NLA_TRACKS":
        zero, scale = user.action_frame_start - user.frame_start / user.scale, user.scale
    else:
        zero = 0.0
    fps = scene.render.fps * scene.render.fps_base
    return list({max(frame - zero, 0) * scale / fps: is_on for frame, is_on in steps}.items())


def _accessor(numbers: Any, component: int) -> object:
    unset = dict.fromkeys(("byte_offset", "extensions", "extras", "name", "normalized", "sparse"))
    return stock.stock_module("com.gltf2_io").Accessor(
        buffer_view=stock.binary(numbers.tobytes()),
        component_type=component,
        count=len(numbers),
        min=[float(numbers.min())],
        max=[float(numbers.max())],
        type="SCALAR",
        **unset,
    )
