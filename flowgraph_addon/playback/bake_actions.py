"""Writes values by frame into new Actions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import pi, tau
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Action, Keyframe
from numpy.typing import NDArray

from ..bindings.fields import Field, FieldValue
from ..bindings.plain_poses import wrapped

Track = Sequence[FieldValue] | NDArray[np.float32]
"""What a field holds at each of some frames."""
CURVE_COUNT = "flowgraph_baked_curves"
"""The custom property that says how many F-curves a bake has given an Action."""
BATCH = 50_000
"""How many values of like fields are turned into keyframes together."""


class BakedCurve(NamedTuple):
    """The keyframes of one F-curve, as `foreach_set` takes them."""

    points: NDArray[np.float32]
    interpolations: bytes
    """Blender copies these at once, where it would convert wider numbers one by one."""


class ActionWriter:
    """A new Action for one data-block."""

    def __init__(self, owner: ID, name: str) -> None:
        action: Any = bpy.data.actions.new(name)
        self.action: Action = action
        self.paths: set[str] = set()
        """The data paths that it keys."""
        if bpy.app.version < (4, 4):
            self._curves = action.fcurves
        else:
            strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
            slot = action.slots.new(owner.id_type, owner.name)
            self._curves = strip.channelbag(slot, ensure=True).fcurves

    def key(self, path: str, keys: Sequence[BakedCurve]) -> None:
        """Give each part of a property its keyframes, in place of any that it has."""
        curves, is_keyed = self._curves, path in self.paths
        self.paths.add(path)
        for index, (points, interpolations) in enumerate(keys):
            if is_keyed:
                curves.remove(curves.find(path, index=index))
            curve = curves.new(path, index=index)
            made = curve.keyframe_points
            made.add(len(interpolations))
            made.foreach_set("co", points)
            made.foreach_set("interpolation", interpolations)
            curve.update()

    def finish(self) -> Action:
        """Return the Action, once all is keyed."""
        self.action[CURVE_COUNT] = len(self._curves)
        return self.action


def keyframes(
    tracks: Mapping[Field, Track], frames: Sequence[float]
) -> Iterator[tuple[Field, list[BakedCurve]]]:
    """Yield each field with its keyframes: one for each frame but those in the middle of a hold."""
    groups = defaultdict(list)
    for field, track in tracks.items():
        first = track[0]
        order = field.owner().rotation_mode if field.attribute == "rotation_euler" else ""
        groups[field.attribute, order, isinstance(first, int), np.size(first)].append(field)
    modes = Keyframe.bl_rna.properties["interpolation"].enum_items  # type: ignore[attr-defined]
    size = max(BATCH // len(frames), 1)
    for (attribute, order, is_stepped, width), fields in groups.items():
        mode = bytes([modes["CONSTANT" if is_stepped else "LINEAR"].value])
        for batch in (fields[start : start + size] for start in range(0, len(fields), size)):
            values = np.array([tracks[each] for each in batch], float)
            values = values.reshape(len(batch), len(frames), width)
            if order:
                values = _nearest_angles(values, "XYZ".index(order[1]))
            elif attribute == "rotation_quaternion":
                values = _nearest_quaternions(values)
            curves = _without_holds(values.transpose(0, 2, 1).reshape(-1, len(frames)), frames)
            keys = [BakedCurve(each, mode * (len(each) // 2)) for each in curves]
            for place, field in enumerate(batch):
                yield field, keys[place * width : (place + 1) * width]


def _without_holds(
    curves: NDArray[np.float64], frames: Sequence[float]
) -> list[NDArray[np.float32]]:
    """Return the frames and values, in turn, that are keyed of each of some rows of values."""
    is_kept, changes = np.ones(curves.shape, bool), curves[:, 1:] != curves[:, :-1]
    is_kept[:, 1:-1] = changes[:, 1:] | changes[:, :-1]
    points = np.empty((np.count_nonzero(is_kept), 2), np.float32)
    points[:, 0], points[:, 1] = np.broadcast_to(frames, curves.shape)[is_kept], curves[is_kept]
    flat, ends = points.ravel(), (2 * is_kept.sum(axis=1).cumsum()).tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _nearest_quaternions(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give each rotation, by field and frame, the sign nearest to the last, for motion blur."""
    values[_after_odd_count((values[:, 1:] * values[:, :-1]).sum(axis=2) < 0)] *= -1
    return values


def _nearest_angles(values: NDArray[np.float64], middle: int) -> NDArray[np.float64]:
    """Give each rotation, by field and frame, the angles nearest to the last, for motion blur.

    A rotation has two sets of angles, besides whole turns. `middle` is its order's second axis.
    """
    other = values + pi
    other[:, :, middle] = pi - values[:, :, middle]
    stay, flip = (abs(wrapped(e[:, 1:] - values[:, :-1])).sum(axis=2) for e in (values, other))
    values = np.where(_after_odd_count(flip < stay)[:, :, None], other, values)
    values[:, 1:] -= tau * np.rint(np.diff(values, axis=1) / tau).cumsum(axis=1)
    return values


def _after_odd_count(flips: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return which frames follow an odd count of flips, given those from each frame to the next."""
    return np.pad(np.logical_xor.accumulate(flips, axis=1), ((0, 0), (1, 0)))
