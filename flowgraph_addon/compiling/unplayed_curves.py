"""Finds what Actions and constraints do that a file cannot."""

from collections.abc import Iterable, Iterator

from bpy.types import ID, Object

from ...core import Diagnostic
from ...core.scene.model import ANIMATIONS, NODES
from ..bindings import fcurves
from .scene_mapper import SceneMapper

SHAPE_KEY_SETTINGS = {"eval_time": "absolute shape keys", "mute": "the Mute setting"}


def unplayed_curves(mapper: SceneMapper) -> Iterator[Diagnostic]:
    """Yield a warning for each Action that reshapes a surface as a file cannot."""
    for index, clip in mapper.clips.items():
        for block, assignment in clip.users.items():
            paths = (each.data_path for each in fcurves.action_curves(assignment) or ())
            if what := next(filter(None, (_unplayable(block, each) for each in paths)), None):
                message = (
                    f"{assignment.action.name} animates {what} of {block.name}, which a file "
                    "cannot. Use relative shape keys or an armature."
                )
                yield Diagnostic("not-shown", "warning", message, f"{ANIMATIONS}/{index}")


def hidden_children(mapper: SceneMapper) -> Iterator[Diagnostic]:
    """Yield a warning for each Action that hides an object, but in Blender not its children."""
    for index, clip in mapper.clips.items():
        scope = mapper.scopes[clip.instance]
        for block, assignment in clip.users.items():
            curves = fcurves.action_curves(assignment)
            if not (isinstance(block, Object) and curves and curves.find("hide_render")):
                continue
            seen = (e for e in scope.children.get(block, ()) if scope.is_seen(e))
            staying = (e for e in seen if "hide_render" not in fcurves.animated_paths(e))
            if child := next((each for each in staying if not each.hide_render), None):
                message = (
                    f"{assignment.action.name} hides {block.name}, and so also its child "
                    f"{child.name}, as a file must. Parent both to an Empty to keep that in view."
                )
                yield Diagnostic("not-shown", "warning", message, f"{ANIMATIONS}/{index}")


def is_beside_shape(path: str) -> bool:
    """Whether a property of a mesh or curve leaves its shape alone."""
    return path.startswith(("[", "eval_time"))


def _unplayable(block: ID, path: str) -> str:
    """Return what to call a property, if a file cannot animate it and it changes a shape."""
    if block.id_type in ("MESH", "CURVE"):
        return "" if is_beside_shape(path) else "the shape"
    if block.id_type == "KEY":
        return SHAPE_KEY_SETTINGS.get(path.rpartition(".")[2], "")
    return "a modifier" if path.startswith("modifiers[") else ""


def lost_shear(mapper: SceneMapper, nodes: Iterable[int]) -> Iterator[Diagnostic]:
    """Yield a warning for each object, or one bone of it, whose pose would need shear."""
    for index in {mapper.map.nodes[each].carrier: each for each in nodes}.values():
        name = mapper.nodes.holder(index).name
        message = (
            f"An Action shears {name}, which a body cannot be. Apply the uneven scale above it."
            if mapper.map.nodes[index].stretch
            else f"A constraint shears {name}, which a file cannot. "
            "Give what it follows the same scale on all axes."
        )
        yield Diagnostic("not-shown", "warning", message, f"{NODES}/{index}")
