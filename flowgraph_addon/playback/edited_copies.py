"""Saves the user's edits to the temporary copies that Play shows in place of their data.

Blender's editors show the active object's material, light or node tree, which may be such a copy.
When the copies go, a changed value is given to the original. A copy with other edits is kept.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
from bpy.types import ID, Object

from .. import file_state
from ..bindings.fields import GONE, Field, FieldValue
from ..nodes.typed_api import given
from ..scene_map.blocks import ORIGINAL, TEMPORARY
from ..scene_map.dependencies import data_of
from .block_contents import Address, Contents, contents_of, trees_of

KINDS = {"MATERIAL": "materials", "LIGHT": "lights", "CAMERA": "cameras", "NODETREE": "node_groups"}
KEPT = "{} (edited in Play)"


@dataclass
class WatchedCopies:
    """By type and id, the copies that the active object has had, as they were at first."""

    contents: dict[tuple[str, int], Contents] = field(default_factory=dict)


_watched = file_state.part(WatchedCopies)


def watch(active: Object | None) -> None:
    """Note the contents of the copies that the active object shows, before they are edited."""
    trees = (getattr(each, "node_group", None) for each in active.modifiers) if active else ()
    for block in (*(data_of(active) if active else ()), *filter(None, trees)):
        key = block.id_type, block.session_uid
        if block.get(TEMPORARY) and block.id_type in KINDS and key not in _watched.contents:
            _watched.contents[key] = contents_of(block)


def pinned_objects() -> Iterator[Object]:
    """Yield each object that a Properties editor is pinned to."""
    windows = given(bpy.context.window_manager).windows
    for area in (area for window in windows for area in window.screen.areas):
        if isinstance(pinned := getattr(area.spaces.active, "pin_id", None), Object):
            yield pinned


def save_edits() -> None:
    """Keep what the user has edited in the copies, which are about to go."""
    for (kind, uid), before in _watched.contents.items():
        blocks = {each.session_uid: each for each in getattr(bpy.data, KINDS[kind])}
        if (copy := blocks.get(uid)) and copy.get(TEMPORARY):
            _save_edits(copy, blocks.get(copy.get(ORIGINAL)), before)
    _watched.contents.clear()


def _save_edits(copy: ID, original: ID | None, before: Contents) -> None:
    now = contents_of(copy)
    edits = {at: value for at, value in now.values.items() if before.values.get(at, value) != value}
    taken = [_give(original, at, before.values[at], value) for at, value in edits.items()]
    if not all(taken) or now.structure != before.structure:
        _keep(copy, (original or copy).name)


def _give(original: ID | None, at: Address, old: FieldValue, new: FieldValue) -> bool:
    """Set a value in an original that is local and has the old one there. Say whether it was."""
    with suppress(*GONE):
        own = Field(original, at.attribute, path=at.path)
        if own.get() == old and not own.owner().id_data.library:
            own.set(new)
            return True
    return False


def _keep(copy: ID, name: str) -> None:
    """Make a temporary copy the user's own, and tell them its name."""
    for each in (copy, *(tree for _, tree in trees_of(copy))):
        each.pop(TEMPORARY, None)
        each.pop(ORIGINAL, None)
    copy.name, copy.use_fake_user = KEPT.format(name), True
    tell(f"Play showed a copy of {name}. Your edits to it are kept as {copy.name}.")


def tell(message: str) -> None:
    """Say something in the console and, if there is a window, in a pop-up."""
    print(f"Flowgraph: {message}")
    if bpy.context.window and bpy.context.window_manager and not bpy.app.background:
        bpy.context.window_manager.popup_menu(
            lambda menu, _: given(menu.layout).label(text=message, translate=False), icon="INFO"
        )
