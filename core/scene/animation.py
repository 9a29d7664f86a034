"""Sampling of keyframed animations."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from math import fmod, isfinite
from operator import setitem
from typing import TYPE_CHECKING, Any, NamedTuple

from ..maths import ieee, quaternion, vector
from ..values import BOOL, FLOAT, WIDTHS, Value

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .model import Stored

Blend = Callable[[Value, Value, float], Value]
BATCH = 40
"""From so many channels of a kind on, numpy is quicker."""


def blender_for(type_: str, is_rotation: bool) -> Blend:
    """How to move between two values of a type. What has no in-between holds the first."""
    if is_rotation:
        return quaternion.slerp
    if type_ == FLOAT:
        return ieee.mix
    return vector.lerp if type_ in WIDTHS else _hold


def scatter(slots: list[Value], targets: Iterable[int], values: Iterable[Value]) -> None:
    deque(map(setitem, repeat(slots), targets, values), maxlen=0)


def _hold(first: Value, _second: Value, _amount: float) -> Value:
    return first


class Channel(NamedTuple):
    target: Stored
    interpolation: str
    values: NDArray[Any]
    """One row a key; for a cubic spline three: in-tangent, value and out-tangent."""

    @property
    def is_still(self) -> bool:
        return self.interpolation != "CUBICSPLINE" and bool((self.values == self.values[0]).all())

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
        for slot, value in self._still:
            slots[slot] = value
        for times, channels, batches in self._tracks:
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
            for targets, sample in batches:
                scatter(slots, targets, sample(key, amount))

    @cached_property
    def slots(self) -> list[int]:
        """What its channels write."""
        return [channel.target.slot for _, channels in self.tracks for channel in channels]

    @cached_property
    def _still(self) -> list[tuple[int, Value]]:
        """The slots and values of the channels that never move, as most of a skin's do not."""
        channels = (each for _, channels in self.tracks for each in channels if each.is_still)
        return [(c.target.slot, c._replace(values=c.values[:1]).keys()[0]) for c in channels]

    @cached_property
    def _tracks(self) -> list[tuple[list[float], list[_Sampler], list[_Batch]]]:
        """The others, made when the animation first plays."""
        by_times: dict[tuple[float, ...], dict[object, list[Channel]]] = {}
        for times, channels in self.tracks:
            for each in (each for each in channels if not each.is_still):
                kind = (each.interpolation, each.target.type, each.target.is_rotation)
                by_times.setdefault(tuple(times.tolist()), {}).setdefault(kind, []).append(each)
        return [
            (
                list(times),
                [_sampler(each) for kind in kinds.values() if not _is_many(kind) for each in kind],
                [_batch(kind) for kind in kinds.values() if _is_many(kind)],
            )
            for times, kinds in by_times.items()
        ]


class _Batch(NamedTuple):
    slots: list[int]
    sample: Callable[[int, float], Iterable[Value]]
    """Takes a key, and the amount towards the next."""


def _is_many(channels: list[Channel]) -> bool:
    target, interpolation, _ = channels[0]
    return len(channels) >= BATCH and interpolation == "LINEAR" and target.type in WIDTHS


def _batch(channels: list[Channel]) -> _Batch:
    import numpy as np  # Only an asset with animations pays for importing it.

    from .batches import Blends, values_of

    keys = np.stack([each.values for each in channels], axis=1, dtype=float)
    blends = Blends(keys[:-1], keys[1:], channels[0].target.is_rotation)
    return _Batch(
        [each.target.slot for each in channels],
        lambda key, amount: blends.at(amount, key) if amount else values_of(keys[key]),
    )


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
