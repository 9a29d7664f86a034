"""Finds the channels of an animation that an optimiser has changed."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..scene.animation import Animation, Channel
from ..scene.model import SceneModel

Floats = NDArray[np.float64]
SAMPLES_AT_ONCE = 256


class SceneAnimation(NamedTuple):
    """An animation, with the scene whose slots it writes."""

    animation: Animation
    scene: SceneModel

    def keys(self) -> dict[int, tuple[Floats, Channel]]:
        """Return the key times and the channel for each slot."""
        tracks = self.animation.tracks
        return {each.target.slot: (times, each) for times, channels in tracks for each in channels}

    def only(self, slots: Container[int]) -> "SceneAnimation":
        """Return the animation with only the channels of some slots, but as long as it was."""
        tracks = (
            (times, [each for each in channels if each.target.slot in slots])
            for times, channels in self.animation.tracks
        )
        return self._replace(animation=replace(self.animation, tracks=[t for t in tracks if t[1]]))

    def times(self) -> list[Floats]:
        """Return the key times of each group of channels."""
        return [times for times, _ in self.animation.tracks]

    def sample(self, times: Floats) -> dict[int, Floats]:
        """Return, for each slot, a row with its value at each time."""
        values, slots, rows = list(self.scene.initial), self.animation.slots, []
        for time in times.tolist():
            self.animation.apply(time, values)
            rows.append([values[each] for each in slots])
        columns = zip(slots, zip(*rows, strict=True), strict=True)
        return {slot: np.array(each, float).reshape(len(times), -1) for slot, each in columns}


def changed_channels(
    own: SceneAnimation, other: SceneAnimation, origins: Mapping[int, int], tolerance: float
) -> set[int]:
    """Return the slots of `own` that `other` animates differently.

    `origins` has, for each slot of `other` that is compared, the slot of `own` that it stands for.
    """
    ours, theirs, changed, resampled = own.keys(), other.keys(), set(), {}
    for slot, origin in origins.items():
        (times, a), (other_times, b) = ours[origin], theirs[slot]
        has_same_keys = a.interpolation == b.interpolation and np.array_equal(times, other_times)
        if not has_same_keys or a.interpolation == "CUBICSPLINE":
            resampled[slot] = origin
        elif not _is_within(a.values, b.values, tolerance, a.target.is_rotation):
            changed.add(origin)
    if not resampled:
        return changed
    own, other = own.only({*resampled.values()}), other.only(resampled)
    keys = np.unique(np.concatenate([*own.times(), *other.times()]))
    times = np.concatenate([keys, 0.7 * keys[:-1] + 0.3 * keys[1:]])
    for start in range(0, len(times), SAMPLES_AT_ONCE):
        first, second = (each.sample(times[start:][:SAMPLES_AT_ONCE]) for each in (own, other))
        for slot, origin in resampled.items():
            is_rotation = ours[origin][1].target.is_rotation
            if not _is_within(first[origin], second[slot], tolerance, is_rotation):
                changed.add(origin)
        if changed.issuperset(resampled.values()):
            break
    return changed


def _is_within(a: Floats, b: Floats, tolerance: float, is_rotation: bool) -> bool:
    """Whether two series of values agree, by a share of each value, or of 1 if that is more."""
    most = tolerance * np.maximum(np.maximum(abs(a), abs(b)), 1)
    # A quaternion and its negative are one rotation, but not to a graph that reads it.
    signs = (1, -1) if is_rotation and tolerance else (1,)
    return bool(np.any([(abs(a - sign * b) <= most).all(axis=1) for sign in signs], axis=0).all())
