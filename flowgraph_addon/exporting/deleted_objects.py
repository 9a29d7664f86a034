"""Exports a scene as Blender shows it, where a pointer of ours keeps a deleted object alive.

The stock exporter would write such an object if it has a parent, and otherwise lose its children.
"""

import bpy
from bpy.types import Object

from ..scene_map.blocks import BAKED, TEMPORARY
from ..scene_map.dependencies import deleted_supports
from .stock import StockTree


class DeletedObjects:
    """Links the deleted objects that others hang on, in temporary collections."""

    def __init__(self) -> None:
        holders = (*bpy.data.collections, *(each.collection for each in bpy.data.scenes))
        self._linked = {each for h in holders if h and not h.get(BAKED) for each in h.objects}
        self._supports = deleted_supports(self._linked, self._linked)
        for support, user in self._supports.items():
            holder = bpy.data.collections.new(support.name)
            holder[TEMPORARY] = True
            holder.objects.link(support)
            for home in user.users_collection:
                if not (home.library or home.override_library):
                    home.children.link(holder)

    def drop_from(self, tree: StockTree) -> None:
        """Leave out deleted and baked objects, but for an armature that still deforms something."""
        for node in tree.nodes.values():
            if (
                isinstance(each := node.blender_object, Object)
                and each.original not in self._linked
            ):
                is_supporting = each.original in self._supports
                if (each.parent or is_supporting) and not (is_supporting and each.pose):
                    node.keep_tag = False
