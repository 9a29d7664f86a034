"""Shows what a graph spawns as objects, which last only as long as the played pose."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix, Quaternion

from ...core.runtime.state import State
from ..bindings.binding import BindingContext
from ..bindings.fields import GONE
from ..compiling.format_adapter import FormatAdapter
from ..scene_map.blocks import TEMPORARY
from ..scene_map.copying import clear_own_data


class SpawnedCopy(NamedTuple):
    id: int
    original: Any
    collection: Any


class SpawnedObjects:
    def __init__(self, bound: BindingContext, adapter: FormatAdapter, holder: int) -> None:
        """`holder` is the id of the collection that the objects go into."""
        self._collection = bound.blocks.get(holder)
        self._context, self._adapter = bound, adapter
        self._shown: dict[int, tuple[Any, Any]] = {}
        """By instance: what is shown of it, and its object, if it could have one."""

    def show(self, state: State) -> bool:
        """Says whether anything changed."""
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
                block.color[3] = each.alpha
        return bool(stale or changed)

    def shown(self) -> Iterator[tuple[SpawnedCopy, Any]]:
        """Each instance that has an object, with that object."""
        for each, block in self._shown.values():
            if _exists(block):
                yield (
                    SpawnedCopy(each.id, self._original(each.template), self._collection),
                    block,
                )

    def _original(self, template: int) -> Any:
        return self._context.carrier(template)

    def _copy(self, template: int) -> Any:
        if (original := self._original(template)) is None:
            return None
        block = plain_copy(original, self._collection)
        block[TEMPORARY] = block.hide_select = True
        return block


def plain_copy(original: Any, collection: Any) -> Any:
    """It looks like the original, but nothing moves it."""
    block = original.copy()
    clear_own_data(block)
    for adapter in FormatAdapter.every():
        adapter.clear_copy(block)
    block.parent = None
    block.hide_render = block.hide_viewport = False
    block.animation_data_clear()
    block.constraints.clear()
    collection.objects.link(block)
    return block


def _exists(block: Any) -> bool:
    try:
        return bool(block and block.name)
    except GONE:
        return False
