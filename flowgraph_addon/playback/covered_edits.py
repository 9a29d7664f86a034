"""Keeps the user's edits of what play has set aside, which putting that back would cover.

Those are a material that is chosen in place of a played one, new names of bones and shape keys, an
Action that stands where the played one was, and leaving the NLA editor's tweak mode.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Material, Object, Scene

from .. import file_state
from ..bindings import authored_values
from ..bindings.fields import GONE, Field, FieldValue
from ..bindings.scene_sync import SceneSync
from ..scene_map.blocks import BAKED, ORIGINAL, TEMPORARY
from .edited_copies import tell

Edit = tuple[Field, FieldValue]
Switched = Mapping[object, list[Material | None]]
"""By the field of a slot, the materials that graphs have switched it to."""


class Before(NamedTuple):
    """An object as it was when it became active."""

    names: list[str]
    """Those of its bones and shape keys."""
    rotation_modes: list[str]
    """Its own, and those of its bones."""
    copy_slots: dict[int, int]
    """The slots in which play showed copies, each with the material of the mesh there, or 0."""
    slot_count: int


@dataclass
class WatchedScene:
    """What the scene was like before the user's edits. Data-blocks go by their ids."""

    syncs: list[SceneSync] | None = None
    """Those of the programs that play, or None while the scene is as authored."""
    copies: set[int] = field(default_factory=set)
    """The materials that play has made."""
    was_tweaking: bool = False
    objects: dict[int, Before] = field(default_factory=dict)


_watched = file_state.part(WatchedScene)


def begin(scene: Scene, syncs: list[SceneSync]) -> None:
    """Call when play has set a scene up for some programs."""
    _watched.syncs, _watched.was_tweaking = syncs, scene.is_nla_tweakmode
    _watched.copies = {each.session_uid for each in bpy.data.materials if each.get(TEMPORARY)}
    if layer := bpy.context.view_layer:
        watch(layer.objects.active)


def watch(active: Object | None) -> None:
    """Note how the active object is, before it is edited."""
    if active and _watched.syncs is not None and active.session_uid not in _watched.objects:
        shown = [each.material for each in active.material_slots]
        slots = {i: _in_mesh(active, i) for i, e in enumerate(shown) if e and e.get(TEMPORARY)}
        names = [each.get() for each in _name_fields(active)]
        _watched.objects[active.session_uid] = Before(names, _modes(active), slots, len(shown))


def has_new_rotation_mode() -> bool:
    """Whether the active object or one of its bones has been given one since play set it up."""
    active = bpy.context.view_layer.objects.active if bpy.context.view_layer else None
    before = _watched.objects.get(active.session_uid) if active else None
    pairs = zip(before.rotation_modes, _modes(active), strict=False) if before and active else ()
    return any(old != new for old, new in pairs)


@contextmanager
def made_again() -> Iterator[None]:
    """Take the edits back, let the authored values be restored, and make the edits on those."""
    edits, switched = list[Edit](), cache(_switched_materials)
    for each in bpy.data.objects if _watched.objects else ():
        if (before := _watched.objects.get(each.session_uid)) and not each.get(TEMPORARY):
            edits += _taken_back(each, before.names)
            edits += _chosen_materials(each, before, switched()) if each.material_slots else ()
    has_left = _watched.was_tweaking and not any(e.is_nla_tweakmode for e in bpy.data.scenes)
    for where in () if _watched.syncs is None else authored_values.recorded_animation():
        if where.attribute == "use_tweak_mode" and has_left:
            edits.append((where, False))
        elif where.attribute == "action":
            with suppress(*GONE):
                _keep_action(where)
    _watched.syncs = None
    _watched.objects.clear()
    yield
    for where, value in edits:
        with suppress(*GONE):
            where.set(value)


def _modes(each: Object) -> list[str]:
    return [holder.rotation_mode for holder in (each, *(each.pose.bones if each.pose else ()))]


def _name_fields(each: Object) -> list[Field]:
    """Return the names of an object's bones and shape keys."""
    keys = getattr(each.data, "shape_keys", None)
    bones = range(len(each.pose.bones) if each.pose else 0)
    shapes = range(len(keys.key_blocks) if keys else 0)
    return [
        *(Field(each, "name", path=f"pose.bones[{index}]") for index in bones),
        *(Field(keys, "name", path=f"key_blocks[{index}]") for index in shapes),
    ]


def _taken_back(each: Object, before: list[str]) -> list[Edit]:
    """Undo new names, and return them. Blender renames only the curves of assigned Actions."""
    fields = _name_fields(each)
    if len(fields) != len(before) or each.mode == "EDIT":
        return []
    pairs = [(own, old) for own, old in zip(fields, before, strict=True) if own.get() != old]
    names = {own.get() for own in fields}
    if any(old in names for _, old in pairs):
        return []  # They have been reordered.
    edits = [(own, own.get()) for own, _ in pairs]
    for own, old in pairs:
        own.set(old)
    return edits


def _switched_materials() -> Switched:
    found = defaultdict[object, list[Material | None]](list)
    for sync in _watched.syncs or ():
        for where, material in sync.switched_materials():
            found[where].append(material)
    return dict(found)


def _chosen_materials(each: Object, before: Before, switched: Switched) -> Iterator[Edit]:
    has_same_slots = len(each.material_slots) == before.slot_count
    by_graphs = [material for materials in switched.values() for material in materials if material]
    for index, slot in enumerate(each.material_slots):
        where = Field(each, "material", path=f"material_slots[{index}]")
        if index not in before.copy_slots and not (has_same_slots and where in switched):
            continue
        chosen: Material | None = slot.material
        is_copy = chosen and (chosen.session_uid in _watched.copies or chosen.get(BAKED))
        if is_copy or chosen in (switched.get(where, ()) if has_same_slots else by_graphs):
            if _in_mesh(each, index) or not (own := before.copy_slots.get(index)):
                continue
            # Join drops a mesh's material where the object has another.
            chosen = next((e for e in bpy.data.materials if e.session_uid == own), None)
        if chosen:  # The user's copy of one of ours has these marks.
            chosen.pop(TEMPORARY, None)
            chosen.pop(ORIGINAL, None)
        yield where, chosen


def _in_mesh(each: Object, slot: int) -> int:
    """Return the id of the user's material that an object's data has in a slot, or 0."""
    found: Material | None = next(iter(getattr(each.data, "materials", ())[slot:]), None)
    return found.session_uid if found and not found.get(TEMPORARY) else 0


def _keep_action(where: Field) -> None:
    """Make room for an Action that play has unassigned, and keep any that stands there now."""
    data: Any = where.owner()
    if data.use_tweak_mode:
        data.use_tweak_mode = False
    action: ID | None = data.action
    if not action or action.get(TEMPORARY) or action.get(BAKED):
        return
    if action != authored_values.authored_block(where):
        if action.is_editable:
            action.use_fake_user = True
        name = where.block.name
        tell(f"{name} has its played Action back. What you keyed or chose is in {action.name}.")
