"""Keeps the user's edits of what play has set aside, which putting that back would cover.

Those are a material that is chosen in place of a temporary copy, a new rotation mode, new names of
bones and shape keys, and an Action that stands where the played one was.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Material, Object

from .. import file_state
from ..bindings import authored_values
from ..bindings.fields import GONE, Field, FieldValue
from ..scene_map.blocks import BAKED, ORIGINAL, TEMPORARY
from .edited_copies import tell

Edit = tuple[Field, FieldValue]


class Before(NamedTuple):
    """An object as it was when it became active."""

    values: list[FieldValue]
    """Those of its `_named_and_turned` fields."""
    copy_slots: dict[int, int]
    """The slots in which play showed copies, each with the material of the mesh there, or 0."""


@dataclass
class WatchedScene:
    """What the scene was like before the user's edits. Data-blocks go by their ids."""

    is_on: bool = False
    switched_to: set[int] = field(default_factory=set)
    """The materials that play itself may put into a slot."""
    objects: dict[int, Before] = field(default_factory=dict)


_watched = file_state.part(WatchedScene)


def begin(materials: set[int]) -> None:
    """Call when play has set the scene up, with the ids of the materials that it switches to."""
    copies = (each for each in bpy.data.materials if each.get(TEMPORARY))
    _watched.is_on, _watched.switched_to = True, materials | {each.session_uid for each in copies}
    if layer := bpy.context.view_layer:
        watch(layer.objects.active)


def watch(active: Object | None) -> None:
    """Note how the active object is, before it is edited."""
    if active and _watched.is_on and active.session_uid not in _watched.objects:
        shown = enumerate(each.material for each in active.material_slots)
        slots = {i: _in_mesh(active, i) for i, each in shown if each and each.get(TEMPORARY)}
        values = [each.get() for each in _named_and_turned(active)]
        _watched.objects[active.session_uid] = Before(values, slots)


@contextmanager
def made_again() -> Iterator[None]:
    """Take the edits back, let the authored values be restored, and make the edits on those."""
    edits: list[Edit] = []
    for each in bpy.data.objects if _watched.objects else ():
        if (before := _watched.objects.get(each.session_uid)) and not each.get(TEMPORARY):
            edits += [*_taken_back(each, before.values), *_chosen_materials(each, before)]
    for where in authored_values.recorded_actions() if _watched.is_on else ():
        with suppress(*GONE):
            _keep_action(where)
    _watched.is_on = False
    _watched.objects.clear()
    yield
    for where, value in edits:
        with suppress(*GONE):
            where.set(value)


def _named_and_turned(each: Object) -> list[Field]:
    """Return the rotation modes of an object and its bones, and the names of bones and shapes."""
    keys = getattr(each.data, "shape_keys", None)
    bones = [f"pose.bones[{index}]" for index in range(len(each.pose.bones) if each.pose else 0)]
    shapes = (f"key_blocks[{index}]" for index in range(len(keys.key_blocks) if keys else 0))
    return [
        *(Field(each, "rotation_mode", path=path) for path in ("", *bones)),
        *(Field(each, "name", path=path) for path in bones),
        *(Field(keys, "name", path=path) for path in shapes),
    ]


def _taken_back(each: Object, before: list[FieldValue]) -> list[Edit]:
    """Undo new names and rotation modes, and return them.

    Blender gives a new name only to the curves of assigned Actions, and converts the played turn.
    """
    fields = _named_and_turned(each)
    if len(fields) != len(before) or each.mode == "EDIT":
        return []
    pairs = [(own, old) for own, old in zip(fields, before, strict=True) if own.get() != old]
    names = {own.get() for own in fields if own.attribute == "name"}
    if any(old in names for own, old in pairs if own.attribute == "name"):
        return []  # They have been reordered.
    edits = [(own, own.get()) for own, _ in pairs]
    for own, old in pairs:
        own.set(old)
    return edits


def _chosen_materials(each: Object, before: Before) -> Iterator[Edit]:
    for index in (index for index in before.copy_slots if index < len(each.material_slots)):
        chosen: Material | None = each.material_slots[index].material
        if chosen and (chosen.session_uid in _watched.switched_to or chosen.get(BAKED)):
            if _in_mesh(each, index) or not (own := before.copy_slots[index]):
                continue
            # Join drops a mesh's material where the object has another.
            chosen = next((e for e in bpy.data.materials if e.session_uid == own), None)
        if chosen:  # The user's copy of one of ours has these marks.
            chosen.pop(TEMPORARY, None)
            chosen.pop(ORIGINAL, None)
        yield Field(each, "material", path=f"material_slots[{index}]"), chosen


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
