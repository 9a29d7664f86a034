"""Counts the edits to trees and Behaviours lists, and keeps what was read until the next one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy

from ...core.authoring.model import Tree
from .. import file_state


class TreeReading(NamedTuple):
    """A tree as plain data, with what it takes to tell whether that is still true."""

    plain: Tree
    appearance: tuple[object, ...]
    """What Blender changes without calling back: places, labels and the muting of links."""
    groups: dict[str, Tree]
    """Each group that the tree uses, by the name of one node that uses it."""


@dataclass
class EditLog:
    count: int = 0
    pauses: int = 0
    readings: dict[int, TreeReading] = field(default_factory=dict)
    """By the tree's session_uid."""
    groups: dict[int, frozenset[int]] = field(default_factory=dict)
    """By a tree's session_uid, those of the groups that it uses."""


state = file_state.part(EditLog)


def note_edit(block: bpy.types.ID | None) -> None:
    """Record a change to a tree, or to the behaviours of an object or a scene."""
    state.count += 1
    if block is not None:
        state.readings.pop(block.session_uid, None)
        state.groups.pop(block.session_uid, None)


def note_undo() -> None:
    """Record that anything may have changed."""
    state.count += 1
    state.readings.clear()
    state.groups.clear()


def on_edit(owner: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    """The update callback of a property that a compile depends on."""
    note_edit(owner.id_data)


def is_paused() -> bool:
    return state.pauses > 0


@contextmanager
def paused() -> Iterator[None]:
    """Keep sockets from following each of many changes. The caller brings them up to date."""
    state.pauses += 1
    try:
        yield
    finally:
        state.pauses -= 1


@contextmanager
def unnoticed() -> Iterator[None]:
    """Keep changes that alter no tree's meaning from counting as edits."""
    count = state.count
    with paused():
        yield
    state.count = count
