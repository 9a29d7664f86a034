"""Where objects are when their joints are made: as in Blender, at the start frame."""

from collections.abc import Collection

from bpy.types import Object, Scene
from mathutils import Matrix

from ..scene_map.coordinates import ancestors
from ..scene_map.dependencies import is_object_plain, needed_by
from .evaluation import scene_copy
from .start_frame import start_frame


def start_matrices(scene: Scene, objects: Collection[Object]) -> dict[Object, Matrix]:
    """Return the world matrices of those of some objects that only Blender can place."""
    if not (wanted := [each for each in objects if not _is_fixed(each)]):
        return {}
    with scene_copy(scene, needed_by(wanted), None) as copy:
        copy.go_to(start_frame(scene))
        return {each: copy.evaluated(each).matrix_world.copy() for each in wanted}


def _is_fixed(each: Object) -> bool:
    """Whether its own transform and those of its parents place an object, at any frame."""
    return all(
        is_object_plain(link) and link.parent_type != "BONE" and not link.animation_data
        for link in (each, *ancestors(each))
    )
