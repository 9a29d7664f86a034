"""Tells which collections objects are in. Blender searches the whole file for each answer."""

from collections.abc import Iterable
from functools import cached_property

import bpy
from bpy.types import Collection, Object

from ..bodies.world_collections import world_collections


class ObjectCollections:
    """An index for one piece of work, during which objects change collections only by `move`."""

    def of(self, each: Object) -> list[Collection]:
        """Return an object's collections."""
        if each not in self._by_object:
            self._by_object[each] = list(each.users_collection)
        return self._by_object[each]

    def beside(self, each: Object) -> list[Collection]:
        """Return those of an object's collections that can show a further object too."""
        return [own for own in self.of(each) if _is_editable(own) and own not in self._simulated]

    def move(self, each: Object, wanted: Iterable[Collection]) -> None:
        """Have an object in some collections, and in no others that can be edited."""
        before = self.of(each)
        after = [*wanted, *(own for own in before if not _is_editable(own))]
        for own in (own for own in after if own not in before):
            own.objects.link(each)
        for own in (own for own in before if own not in after):
            own.objects.unlink(each)
        self._by_object[each] = after

    @cached_property
    def _by_object(self) -> dict[Object, list[Collection]]:
        found: dict[Object, list[Collection]] = {each: [] for each in bpy.data.objects}
        tops = filter(None, (each.collection for each in bpy.data.scenes))
        for own in (*bpy.data.collections, *tops):
            for each in own.objects:
                found[each].append(own)
        return found

    @cached_property
    def _simulated(self) -> set[Collection]:
        return {each for scene in bpy.data.scenes for each in world_collections(scene)}


def _is_editable(collection: Collection) -> bool:
    return not (collection.library or collection.override_library)
