"""Keeps the result of Boolean modifiers as a mesh, while their objects move.

Working it out again from moved objects would round their places. Where two faces coincide, that
is enough to leave a sliver over a hole.
"""

from collections.abc import Sequence
from functools import cache

import bpy
from bpy.types import Mesh, Object, Scene

from ..bindings import authored_values
from ..bindings.fields import Field, switched_off
from ..nodes.typed_api import given
from ..scene_map.blocks import TEMPORARY


def apply_booleans(pairs: Sequence[tuple[Object, Object]], scene: Scene) -> set[Object]:
    """Give some shown objects the mesh that their authored ones have now, and return those.

    That is for objects with a Boolean modifier which are neither deformed nor make instances.
    """
    pairs = [(shown, authored) for shown, authored in pairs if _is_rigid_boolean(authored)]
    if not pairs:
        return set()
    holder = bpy.data.collections.new("Booleans")  # What only an instance showed is not evaluated.
    holder[TEMPORARY] = True
    for each in {authored for _, authored in pairs}:
        holder.objects.link(each)
    given(scene.collection).children.link(holder)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    instancers = {each.parent.original for each in depsgraph.object_instances if each.parent}

    @cache
    def result(each: Object) -> Mesh:
        mesh = bpy.data.meshes.new_from_object(each.evaluated_get(depsgraph))
        mesh[TEMPORARY] = True
        return mesh

    meshes = {
        shown: result(authored)
        for shown, authored in pairs
        if authored not in instancers and authored.evaluated_get(depsgraph).is_evaluated
    }
    bpy.data.collections.remove(holder)
    for each, mesh in meshes.items():
        off = switched_off(each, {*each.modifiers.keys()})
        authored_values.override([*off, (Field(each, "data"), mesh)])
    return {*meshes}


def _is_rigid_boolean(each: Object) -> bool:
    kinds = {modifier.type for modifier in each.modifiers if modifier.show_viewport}
    is_rigid = isinstance(each.data, Mesh) and not each.data.shape_keys and "ARMATURE" not in kinds
    return is_rigid and "BOOLEAN" in kinds
