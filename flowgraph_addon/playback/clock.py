"""How a scene's frames map to the seconds of a run."""

import sys
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

import bpy
from bpy.types import Scene

from .. import file_state


@dataclass
class SavedStarts:
    """By scene: the start frame that the file was saved with, where the command line changes it."""

    by_scene: dict[int, int] = field(default_factory=dict)


_starts = file_state.part(SavedStarts)


class Clock(NamedTuple):
    """Converts between a scene's frames and the seconds of a run."""

    start: int
    """The frame at time zero."""
    fps: float

    @classmethod
    def of(cls, scene: Scene) -> "Clock":
        """Return the clock of a scene's start frame and frame rate."""
        start = _starts.by_scene.get(scene.session_uid, scene.frame_start)
        return cls(start, scene.render.fps / scene.render.fps_base)

    def seconds(self, frame: float) -> float:
        """Return the time of a run at a frame. It is zero before the start frame."""
        return max(frame - self.start, 0) / self.fps

    def frame(self, seconds: float) -> float:
        """Return the frame, with its fraction, at a time of a run."""
        return self.start + seconds * self.fps


def whole_frame(frame: float) -> int:
    """Return the first whole frame that shows a step which falls at some frame."""
    return ceil(frame - 1e-4)


def note_saved_starts() -> None:
    """Remember each scene's start frame, if the command line is about to change it.

    `blender -b file -s 100 -a` renders a later part by changing the start frame once the file is
    open. That must not move time zero.
    """
    own = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if bpy.app.background and ("-s" in own or "--frame-start" in own):
        _starts.by_scene.update({scene.session_uid: scene.frame_start for scene in bpy.data.scenes})
