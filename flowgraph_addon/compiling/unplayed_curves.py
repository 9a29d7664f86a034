"""Finds the curves of played Actions that change a mesh in a way that a file cannot."""

from collections.abc import Iterator

from bpy.types import Key

from ...core import Diagnostic
from ...core.scene.model import ANIMATIONS
from ..bindings import fcurves
from .scene_mapper import SceneMapper


def unplayed_curves(mapper: SceneMapper) -> Iterator[Diagnostic]:
    """Yield a warning for each Action that keys a modifier, or absolute shape keys."""
    for index, clip in mapper.clips.items():
        for block, assignment in clip.users.items():
            is_key = isinstance(block, Key)
            path, what = (
                ("eval_time", "absolute shape keys") if is_key else ("modifiers[", "a modifier")
            )
            if any(e.data_path.startswith(path) for e in fcurves.action_curves(assignment) or ()):
                message = (
                    f"{assignment.action.name} animates {what} of {block.name}, which a file "
                    "cannot. Use relative shape keys or an armature."
                )
                yield Diagnostic("not-shown", "warning", message, f"{ANIMATIONS}/{index}")
