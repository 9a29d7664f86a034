"""The user's keyframes on fields, read without updating the scene."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip, Object, Scene
from numpy.typing import NDArray

from ..scene_map.dependencies import animation_data_of, drivers_of
from .binding import Binding
from .fields import GONE, Field, FieldValue, OutlinerEye

BEZIER = 2
"""Blender's number for that interpolation. Those of the easing functions are higher."""
MOVING = ("GENERATOR", "FNGENERATOR", "NOISE")
"""The F-curve modifiers that make a value change without keys."""


def action_curves(user: "ActionUser | None") -> Any:
    """Return the F-curves that animation data or an NLA strip plays, or None."""
    if user is None or (action := user.action) is None:
        return None
    if not getattr(action, "layers", None):  # Before Blender 4.4 an action had no slots.
        return getattr(action, "fcurves", None)
    strips = action.layers[0].strips
    bag = user.action_slot and strips and strips[0].channelbag(user.action_slot)  # type: ignore[attr-defined]
    return bag.fcurves if bag else None


class Assignment(NamedTuple):
    """An Action, with the slot by which it animates one data-block. Before 4.4 there is none."""

    action: Action
    action_slot: "bpy.types.ActionSlot | None" = None


ActionUser = AnimData | NlaStrip | Assignment
"""What plays an Action."""


def assignment_of(block: ID, actions: Collection[Action]) -> Assignment | None:
    """Return how a data-block has one of some Actions, assigned or in an NLA strip, or None."""
    for user in action_users(block):
        if user.action in actions:
            return Assignment(user.action, getattr(user, "action_slot", None))
    return None


def action_users(block: ID) -> Iterator[Any]:
    """Yield a data-block's animation data and NLA strips, where they have an Action."""
    for _, data in animation_data_of(block):
        strips = (strip for track in data.nla_tracks for strip in track.strips)
        yield from (each for each in (data, *strips) if each.action)


def animated_paths(block: ID) -> set[str]:
    """Return the data paths that a data-block's Actions, NLA strips and drivers set."""
    curves = [curve for user in action_users(block) for curve in action_curves(user) or ()]
    return {each.data_path for each in (*curves, *(curve for _, curve in drivers_of(block)))}


def is_playing(block: ID, action: Action) -> bool:
    """Whether an Action moves a data-block as the timeline runs."""
    for _, data in animation_data_of(block):
        tracks = (each for each in data.nla_tracks if data.use_nla and not each.mute)
        strips = (each for track in tracks for each in track.strips if not each.mute)
        if any(each.action == action for each in (data, *strips)):
            return True
    return False


def blends_with_strips(block: ID, action: Action) -> bool:
    """Whether an Action is assigned, and is blended with NLA strips and does not replace them."""
    for _, data in animation_data_of(block):
        is_blended = data.action_blend_type != "REPLACE" or data.action_influence < 1
        if data.action == action and is_blended and data.use_nla and not data.use_tweak_mode:
            return any(each.strips and not each.mute for each in data.nla_tracks)
    return False


def all_curves(action: Action) -> list[FCurve]:
    """Return an Action's F-curves, in all its slots."""
    layers = getattr(action, "layers", None)
    bags = [bag for strip in layers[0].strips for bag in strip.channelbags] if layers else [action]
    return [curve for bag in bags for curve in getattr(bag, "fcurves", ())]


def played_range(action: Action, scene: Scene) -> tuple[float, float]:
    """Return an Action's first and last frame. One of modifiers alone has those of the scene."""
    first, last = (action.frame_range if action.use_frame_range else action.curve_frame_range)[:]
    if first == last and not action.use_frame_range:
        modifiers = (each for curve in all_curves(action) for each in curve.modifiers)
        if any(not each.mute and each.type in MOVING for each in modifiers):
            return scene.frame_start, scene.frame_end
    return first, last


def digest(action: Action) -> str:
    """Return a short text that changes whenever an Action's curves do. Imports store it."""
    summed = hashlib.blake2b(digest_size=12)
    for curve in all_curves(action):
        summed.update(_as_bytes(curve))
    return summed.hexdigest()


def curve_digest(curve: FCurve) -> bytes:
    """Return a few bytes that change whenever an F-curve does."""
    return hashlib.sha256(_as_bytes(curve)).digest()


def _as_bytes(curve: FCurve) -> bytes:
    looks = (curve.data_path, curve.array_index, _is_muted(curve), curve.extrapolation)
    modifiers = (repr(settings_of(each)).encode() for each in curve.modifiers)
    return b"".join([repr((looks, len(curve.modifiers))).encode(), *_keys(curve), *modifiers])


def is_played(curve: FCurve) -> bool:
    """Whether an F-curve of a playing Action sets its property."""
    return not (_is_muted(curve) or curve.is_empty)


def _is_muted(curve: FCurve) -> bool:
    """Whether an F-curve, or the channel group that it is in, is switched off."""
    return curve.mute or bool(curve.group and curve.group.mute)


def settings_of(struct: Any) -> list[object]:
    """Return the values of all that can be set on a constraint, a modifier or the like."""
    found: list[object] = []
    for each in struct.bl_rna.properties:
        if each.type == "COLLECTION":
            found += map(settings_of, getattr(struct, each.identifier))
        elif not each.is_readonly:
            value = getattr(struct, each.identifier)
            is_array = getattr(each, "is_array", False)
            found.append(np.ravel(value).tolist() if is_array else getattr(value, "name", value))
    return found


def curves_of(field: Field | OutlinerEye, user: ActionUser | None = None) -> list[FCurve]:
    """Return a field's F-curves in an assignment, or by default in the assigned Action."""
    if isinstance(field, OutlinerEye):
        return []
    owner = field.owner()
    if not (curves := action_curves(user or owner.id_data.animation_data)):
        return []
    path = owner.path_from_id(field.attribute)
    found = (curves.find(path, index=index) for index in range(4))
    return [curve for curve in found if curve and is_played(curve)]


def by_object(bindings: Iterable[Binding]) -> list[tuple[Object | None, list[Binding]]]:
    """Group bindings by the one object that holds their fields, or else under None."""
    groups = defaultdict(list)
    for binding in bindings:
        block = binding.fields[0].block
        is_one = all(field.block is block for field in binding.fields)
        groups[block if is_one and isinstance(block, Object) else None].append(binding)
    return list(groups.items())


def perhaps_animated(groups: Iterable[tuple[Object | None, list[Binding]]]) -> Iterator[Binding]:
    """Yield the bindings of the groups from `by_object`, but for objects without animation data."""
    for block, bindings in groups:
        try:
            if block is None or block.animation_data:
                yield from bindings
        except GONE:
            continue


def is_driven(field: Field | OutlinerEye) -> bool:
    """Whether drivers or NLA strips may move a field. Only a scene update can tell their value."""
    if isinstance(field, OutlinerEye) or not (animation := field.owner().id_data.animation_data):
        return False
    path = field.owner().path_from_id(field.attribute)
    tracks = (track for track in animation.nla_tracks if not track.mute)
    strips = (strip for track in tracks for strip in track.strips if not strip.mute)
    sources = [animation.drivers, *map(action_curves, strips)]
    return any(c.data_path == path and not c.mute for curves in sources for c in curves or ())


def value_at(field: Field | OutlinerEye, frame: float) -> FieldValue:
    """Return the value that the assigned Action gives a field at a frame."""
    return evaluate(field, curves_of(field), frame)


def evaluate(field: Field | OutlinerEye, curves: list[FCurve], frame: float) -> FieldValue:
    """Return the value that a field has at a frame, given its curves."""
    value = field.get()
    parts = list(value) if isinstance(value, tuple) else [value]
    for curve in curves:
        parts[curve.array_index] = type(parts[0])(curve.evaluate(frame))
    return tuple(parts) if isinstance(value, tuple) else parts[0]


def fingerprint(field: Field | OutlinerEye) -> list[object]:
    """Return a list that changes whenever a field's keyframes give it another value at some frame.

    It is empty while drivers or NLA strips move the field.
    """
    if is_driven(field):
        return []
    marks = [value_at(field, frame) for frame in (-1e4, 1e4)]
    return marks + [numbers for curve in curves_of(field) for numbers in _keys(curve)]


def choices(points: Any, name: str) -> NDArray[np.int32]:
    """Return Blender's number for a setting of each keyframe, such as its interpolation."""
    found = np.empty(len(points), np.uint8)  # Blender would convert wider numbers one by one.
    points.foreach_get(name, found)
    return found.astype(np.int32)


def _keys(curve: FCurve) -> Iterator[bytes]:
    """Yield all the numbers of a curve's keyframes, or of the samples that it has instead."""
    points = curve.keyframe_points
    yield from (_numbers(points, name, 2) for name in ("co", "handle_left", "handle_right"))
    yield (interpolations := choices(points, "interpolation")).tobytes()
    yield choices(points, "easing").tobytes()
    if not points:
        yield _numbers(curve.sampled_points, "co", 2)
    elif interpolations.max() > BEZIER:
        yield from (_numbers(points, name) for name in ("back", "amplitude", "period"))


def _numbers(points: Any, name: str, width: int = 1) -> bytes:
    numbers = np.empty(width * len(points), np.float32)
    points.foreach_get(name, numbers)
    return numbers.tobytes()
