"""The user's keyframes on fields, read without updating the scene."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from bpy.types import Object

from .binding import Binding
from .fields import GONE, Field, OutlinerEye

KEY_PARTS = (
    *((name, "f", 2) for name in ("co", "handle_left", "handle_right")),
    *((name, "i", 1) for name in ("interpolation", "easing")),
)


def action_curves(user: Any) -> Any:
    """The F-curves that animation data or an NLA strip plays, or None."""
    action = user and user.action
    if action is None:
        return None
    if not getattr(action, "layers", None):  # Before Blender 4.4 an action had no slots.
        return getattr(action, "fcurves", None)
    strips = action.layers[0].strips
    bag = user.action_slot and strips and strips[0].channelbag(user.action_slot)
    return bag.fcurves if bag else None


def user_of(block: Any, actions: Collection[Any]) -> Any:
    """The animation data or NLA strip by which a data-block has one of some actions, or None."""
    for holder in (getattr(block, "node_tree", None), block):
        if data := getattr(holder, "animation_data", None):
            strips = (strip for track in data.nla_tracks for strip in track.strips)
            if user := next((each for each in (data, *strips) if each.action in actions), None):
                return user
    return None


def digest(action: Any) -> str:
    """Changes whenever an action's curves do."""
    layers = getattr(action, "layers", None)
    bags = [bag for strip in layers[0].strips for bag in strip.channelbags] if layers else [action]
    summed = hashlib.blake2b(digest_size=12)
    for curve in (curve for bag in bags for curve in getattr(bag, "fcurves", ())):
        looks = (curve.data_path, curve.array_index, curve.mute, curve.extrapolation)
        summed.update(repr((looks, len(curve.modifiers))).encode())
        for numbers in _keys(curve):
            summed.update(numbers)
    return summed.hexdigest()


def curves_of(field: Field | OutlinerEye, user: Any = None) -> list[Any]:
    """In the action of some animation data or strip: by default the one that is assigned."""
    if isinstance(field, OutlinerEye):
        return []
    owner = field.owner()
    if not (curves := action_curves(user or owner.id_data.animation_data)):
        return []
    path = owner.path_from_id(field.attribute)
    found = (curves.find(path, index=index) for index in range(4))
    return [curve for curve in found if curve and not curve.mute and not curve.is_empty]


def by_object(bindings: Iterable[Binding]) -> list[tuple[Any, list[Binding]]]:
    """Grouped by the one object that holds their fields, or else under None."""
    groups = defaultdict(list)
    for binding in bindings:
        block = binding.fields[0].block
        is_one = all(field.block is block for field in binding.fields)
        groups[block if is_one and isinstance(block, Object) else None].append(binding)
    return list(groups.items())


def perhaps_animated(groups: Iterable[tuple[Any, list[Binding]]]) -> Iterator[Binding]:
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
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    sources = [animation.drivers, *map(action_curves, strips)]
    return any(curve.data_path == path for curves in sources for curve in curves or ())


def value_at(field: Field | OutlinerEye, frame: float | None) -> Any:
    return evaluate(field, curves_of(field), frame)


def evaluate(field: Field | OutlinerEye, curves: list[Any], frame: float | None) -> Any:
    """Without a frame, where each curve begins."""
    value = field.get()
    parts = list(value) if isinstance(value, tuple) else [value]
    for curve in curves:
        parts[curve.array_index] = type(parts[0])(
            curve.evaluate(curve.range()[0] if frame is None else frame)
        )
    return tuple(parts) if isinstance(value, tuple) else parts[0]


def fingerprint(field: Field | OutlinerEye) -> list[Any]:
    """Changes whenever the field's value at some frame does."""
    marks = [value_at(field, frame) for frame in (-1e4, 1e4)]
    return marks + [numbers for curve in curves_of(field) for numbers in _keys(curve)]


def _keys(curve: Any) -> Iterator[Any]:
    points = curve.keyframe_points
    for name, code, width in KEY_PARTS:
        numbers = array(code, bytes(4 * width * len(points)))
        points.foreach_get(name, numbers)
        yield numbers
