"""Sampling of keyframed animations."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from math import fmod, inf, isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from ..maths import quaternion, vector
from ..values import BOOL, FLOAT, WIDTHS, Value
from .blending import Blend, blend_function, scatterer
from .properties import StoredProperty

if TYPE_CHECKING:
    from numpy.typing import NDArray


BATCH = 40
"""The number of channels of one kind from which numpy is quicker."""
SECTION = 256
"""The number of keys that are prepared at once. A longer track is prepared as it is played."""


class Channel(NamedTuple):
    """The keyframes of one animated property."""

    target: StoredProperty
    interpolation: str
    values: NDArray[Any]
    """The key values, a row each. A cubic spline has three rows a key: in-tangent, value, out."""

    @property
    def is_still(self) -> bool:
        """Whether the channel has the same value at all times."""
        return self.interpolation != "CUBICSPLINE" and bool((self.values == self.values[0]).all())

    def section(self, first: int, end: int) -> Channel:
        """Return the channel with only the keys from one index to before another."""
        rows = 3 if self.interpolation == "CUBICSPLINE" else 1
        return self._replace(values=self.values[rows * first : rows * end])

    def keys(self) -> list[Value]:
        """Return the rows of `values` as values of the target's type."""
        if self.target.type == BOOL:
            return [bool(x) for x in self.values[:, 0]]
        rows = self.values.tolist()
        return [row[0] for row in rows] if self.target.type == FLOAT else list(map(tuple, rows))


@dataclass
class Animation:
    """One animation of the scene, which writes its channels' values to slots."""

    tracks: list[tuple[NDArray[Any], list[Channel]]]
    """The channels, grouped by the key times that they share."""
    min_time: float
    max_time: float
    status: int = 0
    """The slot of `isPlaying`; those of `playhead` and `virtualPlayhead` follow."""

    def apply(self, requested: float, slots: list[Value]) -> None:
        """Write the pose at a time on the endless timeline, where the clip repeats."""
        time, length = requested, self.max_time
        if not 0.0 < time < length:
            time = fmod(requested, length) if length and isfinite(requested) else 0.0
            if time < 0.0 or (time == 0.0 and requested > 0.0):
                time += length
        status = self.status
        slots[status + 1] = time + 0.0
        slots[status + 2] = requested
        still, tracks, long_tracks = self._plan
        if long_tracks:
            tracks = [*tracks, *(each.section_at(time) for each in long_tracks)]
        for slot, value in still:
            slots[slot] = value
        for times, spans, samplers, batches in tracks:
            span = bisect_right(times, time)
            start, length = spans[span]
            amount = (time - start) / length
            for slot, blend, keys, ends in samplers:
                end = ends[span]
                slots[slot] = (
                    blend(keys[span], end, amount) if amount and end is not None else keys[span]
                )
            if batches:
                for write in batches:
                    write(slots, max(span - 1, 0), amount)

    @cached_property
    def slots(self) -> list[int]:
        """The slots that the animation's channels write."""
        return [channel.target.slot for _, channels in self.tracks for channel in channels]

    @cached_property
    def _plan(
        self,
    ) -> tuple[list[tuple[int | slice, Value]], list[tuple[Any, ...]], list[_LongTrack]]:
        """The still channels, the short tracks and the long ones."""
        moving = self._moving()
        tracks = [_track(*each) for each in moving if len(each[0]) <= SECTION]
        return self._still(), tracks, [_LongTrack(*e) for e in moving if len(e[0]) > SECTION]

    def _still(self) -> list[tuple[int | slice, Value]]:
        """Return the slot and value of each channel that never moves, as is common in a skin.

        Many in a row are one slice. It spans the moving ones between them, which are written later.
        """
        channels = (each for _, channels in self.tracks for each in channels if each.is_still)
        firsts = {each.target.slot: each.section(0, 1).keys()[0] for each in channels}
        shared: dict[str, Value] = {}  # One object for equal values is quicker to write often.
        still = {slot: shared.setdefault(repr(value), value) for slot, value in firsts.items()}
        writes: list[tuple[int | slice, Value]] = []
        for _, run in groupby(enumerate(sorted(set(self.slots))), lambda each: each[1] - each[0]):
            slots = [slot for _, slot in run]
            own = [(slot, still[slot]) for slot in slots if slot in still]
            if len(own) >= BATCH:
                writes.append((slice(slots[0], slots[-1] + 1), [*map(still.get, slots)]))
            else:
                writes += own
        return writes

    def _moving(self) -> list[tuple[tuple[float, ...], list[list[Channel]]]]:
        """Return the channels that move, grouped by their key times and then by their kind."""
        by_times: dict[tuple[float, ...], dict[object, list[Channel]]] = {}
        for times, channels in self.tracks:
            kinds = by_times.setdefault(tuple(times.tolist()), {})
            for each in (each for each in channels if not each.is_still):
                kind = (each.interpolation, each.target.type, each.target.is_rotation)
                kinds.setdefault(kind, []).append(each)
        return [(times, [*kinds.values()]) for times, kinds in by_times.items() if kinds]


class _Sampler(NamedTuple):
    """One channel, prepared for sampling. A span is the time from one key to the next."""

    slot: int
    blend: Blend
    keys: list[Value]
    """By span: the value at its start."""
    ends: list[Value]
    """By span: what else the blend needs, or None where the value holds."""


_ChannelBatch = Callable[[list[Value], int, float], None]
"""Writes many channels to the slots, given a key's index and the amount towards the next key."""


class _Track(NamedTuple):
    """The channels that share their key times."""

    times: tuple[float, ...]
    spans: list[tuple[float, float]]
    """The start and length of each span. Those before and after all the keys are endless."""
    samplers: list[_Sampler]
    batches: list[_ChannelBatch]


class _LongTrack:
    """Channels with so many keys that each section is prepared only when it is reached."""

    def __init__(self, times: tuple[float, ...], kinds: list[list[Channel]]) -> None:
        self._times, self._kinds = times, kinds
        self._sections: dict[int, tuple[Any, ...]] = {}

    def section_at(self, time: float) -> tuple[Any, ...]:
        """Return a track that has the keys on both sides of a time."""
        first = max(bisect_right(self._times, time) - 1, 0) // SECTION * SECTION
        if first not in self._sections:
            end = first + SECTION + 1
            kinds = [[each.section(first, end) for each in own] for own in self._kinds]
            self._sections[first] = _track(self._times[first:end], kinds)
        return self._sections[first]


def _track(times: tuple[float, ...], kinds: list[list[Channel]]) -> tuple[Any, ...]:
    """Return a `_Track` as plain tuples, which unpack the quickest."""
    between = [(start, end - start) for start, end in pairwise(times)]
    track = _Track(times, [(0.0, inf), *between, (0.0, inf)], [], [])
    for kind in kinds:
        by_keys: dict[bytes, list[Channel]] = {}
        for each in kind:
            by_keys.setdefault(each.values.tobytes(), []).append(each)
        channels = []
        for alike in by_keys.values():
            if len(alike) >= BATCH:
                track.samplers.append(_sampler(alike[0], between))
                track.batches.append(_copies([each.target.slot for each in alike]))
            else:
                channels += alike
        target, interpolation, _ = kind[0]
        if len(channels) >= BATCH and interpolation == "LINEAR" and target.type in WIDTHS:
            track.batches.append(_batch(channels))
        else:
            track.samplers.extend(_sampler(each, between) for each in channels)
    return *track[:2], list(map(tuple, track.samplers)), track.batches


def _copies(targets: list[int]) -> _ChannelBatch:
    """Return a batch that copies the first slot to the rest, as for objects with one Action."""
    write = scatterer(targets)
    return lambda slots, _key, _amount: write(slots, [slots[targets[0]]] * len(targets))


def _batch(channels: list[Channel]) -> _ChannelBatch:
    """Return a batch that blends channels of one kind in numpy."""
    import numpy as np  # Only an asset with animations pays for importing it.

    from .batch_blending import Blends, values_of

    keys = np.stack([each.values for each in channels], axis=2, dtype=float)
    blends = Blends(keys[:-1], keys[1:], channels[0].target.is_rotation)
    holds = (keys[:-1] == keys[1:]).all(axis=1, keepdims=True)
    any_holds = holds.any(axis=(1, 2)).tolist()
    write = scatterer([each.target.slot for each in channels])

    def sample(slots: list[Value], key: int, amount: float) -> None:
        values = blends.at(amount, key) if amount else keys[key]
        if amount and any_holds[key]:
            np.copyto(values, keys[key], where=holds[key])
        write(slots, values_of(values))

    return sample


def _sampler(channel: Channel, spans: list[tuple[float, float]]) -> _Sampler:
    target, keys = channel.target, channel.keys()
    blend, is_step = (
        blend_function(target.type, target.is_rotation),
        channel.interpolation == "STEP",
    )
    ends = [None if is_step or a == b else b for a, b in pairwise(keys)]
    if channel.interpolation == "CUBICSPLINE":
        ends = [(tuple(keys[3 * i + 1 : 3 * i + 5]), span) for i, (_, span) in enumerate(spans)]
        blend, keys = _spline(target), keys[1::3]
    elif target.is_rotation:
        blend, ends = (
            quaternion.along,
            [b and quaternion.arc(a, b) for a, b in zip(keys, ends, strict=False)],
        )
    return _Sampler(target.slot, blend, [keys[0], *keys], [None, *ends, None])


def _spline(target: StoredProperty) -> Blend:
    def spline(_key: Value, end: Value, t: float) -> Value:
        points, span = end
        rise = t * t * (3.0 - 2.0 * t)
        a, b, c = 1.0 - rise, span * t * (t - 1.0) * (t - 1.0), span * t * t * (t - 1.0)
        rows = [points] if target.type == FLOAT else zip(*points, strict=True)
        value = tuple([a * p + b * q + c * r + rise * s for p, q, r, s in rows])
        return (
            value[0]
            if target.type == FLOAT
            else vector.unit(value)
            if target.is_rotation
            else value
        )

    return spline
