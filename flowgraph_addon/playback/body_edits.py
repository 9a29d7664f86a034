"""Notices edits of rigid bodies during Play: of their settings, and of what shapes them."""

from collections.abc import Callable, Set
from itertools import cycle, islice

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from ..bodies import fingerprint
from ..bodies.describing import has_physics
from ..bodies.world_collections import world_collections
from ..nodes.typed_api import given
from ..scene_map.blocks import ORIGINAL, TEMPORARY, Blocks
from ..scene_map.coordinates import ancestors
from .body_shapes import SHAPE_KINDS, shape_of, shape_sources

EACH_STEP = 1
"""How many other objects are looked at in a step, besides the active one that panels edit."""


class BodyWatcher:
    """Compares bodies with those that programs were built from. It must not outlast an undo."""

    def __init__(
        self, scene: Scene, played: Callable[[], Set[ID]], earlier: "BodyWatcher | None"
    ) -> None:
        """`earlier` has watched the same programs before an undo or a save."""
        self._blocks, self._count = Blocks(), -1
        if earlier:
            self._world: object = earlier._world
            self._members: set[int] = earlier._members
            self._sources: set[int] = earlier._sources
            self._known: dict[int, list[object]] = earlier._known
            self._shapes: dict[int, object] = earlier._shapes
        else:
            self._note(scene, played)
        self._turns = cycle([*self._known])
        self._updated = set(self._shapes if earlier else ())
        """The meshes and the like that may have been edited since the last look."""

    def _note(self, scene: Scene, played: Callable[[], Set[ID]]) -> None:
        self._world, self._members = fingerprint.of_world(scene), _members(scene)
        bodies = [e for e in bpy.data.objects if has_physics(e) and not e.get(TEMPORARY)]
        modified, data = shape_sources(bodies, played)
        read = (each for each in modified if not each.rigid_body)
        placing = dict.fromkeys(one for each in read for one in (each, *ancestors(each)))
        sources = [e for e in placing if not (e.rigid_body or e.get(TEMPORARY) or e in played())]
        self._sources = {each.session_uid for each in sources}
        """What a body's modifiers read, with its parents, if only the user moves that."""
        self._known = {each.session_uid: self._settings(each) for each in (*bodies, *sources)}
        self._shapes = {each.session_uid: shape_of(each) for each in data}

    def note_update(self, depsgraph: Depsgraph) -> None:
        """Call when Blender has updated the scene."""
        if any(map(depsgraph.id_type_updated, SHAPE_KINDS)):  # type: ignore[arg-type]
            uids = (given(given(each.id).original).session_uid for each in depsgraph.updates)
            self._updated.update(filter(self._shapes.__contains__, uids))

    def is_edited(self, scene: Scene) -> bool:
        """Whether an edit is found. One that a script makes to many bodies is found at once."""
        if (count := sum(len(each.objects) for each in world_collections(scene))) != self._count:
            if _members(scene) != self._members:
                return True
            self._count = count
        if self._updated and self._is_reshaped():
            return True
        layer = bpy.context.view_layer
        looked_at: list[Object] = self._blocks.all(islice(self._turns, EACH_STEP))
        looked_at += filter(None, [layer.objects.active if layer else None])
        return self._world != fingerprint.of_world(scene) or any(
            self._settings(each) != self._known.get(each.session_uid, [])
            for each in looked_at
            if not each.get(TEMPORARY)
        )

    def _is_reshaped(self) -> bool:
        updated, self._updated = self._updated, set()
        blocks = (each for kind in SHAPE_KINDS.values() for each in getattr(bpy.data, kind))
        own = (each for each in blocks if each.session_uid in updated)
        return any(shape_of(each) != self._shapes[each.session_uid] for each in own)

    def _settings(self, each: Object) -> list[object]:
        is_source = each.session_uid in self._sources
        found = fingerprint.of_settings(each)
        if is_source or each.rigid_body:
            found += fingerprint.of_modifiers(each)
            found.append(each.data and each.data.get(ORIGINAL, each.data.session_uid))
        return [*found, each.matrix_basis.copy()] if is_source else found


def _members(scene: Scene) -> set[int]:
    objects = (each for listed in world_collections(scene) for each in listed.objects)
    return {each.session_uid for each in objects if not each.get(TEMPORARY)}
