"""Exports a scene as Blender shows it, where a pointer of ours keeps a deleted object alive.

The stock exporter would write such an object if it has a parent, and otherwise lose its children.
"""

from math import isclose

import bpy
from bpy.types import Object

from ..bindings import authored_values
from ..bindings.fields import Field
from ..compiling import overrides
from ..scene_map.blocks import TEMPORARY, instanced_collection
from ..scene_map.copying import temporary_copy
from ..scene_map.dependencies import deleted_supports, linked_objects
from . import stock
from .stock import StockNode, StockTree


class DeletedObjects:
    """Links the deleted objects that others hang on, in temporary collections."""

    def __init__(self) -> None:
        self._linked = linked_objects()
        self._supports = deleted_supports(self._linked, self._linked)
        deleted = (each for each in bpy.data.objects if each not in self._linked)
        instancers = filter(instanced_collection, deleted)
        authored_values.override((Field(each, "instance_type"), "NONE") for each in instancers)
        overrides.hold_still(self._supports)
        for support, user in self._supports.items():
            _stop_morphing(support)
            holder = bpy.data.collections.new(support.name)
            holder[TEMPORARY] = True
            holder.objects.link(support)
            for home in user.users_collection:
                if not (home.library or home.override_library):
                    home.children.link(holder)

    def drop_from(self, tree: StockTree) -> None:
        """Leave out deleted and baked objects, but for those that the exporter cannot do without.

        An armature still deforms its skins, only a bone's own child leads to those below it, and
        a stretched parent can shear its children.
        """
        for node in tree.nodes.values():
            each = node.blender_object
            if not isinstance(each, Object) or each.original in self._linked:
                continue
            if each.original not in self._supports:
                node.keep_tag = node.keep_tag and not each.parent
            elif not (each.pose or each.parent_type == "BONE" or _is_stretched(each)):
                node.keep_tag = False

    def drop_actions(self, own: Object, found: object) -> None:
        """Keep the exporter from animating a deleted object, as it would with a muted NLA strip."""
        if own.original in self._supports:
            stock.drop_actions(found, {each.session_uid for each in bpy.data.actions})

    def empty(self, node: StockNode, own: Object) -> None:
        """Take the mesh, camera and light off the node of a deleted object that had to stay."""
        if own.original in self._supports:
            node.mesh = node.camera = None
            (node.extensions or {}).pop("KHR_lights_punctual", None)


def _stop_morphing(each: Object) -> None:
    """Keep the exporter from animating the shape keys of a node that will have no mesh."""
    keys = getattr(each.data, "shape_keys", None)
    if each.data and keys and keys.animation_data:
        copy = temporary_copy(each.data)
        copy.shape_keys.animation_data_clear()
        authored_values.override([(Field(each, "data"), copy)])


def _is_stretched(each: Object) -> bool:
    lengths = [abs(part) for part in each.matrix_world.to_scale()[:]]
    return not isclose(min(lengths), max(lengths), rel_tol=1e-4)
