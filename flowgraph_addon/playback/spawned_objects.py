"""Shows what a graph spawns as objects, which last only as long as the played pose."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeGuard

import bpy
from bpy.types import ID, Collection, Object
from mathutils import Matrix, Quaternion

from ...core.runtime.state import State
from ..bindings import authored_values
from ..bindings.binding import BindingContext
from ..bindings.fields import GONE, Field
from ..compiling.format_adapter import FormatAdapter, SpawnedPose
from ..nodes.typed_api import given
from ..scene_map.blocks import BAKED, TEMPORARY
from ..scene_map.copying import clear_own_data, relink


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
        self._children: dict[int, list[Object]] = {}
        """By instance, the objects below its own."""
        self._family_of = cache(family_of)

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
        families = ((shown.pop(i)[1], *self._children.pop(i, ())) for i in stale)
        if gone := [block for family in families for block in family if _exists(block)]:
            bpy.data.batch_remove(gone)
        changed = [each for i, each in wanted.items() if i not in shown or shown[i][0] != each]
        space = self._context.space()
        for each in changed:
            block = shown[each.id][1] if each.id in shown else self._copy(each)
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

    def objects(self) -> Iterator[Object]:
        """Yield the objects of all instances, with those below them."""
        yield from (block for _, block in self.shown())
        yield from (each for family in self._children.values() for each in family if _exists(each))

    def _original(self, template: int) -> Object | None:
        return self._context.carrier(template)

    def _copy(self, spawned: SpawnedPose) -> Object | None:
        """Return a temporary copy of a template's object, or None if its node has none."""
        if (original := self._original(spawned.template)) is None:
            return None
        block, *self._children[spawned.id] = copy_family(
            self._family_of(original), self._collection
        )
        for each in (block, *self._children[spawned.id]):
            each[TEMPORARY] = each.hide_select = True
        return block


def family_of(original: Object) -> list[Object]:
    """Return an object, and then its descendants that the user has not disabled, parents first."""
    found = [original]
    for parent in found:
        linked = (each for each in parent.children if each.users_collection)
        own = (each for each in linked if not (each.get(TEMPORARY) or each.get(BAKED)))
        found += [e for e in own if not authored_values.authored_value(Field(e, "hide_render"))]
    return found


def copy_family(family: list[Object], collection: Collection) -> list[Object]:
    """Add plain copies of what `family_of` has found to a collection, parented as those are."""
    copies = {each: plain_copy(each, collection) for each in family if _exists(each)}
    for each, copy in copies.items():
        if each.parent in copies:
            copy.parent, copy.parent_type = each.parent, each.parent_type
            copy.parent_bone, copy.matrix_parent_inverse = (
                each.parent_bone,
                each.matrix_parent_inverse,
            )
            relink(copy, dict[ID, ID](copies.items()))
    return list(copies.values())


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
