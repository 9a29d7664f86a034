"""Finds what an Action moves in a scene."""

from typing import Any

from ..bindings import fcurves


def users_of(action: Any, scene: Any) -> list[Any]:
    """The objects, lights, cameras, shape keys and materials that have it."""
    objects = list(scene.objects)
    data = [each.data for each in objects if each.type in ("LIGHT", "CAMERA")]
    keys = [getattr(each.data, "shape_keys", None) for each in objects]
    materials = [slot.material for each in objects for slot in each.material_slots]
    blocks = dict.fromkeys(filter(None, [*objects, *data, *keys, *materials]))
    return [each for each in blocks if fcurves.user_of(each, {action})]


def keyed_bones(action: Any, user: Any) -> list[str]:
    """Of an object that has it."""
    paths = {
        each.data_path for each in fcurves.action_curves(fcurves.user_of(user, {action})) or ()
    }
    bones = user.pose.bones if user.pose else ()
    return [b.name for b in bones if any(path.startswith(b.path_from_id()) for path in paths)]
