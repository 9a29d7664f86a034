"""Keeps the user's edits of what play has set aside, which putting that back would cover.

Those are keys on something whose Action is played, a material that is chosen in place of a
temporary copy, and the rotation mode of a turned object.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

from .. import file_state
from ..bindings import authored_values, fcurves
from ..bindings.fields import GONE, Field
from ..scene_map.blocks import BAKED, TEMPORARY

KEY_SETTINGS = (
    *("interpolation", "easing", "type"),
    *("handle_left_type", "handle_right_type", "handle_left", "handle_right"),
)


@dataclass
class WatchedScene:
    """What the scene was like before the user's edits. Objects and Actions go by their ids."""

    actions: set[int] | None = None
    """Those that the file had when play began, or None if nothing plays."""
    switched_to: set[int] = field(default_factory=set)
    """The materials that play itself may put into a slot."""
    copy_slots: dict[int, list[int]] = field(default_factory=dict)
    """By object that has been active, the slots in which play has shown copies."""
    modes: dict[int, str] = field(default_factory=dict)


_watched = file_state.part(WatchedScene)


def begin(materials: set[int]) -> None:
    """Call when play has set the scene up, with the ids of the materials that it knows."""
    _watched.actions = {each.session_uid for each in bpy.data.actions}
    copies = (each for each in bpy.data.materials if each.get(TEMPORARY))
    _watched.switched_to = materials | {each.session_uid for each in copies}
    if layer := bpy.context.view_layer:
        watch(layer.objects.active)


def watch(active: Object | None) -> None:
    """Note how the active object is, before it is edited."""
    if active and _watched.actions is not None and active.session_uid not in _watched.modes:
        _watched.modes[active.session_uid] = active.rotation_mode
        shown = enumerate(each.material for each in active.material_slots)
        _watched.copy_slots[active.session_uid] = [i for i, e in shown if e and e.get(TEMPORARY)]


@contextmanager
def made_again() -> Iterator[None]:
    """Find the edits, let the authored values be restored, and then make the edits on those."""
    known, _watched.actions = _watched.actions, None
    actions = list(_assigned_actions()) if known is not None else []
    edits = [edit for each in _watched_objects() for edit in _edits_of(each)]
    _watched.modes.clear()
    _watched.copy_slots.clear()
    yield
    for where, value in edits:
        with suppress(*GONE):
            where.set(value)
    for where, own in actions:
        _give_action(where.owner(), own, is_new=own.action.session_uid not in (known or ()))


def _watched_objects() -> list[Object]:
    every = bpy.data.objects if _watched.modes else ()
    return [each for each in every if each.session_uid in _watched.modes]


def _edits_of(each: Object) -> Iterator[tuple[Field, object]]:
    recorded = {(own.attribute, own.path) for own in authored_values.recorded_on(each)}
    before = _watched.modes[each.session_uid]
    is_turned = any(name.startswith("rotation_") and not path for name, path in recorded)
    if is_turned and ("rotation_mode", "") not in recorded and each.rotation_mode != before:
        mode, each.rotation_mode = each.rotation_mode, before  # type: ignore[assignment]
        yield Field(each, "rotation_mode"), mode
    for index in _watched.copy_slots[each.session_uid]:
        chosen = each.material_slots[index].material if index < len(each.material_slots) else None
        is_own = chosen and not (chosen.get(TEMPORARY) or chosen.get(BAKED))
        if chosen and is_own and chosen.session_uid not in _watched.switched_to:
            yield Field(each, "material", path=f"material_slots[{index}]"), chosen


def _assigned_actions() -> Iterator[tuple[Field, fcurves.Assignment]]:
    """Yield the Actions that stand where play has unassigned another."""
    for where in (each for each in authored_values.recorded_actions() if not each.block.library):
        with suppress(*GONE):
            action = where.get()
            is_own = action and not (action.get(TEMPORARY) or action.get(BAKED))
            if is_own and action != authored_values.authored_block(where):
                yield where, fcurves.Assignment(action, getattr(where.owner(), "action_slot", None))


def _give_action(data: Any, own: fcurves.Assignment, is_new: bool) -> None:
    """Move new keys into the authored Action. One that was chosen takes the place of that."""
    authored: Action | None = data.action
    curves = fcurves.action_curves(data) if is_new and authored and authored.is_editable else None
    if curves is None:
        if authored and authored.is_editable:
            authored.use_fake_user = True
        data.action = own.action
        if own.action_slot:
            data.action_slot = own.action_slot
        return
    for curve in fcurves.action_curves(own) or ():
        address = {"data_path": curve.data_path, "index": curve.array_index}
        _copy_keys(curve, curves.find(**address) or curves.new(**address))
    if not own.action.users:
        bpy.data.actions.remove(own.action)


def _copy_keys(source: FCurve, target: FCurve) -> None:
    for key in source.keyframe_points:
        made = target.keyframe_points.insert(*key.co[:], options={"FAST"})
        for name in KEY_SETTINGS:
            setattr(made, name, getattr(key, name))
    target.update()
