"""Keyframes of node flags. They key a custom property of the object or bone, one for each flag."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from bpy.types import FCurve, Object, PoseBone

from ..bindings import fcurves
from .node_flags import Owner

Steps = list[tuple[float, bool]]
"""Rising times, each with the value that a flag has from then on."""


def property_of(flag: str) -> str:
    """Return the name of the custom property that is keyed for a flag."""
    return f"flowgraph_is_{flag}"


def keyed(owners: Iterable[Owner], flag: str) -> list[Owner]:
    """Return those of some objects and bones that have the property for keying a flag."""
    return [each for each in owners if each.get(property_of(flag)) is not None]


def object_of(owner: Owner) -> Object:
    """Return the object whose Actions key an object or a bone."""
    block = owner.id_data
    assert isinstance(block, Object)
    return block


def path_of(owner: Owner, flag: str) -> str:
    """Return the data path of a flag's F-curve."""
    start = owner.path_from_id() if isinstance(owner, PoseBone) else ""
    return f'{start}["{property_of(flag)}"]'


def curve_of(owner: Owner, flag: str, user: fcurves.ActionUser | None) -> FCurve | None:
    """Return the F-curve by which an Action plays a flag, if it has one."""
    curves = fcurves.action_curves(user) if keyed([owner], flag) else None
    curve: FCurve | None = curves.find(path_of(owner, flag)) if curves else None
    return curve if curve and fcurves.is_played(curve) and curve.keyframe_points else None


def steps_of(curve: FCurve) -> Steps:
    """Return a flag's F-curve as steps, with frames for times."""
    frames = sorted({each.co[0] for each in curve.keyframe_points})
    return [(frame, curve.evaluate(frame) > 0.5) for frame in frames]


def all_of(several: Sequence[Steps]) -> Steps:
    """Return the steps of a flag that is on while each of several is."""
    times = sorted({time for steps in several for time, _ in steps})
    return [(time, all(_value_at(steps, time) for steps in several)) for time in times]


def _value_at(steps: Steps, time: float) -> bool:
    return steps[max(bisect_right(steps, time, key=lambda step: step[0]) - 1, 0)][1]
