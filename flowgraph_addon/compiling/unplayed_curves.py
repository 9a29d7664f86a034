"""Finds what Actions and constraints do to a mesh that a file cannot."""

from collections.abc import Iterable, Iterator

from bpy.types import Key

from ...core import Diagnostic
from ...core.scene.model import ANIMATIONS, NODES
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


def lost_shear(mapper: SceneMapper, nodes: Iterable[int]) -> Iterator[Diagnostic]:
    """Yield a warning for each object, or one bone of it, whose pose would need shear."""
    for index in {mapper.map.nodes[each].carrier: each for each in nodes}.values():
        message = (
            f"A constraint shears {mapper.nodes.holder(index).name}, which a file cannot. "
            "Give what it follows the same scale on all axes."
        )
        yield Diagnostic("not-shown", "warning", message, f"{NODES}/{index}")
