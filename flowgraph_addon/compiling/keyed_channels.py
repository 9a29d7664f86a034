"""Samples the properties that an Action's F-curves set directly. That needs no scene update."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np
from bpy.types import ID
from numpy.typing import NDArray

from ...core.formats.gltf.keyframes import PLAIN, Keyframes, Samples
from ...core.scene.animation import Channel
from ...core.values import BOOL
from ..bindings import fcurves
from ..bindings.binding import Binding
from ..bindings.fcurves import BEZIER, Assignment
from ..bindings.fields import FieldValue
from ..bindings.scene_sync import SceneSync
from . import transform_arrays
from .curve_keys import CONSTANT, LINEAR, CurveArrays, CurveReader, Frames, Timing
from .sample_cache import SampleCache
from .transform_arrays import Array

IMPORTED_AS = {"LINEAR": LINEAR, "STEP": CONSTANT, "CUBICSPLINE": BEZIER}
TRANSFORMS = {"location", "rotation_quaternion", "scale"}


class KeyedField(NamedTuple):
    """What a field holds now, and the curves of its components."""

    held: FieldValue
    curves: list[CurveArrays]

    @property
    def components(self) -> list[FieldValue]:
        return list(self.held) if isinstance(self.held, tuple) else [self.held]

    def rows_at(self, frames: Frames) -> Array:
        """Return a row of components for each frame."""
        rows = np.repeat(np.array(self.components, float)[:, None], len(frames), axis=1)
        for each in self.curves:
            rows[each.curve.array_index] = each.values_at(frames)
        return rows.T

    def values_at(self, frames: Frames) -> Iterable[FieldValue]:
        """Return the field's value for each frame, in the field's own type."""
        if not self.curves:
            return repeat(self.held, len(frames))
        rows = self.rows_at(frames).astype(type(self.components[0]))
        return map(tuple, rows.tolist()) if isinstance(self.held, tuple) else rows[:, 0].tolist()

    def state_at(self, frames: Frames) -> Hashable:
        """Return a cache key that changes whenever the field's values at some frames do."""
        parts = self.components
        for each in self.curves:
            parts[each.curve.array_index] = (each.state_at(frames),)
        return tuple(parts)


class KeyedProperty:
    """One slot of the object model, with the F-curves that set it."""

    def __init__(
        self,
        sync: SceneSync,
        slot: int,
        users: Mapping[ID, Assignment],
        reader: CurveReader,
        cache: SampleCache,
    ) -> None:
        self._sync, self._slot, self._reader, self._cache = sync, slot, reader, cache
        self.bindings = [
            b for b in sync.bindings([slot]) if b.decode and b.fields[0].block in users
        ]
        self._keyed: dict[Binding, list[KeyedField]] = {}
        for binding in self.bindings:
            curves = [fcurves.curves_of(f, users.get(f.block)) for f in binding.fields]
            if any(curves):
                pairs = zip(binding.fields, curves, strict=True)
                fields = [KeyedField(f.get(), [*map(reader.keys, own)]) for f, own in pairs]
                self._keyed[binding] = fields
        self.curves = [c for fields in self._keyed.values() for each in fields for c in each.curves]
        self._plain = PLAIN.fullmatch(sync.pointers[slot])

    @property
    def is_transform(self) -> bool:
        """Whether the importer would have given it F-curves just where they were looked for."""
        fields = [field for binding in self.bindings for field in binding.fields]
        return bool(fields) and all(getattr(f, "attribute", "") in TRANSFORMS for f in fields)

    def sample(self, timing: Timing) -> Keyframes | None:
        """Return its keys, or None if the curves only set other slots of the same binding."""
        model = self._sync.bound.model
        is_bool = model.stored[model.pointers[self._slot]].type == BOOL
        frames, mode = self._reader.frames_of(self.curves, timing, is_bool)
        values = self._values(frames)
        if all(len(each.slots) > 1 for each in self._keyed) and (values == values[0]).all():
            return None
        return Keyframes(timing.seconds(frames), values, mode).without_stillness()

    def is_as_imported(self, times: NDArray[np.float64], channel: Channel, fps: float) -> bool:
        """Whether the curves still are what the importer made of a channel."""
        frames, keyed = times * fps, np.concatenate([each.frames for each in self.curves])
        nearest = frames[np.searchsorted(frames, keyed - 0.01).clip(max=len(frames) - 1)]
        is_spline = channel.interpolation == "CUBICSPLINE"
        modes = np.concatenate([each.interpolations for each in self.curves])
        points = (point for each in self.curves for point in each.curve.keyframe_points)
        handles = (point.handle_left_type + point.handle_right_type for point in points)
        if (
            any(each.curve.modifiers for each in self.curves)
            or not (len(modes) and (modes == IMPORTED_AS[channel.interpolation]).all())
            or (is_spline and any("AUTO" not in each for each in handles))
            or not np.allclose(keyed, nearest, atol=0.01)
        ):
            return False
        wanted = channel.values[1::3] if is_spline else channel.values
        just_after = 1e-3 if channel.interpolation == "STEP" else 0.0
        found = np.reshape(self._values(frames + just_after), wanted.shape)
        if channel.target.is_rotation:
            found = found * np.sign((found * wanted).sum(axis=1, keepdims=True))
        return bool(np.allclose(found, wanted, atol=1e-4, rtol=1e-4))

    def _values(self, frames: Frames) -> Samples:
        """Return the property's value at each frame. Only transforms and weights are cached."""
        if self._plain is None:
            return self._decoded(frames)
        fields = [each for own in self._keyed.values() for each in own]
        state = hash(frames.tobytes()), *(each.state_at(frames) for each in fields)
        if self._plain[3]:
            return self._cache.get(("weight", state), lambda: self._decoded(frames))
        scene_map, kind = self._sync.bound.map, self._plain[2]
        node, unit = scene_map.nodes[int(self._plain[1])], scene_map.unit
        holder = self._sync.bound.blocks.get(node.carrier)
        mode = (node.bone.find(holder) if node.bone else holder).rotation_mode
        conversions: dict[str, Callable[[Array], Array]] = {
            "translation": lambda rows: transform_arrays.translations(rows, node, unit),
            "rotation": lambda rows: transform_arrays.rotations(rows, node, mode),
            "scale": lambda rows: transform_arrays.scales(rows, node),
        }
        place = node.after, node.before, node.rest, node.offset, unit, mode
        return self._cache.get(
            (kind, state, repr(place)), lambda: conversions[kind](fields[0].rows_at(frames))
        )

    def _decoded(self, frames: Frames) -> Samples:
        """Return its value at each frame, as its bindings decode their fields."""
        baseline, found = self._sync.baseline, []
        values = {slot: baseline[slot] for binding in self._keyed for slot in binding.slots}
        columns = ([each.values_at(frames) for each in own] for own in self._keyed.values())
        for row in zip(*(zip(*own, strict=True) for own in columns), strict=True):
            for binding, held in zip(self._keyed, row, strict=True):
                assert binding.decode
                decoded = binding.decode(*held, *map(values.__getitem__, binding.slots))
                values.update(zip(binding.slots, decoded, strict=True))
            found.append(values[self._slot])
        return np.array(found)
