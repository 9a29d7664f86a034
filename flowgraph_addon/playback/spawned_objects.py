"""Shows what a graph spawns as objects, which last only as long as the played pose."""

from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix, Quaternion

from ...core.runtime.state import State
from ..bindings.binding import BindingContext
from ..bindings.fields import GONE
from ..compiling.format_adapter import FormatAdapter, SpawnedPose
from ..nodes.typed_api import given
from ..scene_map.blocks import TEMPORARY
from ..scene_map.copying import clear_own_data


class SpawnedCopy(NamedTuple):
    """A spawned instance, with the object that it copies and the collection that it is in."""

    id: int
    original: Object
    collection: Collection


class SpawnedObjects:
    """Keeps one temporary object for each instance that a graph has spawned."""

    def __init__(self, bound: BindingContext, adapter: FormatAdapter, holder: int) -> None:
        """`holder` is the id of the collection that the objects go into."""
        self._collection = bound.blocks.get(holder)
        self._context, self._adapter = bound, adapter
        self._shown: dict[int, tuple[SpawnedPose, Object | None]] = {}
        """By instance: what is shown of it, and its object, if it could have one."""

    def show(self, state: State) -> bool:
        """Add, move and remove objects to match a state. Return whether anything changed."""
        wanted, shown = {each.id: each for each in self._adapter.spawned(state)}, self._shown
        if not (wanted or shown):
            return False
        stale = [
            i
            for i, (was, _) in shown.items()
            if i not in wanted or wanted[i].template != was.template
        ]
        if gone := [block for _, block in map(shown.pop, stale) if _exists(block)]:
            bpy.data.batch_remove(gone)
        changed = [each for i, each in wanted.items() if i not in shown or shown[i][0] != each]
        space = self._context.space()
        for each in changed:
            block = shown[each.id][1] if each.id in shown else self._copy(each.template)
            shown[each.id] = each, block
            if _exists(block):
                x, y, z, w = each.rotation
                pose = Matrix.LocRotScale(each.translation, Quaternion((w, x, y, z)), each.scale)
                block.matrix_basis = space @ pose @ space.inverted()
        return bool(stale or changed)

    def shown(self) -> Iterator[tuple[SpawnedCopy, Object]]:
        """Yield each instance that has an object, with that object."""
        for each, block in self._shown.values():
            if _exists(block) and (original := self._original(each.template)):
                yield SpawnedCopy(each.id, original, self._collection), block

    def _original(self, template: int) -> Object | None:
        return self._context.carrier(template)

    def _copy(self, template: int) -> Object | None:
        """Return a temporary copy of a node's object, or None if the node has none."""
        if (original := self._original(template)) is None:
            return None
        block = plain_copy(original, self._collection)
        block[TEMPORARY] = block.hide_select = True
        return block


def plain_copy(original: Object, collection: Collection) -> Object:
    """Add a copy of an object to a collection, without parent, animation or constraints."""
    block = given(original.copy())
    clear_own_data(block)
    for adapter in FormatAdapter.every():
        adapter.clear_copy(block)
    block.parent = None
    block.hide_render = block.hide_viewport = False
    block.animation_data_clear()
    block.constraints.clear()
    collection.objects.link(block)
    return block


def _exists(block: Object | None) -> TypeGuard[Object]:
    """Whether there is an object, and the user has not deleted it."""
    try:
        return bool(block and block.name)
    except GONE:
        return False
