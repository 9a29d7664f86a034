"""The user's keyframes on fields, read without updating the scene."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object

from .fields import GONE, Eye, Field
from .site import Binding


def action_curves(user: Any) -> Any:
    """The F-curves that animation data or an NLA strip plays, or None."""
    action = user and user.action
    if action is None:
        return None
    if not getattr(action, "layers", None):  # Before Blender 4.4 an action had no slots.
        return getattr(action, "fcurves", None)
    bag = user.action_slot and action.layers[0].strips[0].channelbag(user.action_slot)
    return bag.fcurves if bag else None


def curves_of(field: Field | Eye) -> list[Any]:
    if isinstance(field, Eye):
        return []
    owner = field.owner()
    if not (curves := action_curves(owner.id_data.animation_data)):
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


def is_driven(field: Field | Eye) -> bool:
    """Whether drivers or NLA strips may move a field. Only a scene update can tell their value."""
    if isinstance(field, Eye) or not (animation := field.owner().id_data.animation_data):
        return False
    path = field.owner().path_from_id(field.attribute)
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    sources = [animation.drivers, *map(action_curves, strips)]
    return any(curve.data_path == path for curves in sources for curve in curves or ())


def value_at(field: Field | Eye, frame: float) -> Any:
    value = field.get()
    parts = list(value) if isinstance(value, tuple) else [value]
    for curve in curves_of(field):
        parts[curve.array_index] = type(parts[0])(curve.evaluate(frame))
    return tuple(parts) if isinstance(value, tuple) else parts[0]


def fingerprint(field: Field | Eye) -> list[Any]:
    """Changes whenever the field's value at some frame does."""
    marks = [value_at(field, frame) for frame in (-1e4, 1e4)]
    for curve in curves_of(field):
        points = curve.keyframe_points
        for name in ("co", "handle_left", "handle_right"):
            marks.append(numbers := array("f", bytes(8 * len(points))))
            points.foreach_get(name, numbers)
        marks.append([(point.interpolation, point.easing) for point in points])
    return marks
