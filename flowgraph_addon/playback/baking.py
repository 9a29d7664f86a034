"""Turns a run into ordinary keyframes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..bindings import fcurves
from ..bindings.binding import Binding
from ..bindings.fields import GONE, Field, OutlinerEye
from . import camera, current_session, timeline
from .spawned_objects import SpawnedCopy, plain_copy

Keys = dict[int, Any]
"""What a binding or a field holds, by frame."""
UNKEYED = ("slider_min", "slider_max")
POSE = ("location", "rotation_quaternion", "scale", "color")


class Bake:
    def __init__(self, scene: Any, frames: range) -> None:
        self._scene, self._frames = scene, frames
        self._tracks: dict[Binding, Keys] = defaultdict(dict)
        self._lives: dict[SpawnedCopy, Keys] = defaultdict(dict)

    def record(self) -> Iterator[float]:
        """Play each frame, and yield the part that is done. Nothing is changed for good."""
        session = timeline.session_for(self._scene)
        for done, frame in enumerate(self._frames, 1):
            session.seek(frame, camera.from_scene)
            session.show()
            for running in session.assets:
                for binding in running.sync.displaced:
                    self._tracks[binding][frame] = binding.held
                for instance, block in running.spawns.shown():
                    parts = (*block.matrix_basis.decompose(), block.color)
                    self._lives[instance][frame] = [each[:] for each in parts]
            yield done / len(self._frames)

    def write(self) -> int:
        """Key what the run changed, and return the number of properties."""
        current_session.end()
        self._scene.flowgraph.follow_timeline = False
        count = sum(self._write_life(*each) for each in self._lives.items())
        for field, keys in self._by_field().items():
            try:
                rest = field.get()
                values = [keys.get(frame, rest) for frame in self._frames]
                if values.count(rest) < len(values):
                    count += self._write(field, values)
            except GONE:
                continue
        self._scene.frame_set(self._scene.frame_current)
        return count

    def _write_life(self, instance: SpawnedCopy, poses: Keys) -> int:
        """A spawned instance becomes an object, which is hidden before and after its time."""
        block, frames = plain_copy(instance.original, instance.collection), list(poses)
        block.rotation_mode = "QUATERNION"
        for attribute, values in zip(POSE, zip(*poses.values(), strict=True), strict=True):
            _key(Field(block, attribute), frames, values)
        hidden = [frame not in poses for frame in self._frames]
        for attribute in ("hide_viewport", "hide_render"):
            _key(Field(block, attribute), self._frames, hidden)
        return len(POSE) + 2

    def _by_field(self) -> dict[Field | OutlinerEye, Keys]:
        fields: dict[Field | OutlinerEye, Keys] = defaultdict(dict)
        for binding, keys in self._tracks.items():
            for place, field in enumerate(binding.fields):
                fields[field].update({frame: held[place] for frame, held in keys.items()})
        return fields

    def _write(self, field: Field | OutlinerEye, values: list[Any]) -> bool:
        if isinstance(field, OutlinerEye):  # The eye cannot be keyed.
            field.set(False)
            field = Field(field.block, "hide_viewport")
        if field.attribute in UNKEYED:
            field.set(max(values, key=abs))
            return False
        _key(field, self._frames, values)
        return True


def _key(field: Field, frames: Sequence[int], values: Sequence[Any]) -> None:
    owner = field.owner()
    animation = owner.id_data.animation_data
    if (
        animation
        and animation.action
        and animation.action.users > 1
        and not hasattr(animation, "action_slot")
    ):
        animation.action = animation.action.copy()
    owner.keyframe_insert(field.attribute, frame=frames[0])
    for curve in fcurves.curves_of(field):
        _fill(curve, frames, [v[curve.array_index] if isinstance(v, tuple) else v for v in values])


def _fill(curve: Any, frames: Sequence[int], values: list[Any]) -> None:
    """Key every frame but those in the middle of a hold."""
    last = len(values) - 1
    kept = [
        i for i, v in enumerate(values) if i in (0, last) or not values[i - 1] == v == values[i + 1]
    ]
    points = curve.keyframe_points
    points.clear()
    points.add(len(kept))
    points.foreach_set("co", [float(part) for i in kept for part in (frames[i], values[i])])
    modes = points[0].bl_rna.properties["interpolation"].enum_items
    mode = modes["CONSTANT" if isinstance(values[0], bool) else "LINEAR"].value
    points.foreach_set("interpolation", [mode] * len(kept))
    curve.update()
