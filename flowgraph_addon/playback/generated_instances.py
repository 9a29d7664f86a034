"""Shows what particles or Geometry Nodes instance as a file has it: as still objects."""

from typing import Any

import bpy
from bpy.types import ID, Object, Scene

from ..scene_map.blocks import TEMPORARY


def copy_instances(owner: Object, scene: Scene, only_particles: bool) -> Object | None:
    """Return a temporary child that shows an object's instances as they are now, if it has any."""
    depsgraph, to_owner = bpy.context.evaluated_depsgraph_get(), owner.matrix_world.inverted_safe()
    own: dict[int, ID] = {}
    found = []
    for each in depsgraph.object_instances:
        shown: Any = each.object
        is_own = each.parent and each.parent.original == owner and shown.type in ("MESH", "LIGHT")
        if is_own and (each.particle_system or not only_particles):
            if (key := shown.data.as_pointer()) not in own:
                own[key] = _still_data(shown)
            found.append((shown.name, own[key], to_owner @ each.matrix_world))
    if not found:
        return None
    collection = _temporary(bpy.data.collections.new(owner.name))
    for name, data, matrix in found:
        copy = _temporary(bpy.data.objects.new(name, data))
        copy.matrix_basis = matrix
        collection.objects.link(copy)
    holder: Object = _temporary(bpy.data.objects.new(f"{owner.name} Instances", None))
    holder.instance_type, holder.instance_collection = "COLLECTION", collection
    holder.parent, holder.hide_select, holder.empty_display_size = owner, True, 0
    _hide_with(holder, owner)
    assert scene.collection
    scene.collection.objects.link(holder)
    return holder


def _still_data(evaluated: Any) -> ID:
    is_light = evaluated.type == "LIGHT"
    data: ID = evaluated.original.data if is_light else bpy.data.meshes.new_from_object(evaluated)
    return data if is_light else _temporary(data)


def _temporary(block: Any) -> Any:
    block[TEMPORARY] = True
    return block


def _hide_with(holder: Any, owner: Object) -> None:
    for name in ("hide_viewport", "hide_render"):
        driver = holder.driver_add(name).driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id, target.data_path = owner, "hide_render"
