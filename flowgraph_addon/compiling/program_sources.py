"""Finds what can play in a scene: each imported asset, wherever it occurs, and the behaviours."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Object, Scene

from ...core.authoring.model import Instance, Use
from .. import file_state
from ..nodes import reading
from ..nodes.behaviours import behaviours_of, holders
from ..scene_map.blocks import TEMPORARY, instanced_collection
from ..storage.stored import FORMAT, StoredAsset, all_assets, stored_in
from ..storage.takes import TakeHolder

Instancers = tuple[Object, ...]
"""The objects that instance a collection, outermost first."""


class ProgramSource(NamedTuple):
    """What one program is made from. It must not be kept across an undo."""

    holder: Collection | Scene
    """An imported asset's collection, or the scene for all behaviours in it."""
    instancers: Instancers = ()

    @property
    def uid(self) -> int:
        return self.holder.session_uid

    @property
    def instance(self) -> Instance:
        return tuple(each.session_uid for each in self.instancers)

    @property
    def name(self) -> str:
        return " / ".join(each.name for each in (*self.instancers, self.holder))

    @property
    def settings(self) -> Any:
        """`collection.flowgraph` or `scene.flowgraph`."""
        holder: Any = self.holder
        return holder.flowgraph

    @property
    def stored(self) -> StoredAsset | None:
        """The imported asset; None for the scene's behaviours."""
        return self.settings if isinstance(self.holder, Collection) else None

    def takes(self, scene: Any, may_add: bool = False) -> TakeHolder:
        """Return its takes. The scene keeps those of a linked or instanced asset."""
        settings: TakeHolder = self.settings
        if not (self.instancers or self.holder.library or self.holder.override_library):
            return settings
        outermost, *nested = self.instancers or (None,)
        name = "/".join(each.name for each in nested if each)
        kept = scene.flowgraph.instance_takes
        key = self.holder, outermost, name
        settings = next((e for e in kept if (e.asset, e.instancer, e.name) == key), settings)
        if may_add and self.stored and settings == self.settings:
            settings = added = kept.add()
            added.asset, added.instancer, added.name = key
        return settings


def sources_in(scene: Scene) -> list[ProgramSource]:
    """Return the source of each program of a scene, whether it is switched on or not."""
    found, has_behaviours = [], bool(reading.uses_of(scene))
    for instancers, collection, objects in _scopes(scene):
        inside = dict.fromkeys([collection, *collection.children_recursive])
        assets = (each for each in inside if stored_in(each) and not _is_deleted(each, objects))
        found += [ProgramSource(each, instancers) for each in assets]
        has_behaviours = has_behaviours or any(map(_has_behaviours, objects))
    return [*found, ProgramSource(scene)] if has_behaviours else found


@dataclass
class KnownSources:
    """The sources that were found last, by their ids. Panels ask for them on each redraw."""

    state: object = None
    ids: list[tuple[int, Instance]] = field(default_factory=list)


_known = file_state.part(KnownSources)


def listed_sources(scene: Scene) -> list[ProgramSource]:
    """Return what `sources_in` does, but search again only after `forget_sources`."""
    state = (
        scene.session_uid,
        reading.edit_count(),
        len(bpy.data.objects),
        len(bpy.data.collections),
    )
    if state != _known.state:
        found = sources_in(scene)
        _known.state, _known.ids = state, [(each.uid, each.instance) for each in found]
        return found
    by_uid: dict[int, Any] = {each.session_uid: each for each in (scene, *bpy.data.collections)}
    if any(instance for _, instance in _known.ids):
        by_uid |= {each.session_uid: each for each in bpy.data.objects}
    if not all(by_uid.keys() >= {uid, *path} for uid, path in _known.ids):
        return sources_in(scene)  # A library has been reloaded, and the scene not yet updated.
    return [ProgramSource(by_uid[uid], tuple(by_uid[i] for i in path)) for uid, path in _known.ids]


def forget_sources() -> None:
    """Call when collections, or what instances them, may have changed."""
    _known.state = None


def uses_in(scene: Scene) -> list[Use]:
    """Return the behaviours of a scene, of its objects, and of those in each instance."""
    uses = reading.uses_of(scene)
    for instancers, _, objects in _scopes(scene):
        instance = tuple(each.session_uid for each in instancers)
        uses += reading.uses_of_all(filter(_has_behaviours, objects), instance)
    return uses


def may_hold_deleted_objects() -> bool:
    """Whether the file has an asset or a behaviour, whose pointers keep deleted objects alive."""
    return any(all_assets()) or any(map(behaviours_of, holders()))


def _has_behaviours(each: Any) -> bool:
    return bool(each.flowgraph_behaviours) and not each.get(TEMPORARY)


def _is_deleted(collection: Any, present: Iterable[Object]) -> bool:
    """Whether the user has deleted all the objects that came with an imported asset."""
    stored = collection.flowgraph
    objects = {each.id for each in stored.blocks if isinstance(each.id, Object)}
    has_none = stored.format <= FORMAT and objects.isdisjoint(present)
    return has_none and json.loads(stored.layout)["root"] is not None


def _scopes(scene: Scene) -> Iterator[tuple[Instancers, Collection, list[Object]]]:
    """Yield the scene's collection, and each that is instanced, with its objects."""
    assert scene.collection
    pending: list[tuple[Instancers, Collection]] = [((), scene.collection)]
    for instancers, collection in pending:
        objects = list(collection.all_objects)
        yield instancers, collection, objects
        for each in objects:
            inner = each.instance_collection and _authored_instance(each)
            if inner and each not in instancers and not each.get(TEMPORARY):
                pending.append(((*instancers, each), inner))


def _authored_instance(each: Any) -> Collection | None:
    """Return what an object instances, even while Play shows copies instead."""
    is_replaced = "instance_type" in each.flowgraph_authored
    return each.instance_collection if is_replaced else instanced_collection(each)
