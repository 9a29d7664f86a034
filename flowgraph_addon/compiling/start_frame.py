"""The frame at which a run begins."""

import sys
from dataclasses import dataclass, field

import bpy
from bpy.types import Scene

from .. import file_state


@dataclass
class SavedStarts:
    """By scene: the start frame that the file was saved with, where the command line changes it."""

    by_scene: dict[int, int] = field(default_factory=dict)


_starts = file_state.part(SavedStarts)


def start_frame(scene: Scene) -> int:
    """Return a scene's start frame, whichever part of it the command line renders."""
    return _starts.by_scene.get(scene.session_uid, scene.frame_start)


def note_saved_starts() -> None:
    """Remember each scene's start frame, if the command line is about to change it.

    `blender -b file -s 100 -a` renders a later part by changing the start frame once the file is
    open. That must not move time zero.
    """
    own = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    if bpy.app.background and ("-s" in own or "--frame-start" in own):
        _starts.by_scene.update({scene.session_uid: scene.frame_start for scene in bpy.data.scenes})
