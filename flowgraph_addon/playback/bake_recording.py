"""Notes what a session shows at each frame of a bake."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import ExitStack
from itertools import chain

import numpy as np

from ..bindings.binding import Binding
from ..bindings.bulk_poses import PoseColumn
from ..bindings.fields import Field, FieldValue, OutlinerEye
from ..bindings.plain_poses import Rows
from .bake_actions import Track
from .session import Session
from .spawned_objects import SpawnedCopy

ByFrame = dict[int, FieldValue]


class BakeRecording:
    """What the fields that a session displaces, and the objects that it spawns, have held."""

    def __init__(self, session: Session, frames: range) -> None:
        self._session, self._frames = session, frames
        self.shown: dict[Field | OutlinerEye, ByFrame] = defaultdict(dict)
        """The fields that are written one by one, at the frames at which they were displaced."""
        self.spawned: dict[SpawnedCopy, ByFrame] = defaultdict(dict)
        self._columns: dict[Hashable, tuple[PoseColumn, dict[int, Rows]]] = {}
        """By their property and objects, since saving the file makes the columns anew."""
        self._displaced: dict[Binding, None] = {}

    @property
    def is_whole(self) -> bool:
        """Whether the same objects were there at every frame."""
        return all(len(poses) == len(self._frames) for _, poses in self._columns.values())

    def note(self, frame: int) -> None:
        """Show the session's state, and note that as a frame's."""
        with ExitStack() as stack:
            for running in self._session.assets:
                stack.enter_context(running.sync.bulk.unseen())
            self._session.show()
        for running in self._session.assets:
            sync = running.sync
            self._displaced |= sync.displaced
            for column, rows in sync.bulk.read():
                self._columns.setdefault((column.pose, *column.uids), (column, {}))[1][frame] = rows
            alone = sync.bulk.others(sync.displaced)
            held = (zip(each.fields, each.held or (), strict=False) for each in alone)
            for field, value in chain(
                *held, running.looks.written(), running.game_camera.written()
            ):
                self.shown[field][frame] = value
            for spawned, block in running.spawns.shown():
                parts = (*block.matrix_basis.decompose(), block.color)
                self.spawned[spawned][frame] = [*map(tuple, parts), block.pass_index]  # type: ignore[arg-type]

    def fields(self) -> Iterator[Field | OutlinerEye]:
        """Return each field that has been displaced."""
        return chain(self.shown, *(each.fields for each in self._displaced))

    def tracks(self) -> Iterator[tuple[Field | OutlinerEye, Track]]:
        """Yield each field that has held something other than it does now, with its values."""
        for field, shown in self.shown.items():
            rest = field.get()
            values = [shown.get(frame, rest) for frame in self._frames]
            if values.count(rest) < len(values):
                yield field, values
        displaced = set(self.fields())
        for column, by_frame in self._columns.values():
            poses = np.stack([*by_frame.values()], axis=1)
            is_still = (poses == poses[:, :1]).all(axis=(1, 2)).tolist()
            for binding, track, holds in zip(column.bindings, poses, is_still, strict=True):
                field = binding.fields[0]
                if field in displaced and not (holds and (track[0] == field.get()).all()):
                    yield field, track
