"""How a scene's frames map to the seconds of a run."""

import sys
from typing import Any, NamedTuple

import bpy

_saved_starts: dict[int, int] = {}


class Clock(NamedTuple):
    start: int
    """The frame at time zero."""
    fps: float

    @classmethod
    def of(cls, scene: Any) -> "Clock":
        start = _saved_starts.get(scene.session_uid, scene.frame_start)
        return cls(start, scene.render.fps / scene.render.fps_base)

    def seconds(self, frame: float) -> float:
        return max(frame - self.start, 0) / self.fps

    def frame(self, seconds: float) -> float:
        return self.start + seconds * self.fps


def note_saved_starts() -> None:
    """`blender -b file -s 100 -a` renders a later part by changing the start frame once the file
    is open. That must not move time zero.
    """
    own = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if bpy.app.background and ("-s" in own or "--frame-start" in own):
        _saved_starts.update({scene.session_uid: scene.frame_start for scene in bpy.data.scenes})
