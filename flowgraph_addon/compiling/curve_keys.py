"""Reads the keys of F-curves in bulk, and evaluates the curves at many frames."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from hashlib import sha256
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from bpy.types import FCurve
from numpy.typing import NDArray

from ..bindings import fcurves

MOST_FRAMES = 100_000
CONSTANT, LINEAR = range(fcurves.BEZIER)
"""Blender's numbers for the interpolations that need no handles."""
Frames = NDArray[np.float64]


class Timing(NamedTuple):
    """How an Action's frames become an animation's seconds."""

    first: float
    last: float
    fps: float
    is_manual: bool = False
    """Whether the user has set the first and last frame, which need not be those of keys."""

    def seconds(self, frames: Frames) -> Frames:
        return np.maximum(frames - self.first, 0) / self.fps


class CurveArrays:
    """An F-curve, with what has been read of its keys. It must not be kept across an edit."""

    def __init__(self, curve: FCurve) -> None:
        self.curve = curve
        points = np.empty((len(curve.keyframe_points), 2), np.float32)
        curve.keyframe_points.foreach_get("co", points.ravel())
        self.frames, self._values = points.T
        self._hash = sha256(points.tobytes()).digest()
        self._has_modifiers = bool(curve.modifiers)
        self.goes_on = self._has_modifiers or curve.extrapolation != "CONSTANT"
        """Whether it may change before its first key and after its last."""

    @cached_property
    def interpolations(self) -> NDArray[np.int32]:
        return fcurves.choices(self.curve.keyframe_points, "interpolation")

    @property
    def is_stepped(self) -> bool:
        points = self.curve.keyframe_points
        may_be = bool(points) and points[0].interpolation == "CONSTANT"
        return may_be and bool((self.interpolations == CONSTANT).all())

    @cached_property
    def state(self) -> Hashable:
        """A cache key that changes whenever the curve's value at any frame does."""
        if self.goes_on or not len(self.frames) or self.interpolations.max() > LINEAR:
            return fcurves.curve_digest(self.curve)
        return self._hash, sha256(self.interpolations.tobytes()).digest()

    def state_at(self, frames: Frames) -> Hashable:
        """Return a cache key that changes whenever the curve's values at some frames do."""
        return self._hash if self._is_keyed_on(frames) else self.state

    def values_at(self, frames: Frames) -> NDArray[np.float32]:
        if self._is_keyed_on(frames):
            values: NDArray[np.float32] = self._values
            return values
        return np.fromiter(map(self.curve.evaluate, frames.tolist()), np.float32, len(frames))

    def _is_keyed_on(self, frames: Frames) -> bool:
        """Whether some frames are just those of its keys, as after a bake or a motion capture."""
        return not self._has_modifiers and np.array_equal(frames, self.frames)


class CurveReader:
    """Reads each F-curve once. It must not be kept across an edit."""

    def __init__(self) -> None:
        self._keys: dict[FCurve, CurveArrays] = {}
        self._frames: dict[Hashable, Frames] = {}

    def keys(self, curve: FCurve) -> CurveArrays:
        if curve not in self._keys:
            self._keys[curve] = CurveArrays(curve)
        return self._keys[curve]

    def frames_of(
        self, curves: Sequence[CurveArrays], timing: Timing, is_stepped: bool = False
    ) -> tuple[Frames, str]:
        """Return the frames at which to sample some curves, and the interpolation between those."""
        keyed = {each.frames.tobytes(): each.frames for each in curves if len(each.frames)}
        goes_on = any(each.goes_on for each in curves)
        steps = (each.is_stepped for each in curves if len(each.frames))
        only_keys = not goes_on and (is_stepped or (bool(keyed) and all(steps)))
        if (key := (frozenset(keyed), timing, goes_on, only_keys)) not in self._frames:
            ends = timing[:2] if goes_on or timing.is_manual else () if keyed else timing[:1]
            frames = np.unique(np.concatenate([*keyed.values(), ends], dtype=float))
            frames = np.unique(frames.clip(*timing[:2])) if timing.is_manual else frames
            self._frames[key] = frames if only_keys else _with_whole_frames(frames)
        return self._frames[key], "STEP" if is_stepped or only_keys else "LINEAR"


def _with_whole_frames(keyed: Frames) -> Frames:
    first, last = ceil(keyed[0]), floor(keyed[-1])
    between = np.arange(first, last + 1, max(1 + (last - first) // MOST_FRAMES, 1))
    # A frame that is nearly a key's would be the same time in single precision.
    taken = keyed.round()[abs(keyed - keyed.round()) < 0.01]
    frames: Frames = np.union1d(keyed, np.setdiff1d(between, taken))
    return frames
