"""Samples the properties that an Action's F-curves set directly. That needs no scene update."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from bpy.types import ID, FCurve
from numpy.typing import NDArray

from ...core.formats.gltf.keyframes import Keyframes
from ...core.scene.animation import Channel
from ...core.values import BOOL, Value
from ..bindings import fcurves
from ..bindings.binding import Binding
from ..bindings.fcurves import Assignment
from ..bindings.scene_sync import SceneSync

MOST_FRAMES = 100_000
IMPORTED_AS = {"LINEAR": "LINEAR", "STEP": "CONSTANT", "CUBICSPLINE": "BEZIER"}
TRANSFORMS = {"location", "rotation_quaternion", "scale"}


class Timing(NamedTuple):
    """How an Action's frames become an animation's seconds."""

    first: float
    last: float
    fps: float

    def seconds(self, frames: Iterable[float]) -> list[float]:
        return [max(frame - self.first, 0) / self.fps for frame in frames]


class KeyedProperty:
    """One slot of the object model, with the F-curves that set it."""

    def __init__(self, sync: SceneSync, slot: int, users: Mapping[ID, Assignment]) -> None:
        self._sync, self._slot = sync, slot
        self.bindings = [
            b for b in sync.bindings([slot]) if b.decode and b.fields[0].block in users
        ]
        by_field = {
            binding: [fcurves.curves_of(f, users.get(f.block)) for f in binding.fields]
            for binding in self.bindings
        }
        self._keyed: dict[Binding, list[list[FCurve]]] = {
            b: c for b, c in by_field.items() if any(c)
        }
        self.curves = [c for fields in self._keyed.values() for each in fields for c in each]

    @property
    def is_transform(self) -> bool:
        """Whether the importer would have given it F-curves just where they were looked for."""
        fields = [field for binding in self.bindings for field in binding.fields]
        return bool(fields) and all(getattr(f, "attribute", "") in TRANSFORMS for f in fields)

    def sample(self, timing: Timing) -> Keyframes | None:
        """Return its keys, or None if the curves only set other slots of the same binding."""
        model = self._sync.bound.model
        is_bool = model.stored[model.pointers[self._slot]].type == BOOL
        frames, mode = frames_of(self.curves, timing, is_bool)
        values = self._values(frames)
        if all(len(each.slots) > 1 for each in self._keyed) and len(set(values)) == 1:
            return None
        return Keyframes(timing.seconds(frames), values, mode)

    def is_as_imported(self, times: NDArray[np.float64], channel: Channel, fps: float) -> bool:
        """Whether the curves still are what the importer made of a channel."""
        points = [point for curve in self.curves for point in curve.keyframe_points]
        frames, keyed = times * fps, np.array([point.co.x for point in points])
        nearest = frames[np.searchsorted(frames, keyed - 0.01).clip(max=len(frames) - 1)]
        is_spline = channel.interpolation == "CUBICSPLINE"
        handles = (point.handle_left_type + point.handle_right_type for point in points)
        if (
            any(curve.modifiers for curve in self.curves)
            or {point.interpolation for point in points} != {IMPORTED_AS[channel.interpolation]}
            or (is_spline and any("AUTO" not in each for each in handles))
            or not np.allclose(keyed, nearest, atol=0.01)
        ):
            return False
        wanted = channel.values[1::3] if is_spline else channel.values
        just_after = 1e-3 if channel.interpolation == "STEP" else 0.0
        found = np.reshape(self._values((frames + just_after).tolist()), wanted.shape)
        if channel.target.is_rotation:
            found *= np.sign((found * wanted).sum(axis=1, keepdims=True))
        return bool(np.allclose(found, wanted, atol=1e-4, rtol=1e-4))

    def _values(self, frames: Sequence[float]) -> list[Value]:
        baseline, found = self._sync.baseline, []
        values = {slot: baseline[slot] for binding in self._keyed for slot in binding.slots}
        for frame in frames:
            for binding, curves in self._keyed.items():
                assert binding.decode
                pairs = zip(binding.fields, curves, strict=True)
                held = [fcurves.evaluate(field, own, frame) for field, own in pairs]
                decoded = binding.decode(*held, *map(values.__getitem__, binding.slots))
                values.update(zip(binding.slots, decoded, strict=True))
            found.append(values[self._slot])
        return found


def frames_of(
    curves: Sequence[FCurve], timing: Timing, is_stepped: bool = False
) -> tuple[list[float], str]:
    """Return the frames at which to sample some curves, and the interpolation between those."""
    points = [point for curve in curves for point in curve.keyframe_points]
    keyed = {point.co.x for point in points} or {timing.first}
    goes_on = any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves)
    if goes_on:
        keyed |= {timing.first, timing.last}
    elif is_stepped or {point.interpolation for point in points} == {"CONSTANT"}:
        return sorted(keyed), "STEP"
    first, last = ceil(min(keyed)), floor(max(keyed))
    between = set(range(first, last + 1, 1 + (last - first) // MOST_FRAMES))
    # A frame that is nearly a key's would be the same time in single precision.
    between -= {round(each) for each in keyed if abs(each - round(each)) < 0.01}
    return sorted(keyed | between), "STEP" if is_stepped else "LINEAR"
