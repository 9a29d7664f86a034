"""The values that a played Action gives Blender's data before it has begun."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from bpy.types import Scene

from ..bindings import fcurves
from ..bindings.fields import GONE, Field, FieldValue
from .scene_mapper import Clip

PROPERTY = re.compile(r'(.*?)\.?(\w+|\["(?:[^"\\]|\\.)*"\])')
"""A data path, as the path of a struct and then one of its properties."""
SET_BY_PLAY = ("delta_", "enabled", "mute")
"""Play has its own values for these, to which the sampled poses are fitted."""


class FirstKey(NamedTuple):
    """One property's value, without any Blender data."""

    uid: int
    path: str
    attribute: str
    value: FieldValue


def first_keys(clip: Clip, scene: Scene) -> Iterator[FirstKey]:
    """Yield each property that a clip keys, but for those in node trees."""
    first = min(fcurves.played_range(each.action, scene)[0] for each in clip.users.values())
    for block, assignment in clip.users.items():
        by_path = defaultdict(list)
        for curve in filter(fcurves.is_played, fcurves.action_curves(assignment) or ()):
            by_path[curve.data_path].append(curve)
        for path, curves in by_path.items():
            with suppress(*GONE, TypeError):
                if (match := PROPERTY.fullmatch(path)) and not match[2].startswith(SET_BY_PLAY):
                    field = Field(block, match[2], path=match[1])
                    if not isinstance(field.get(), str):
                        value = fcurves.evaluate(field, curves, first)
                        yield FirstKey(block.session_uid, field.path, field.attribute, value)
