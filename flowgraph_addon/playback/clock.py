"""How a scene's frames map to the seconds of a run."""

from math import ceil
from typing import NamedTuple

import numpy as np
from bpy.types import Scene

from ..compiling.start_frame import start_frame


class Clock(NamedTuple):
    """Converts between a scene's frames and the seconds of a run.

    A frame is where a keyframe would lie. The playhead, which is the scene's current frame, counts
    rendered pictures. The two differ under Time Stretching.
    """

    start: int
    """The frame at time zero."""
    fps: float
    stretch: float
    """How many frames pass from one playhead to the next."""

    @classmethod
    def of(cls, scene: Scene) -> "Clock":
        """Return the clock of a scene's start frame, frame rate and Time Stretching."""
        start, render = start_frame(scene), scene.render
        return cls(start, render.fps / render.fps_base, render.frame_map_old / render.frame_map_new)

    def seconds(self, frame: float) -> float:
        """Return the time of a run at a frame. It is zero before the start frame."""
        return max(frame - self.start, 0) / self.fps

    def frame(self, seconds: float) -> float:
        """Return the frame, with its fraction, at a time of a run."""
        return self.start + seconds * self.fps

    def playhead(self, frame: float) -> int:
        """Return the first playhead that shows a step which falls at some frame."""
        return whole_frame(frame / self.stretch)

    def keyed_frame(self, playhead: int) -> float:
        """Return the frame at which Blender reads keyframes for a playhead, as it rounds that."""
        return float(np.float32(playhead) * np.float32(self.stretch))


def whole_frame(frame: float) -> int:
    """Return the first whole frame at or after a frame."""
    return ceil(frame - 1e-4)
