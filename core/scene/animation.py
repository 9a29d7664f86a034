"""Sampling of keyframed animations."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import fmod, isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from ..maths import ieee, quaternion, vector
from ..values import BOOL, FLOAT, WIDTHS, Value

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .model import Stored

Blend = Callable[[Value, Value, float], Value]


def blender_for(type_: str, is_rotation: bool) -> Blend:
    """How to move between two values of a type. What has no in-between holds the first."""
    if is_rotation:
        return quaternion.slerp
    if type_ == FLOAT:
        return ieee.mix
    return vector.lerp if type_ in WIDTHS else _hold


def _hold(first: Value, _second: Value, _amount: float) -> Value:
    return first


class Channel(NamedTuple):
    target: Stored
    interpolation: str
    values: NDArray[Any]
    """One row a key; for a cubic spline three: in-tangent, value and out-tangent."""

    def keys(self) -> list[Value]:
        if self.target.type == BOOL:
            return [bool(x) for x in self.values[:, 0]]
        rows = self.values.tolist()
        return [row[0] for row in rows] if self.target.type == FLOAT else list(map(tuple, rows))


@dataclass
class Animation:
    tracks: list[tuple[NDArray[Any], list[Channel]]]
    """The channels, grouped by the key times that they share."""
    min_time: float
    max_time: float
    status: int = 0
    """The slot of `isPlaying`; those of `playhead` and `virtualPlayhead` follow."""

    def apply(self, requested: float, slots: list[Value]) -> None:
        """Write the pose at a time on the endless timeline, where the clip repeats."""
        length = self.max_time
        time = fmod(requested, length) if length and isfinite(requested) else 0.0
        if time < 0 or (time == 0 and requested > 0):
            time += length
        slots[self.status + 1], slots[self.status + 2] = abs(time), requested
        for times, channels in self._tracks:
            after = bisect_right(times, time)
            key = max(after - 1, 0)
            span = times[after] - times[key] if 0 < after < len(times) else 0.0
            amount = (time - times[key]) / span if span else 0.0
            for slot, keys, blend, spline in channels:
                if not amount:
                    slots[slot] = keys[key]
                elif spline:
                    slots[slot] = spline(key, amount, span)
                else:
                    slots[slot] = blend(keys[key], keys[after], amount)

    @cached_property
    def slots(self) -> list[int]:
        """What its channels write."""
        return [channel.target.slot for _, channels in self.tracks for channel in channels]

    @cached_property
    def _tracks(self) -> list[tuple[list[float], list[_Sampler]]]:
        """Plain lists, made when the animation first plays."""
        return [(times.tolist(), list(map(_sampler, channels))) for times, channels in self.tracks]


class _Sampler(NamedTuple):
    slot: int
    keys: list[Value]
    blend: Blend
    spline: Callable[[int, float, float], Value] | None


def _sampler(channel: Channel) -> _Sampler:
    target, keys = channel.target, channel.keys()
    if channel.interpolation == "LINEAR":
        return _Sampler(target.slot, keys, blender_for(target.type, target.is_rotation), None)
    if channel.interpolation == "STEP":
        return _Sampler(target.slot, keys, _hold, None)

    def spline(key: int, t: float, span: float) -> Value:
        rise = t * t * (3 - 2 * t)
        weights = (1 - rise, span * t * (t - 1) * (t - 1), span * t * t * (t - 1), rise)
        points = tuple(keys[3 * key + 1 : 3 * key + 5])
        if target.type == FLOAT:
            return vector.dot(weights, points)
        value = tuple([vector.dot(weights, component) for component in zip(*points, strict=True)])
        return vector.normalize(value)[0] if target.is_rotation else value

    return _Sampler(target.slot, keys[1::3], _hold, spline)
