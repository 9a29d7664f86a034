"""Notes what a session shows at each frame of a bake."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import chain, compress

import numpy as np

from ..bindings.binding import Binding
from ..bindings.bulk_poses import PoseColumn, as_rows, columns_of
from ..bindings.fields import Field, FieldValue, OutlinerEye
from ..bindings.plain_poses import Rows
from .bake_actions import Track
from .running_asset import RunningAsset
from .session import Session
from .spawned_objects import SpawnedCopy

ByFrame = dict[int, FieldValue]


class PoseRecording:
    """One property of many objects, taken from a run's slots without being written to Blender."""

    def __init__(self, running: RunningAsset, column: PoseColumn) -> None:
        self._running, self._column = running, column
        self._baseline = as_rows(column.pick(running.sync.baseline))
        self._rest = as_rows([(e.held or e.read())[0] for e in column.bindings]).astype(np.float32)
        self._frames: list[Rows] = []

    def note(self) -> None:
        """Note the next frame. As in Play, what is not finite has its authored value."""
        column = self._column
        given = as_rows(values := column.pick(self._running.player.state.slots))
        self._running.sync.pass_over(column, values)
        rows = column.pose.encode_rows(given)
        is_shown = (given != self._baseline).any(axis=1) & np.isfinite(rows).all(axis=1)
        self._frames.append(np.where(is_shown[:, None], rows, self._rest))

    def tracks(self) -> dict[Field | OutlinerEye, Track]:
        """Return the fields that have changed, with their values."""
        poses = np.stack(self._frames, axis=1)
        has_changed = (poses != self._rest[:, None]).any(axis=(1, 2)).tolist()
        fields = (each.fields[0] for each in self._column.bindings)
        return dict(compress(zip(fields, poses, strict=True), has_changed))


class BakeRecording:
    """What the fields that a session displaces, and the objects that it spawns, have held."""

    def __init__(self, session: Session, frames: range) -> None:
        self._session, self._frames = session, frames
        self.shown: dict[Field | OutlinerEye, ByFrame] = defaultdict(dict)
        """The fields that are written to Blender, at the frames at which they were displaced."""
        self.spawned: dict[SpawnedCopy, ByFrame] = defaultdict(dict)
        self.poses: dict[Field | OutlinerEye, Track] = {}
        """After the last frame, the other fields that have changed."""
        self._columns: list[PoseRecording] = []
        self._slots: dict[RunningAsset, set[int]] = defaultdict(set)
        """Those that are in the columns."""
        # A rig that Blender evaluates for each step needs the poses written.
        for running in () if session.stepper.is_needed else session.assets:
            for column in columns_of(_own_bindings(running, set(session.shared.bindings(running)))):
                self._columns.append(PoseRecording(running, column))
                self._slots[running].update(column.slots)

    def note(self, frame: int) -> None:
        """Note the session's state as a frame's. Call it for each frame in turn."""
        for each in self._columns:
            each.note()
            self.poses |= each.tracks() if frame == self._frames[-1] else {}
        self._session.show()
        for placed, value in self._session.screen.written():
            self.shown[placed][frame] = value
        for running in self._session.assets:
            written = running.sync.written(except_for=self._slots[running])
            for field, value in chain(
                written, running.looks.written(), running.game_camera.written()
            ):
                self.shown[field][frame] = value
            for spawned, block in running.spawns.shown():
                parts = (*block.matrix_basis.decompose(), block.color)
                self.spawned[spawned][frame] = [*map(tuple, parts), block.pass_index]  # type: ignore[arg-type]

    def tracks(self) -> Iterator[tuple[Field | OutlinerEye, Track]]:
        """Yield each field that has held something other than it does now, with its values."""
        yield from self.poses.items()
        for field, shown in self.shown.items():
            rest = field.get()
            values = [shown.get(frame, rest) for frame in self._frames]
            if values.count(rest) < len(values):
                yield field, values


def _own_bindings(running: RunningAsset, shared: Container[Binding]) -> Iterator[Binding]:
    """Yield the bindings that a run may change, and whose fields follow from its slots alone."""
    sync = running.sync
    others = sync.left_alone | sync.pinned.difference(sync.displaced)
    for each in running.used:
        if each.slots[0] in running.changes and not (each in others or each in shared):
            yield each
