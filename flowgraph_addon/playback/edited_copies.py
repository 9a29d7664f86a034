"""Saves the user's edits to the temporary copies that Play shows in place of their data.

Blender's editors show the active object's material, light or node tree, which may be such a copy.
When the copies go, a changed value is given to the original. A copy with other edits is kept.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, NodeTree, Object

from .. import file_state
from ..bindings import authored_values
from ..bindings.fields import GONE, Field, FieldValue
from ..nodes.typed_api import given
from ..scene_map.blocks import ORIGINAL, TEMPORARY
from ..scene_map.dependencies import data_of

KINDS = {"MATERIAL": "materials", "LIGHT": "lights", "CAMERA": "cameras", "NODETREE": "node_groups"}
KEPT = "{} (edited in Play)"
UNEDITABLE = {*ID.bl_rna.properties.keys(), *bpy.types.Node.bl_rna.properties.keys()} - {"mute"}
"""Names, and what only arranges or selects a node."""


class Address(NamedTuple):
    """A value in a data-block, in terms that hold for its copies too."""

    path: str
    attribute: str


class Contents(NamedTuple):
    """What the user can edit in a data-block."""

    values: dict[Address, FieldValue]
    structure: set[tuple[object, ...]]
    """Its nodes, their links, and the data-blocks that they use."""


@dataclass
class WatchedCopies:
    """By type and id, the copies that the active object has had, as they were at first."""

    contents: dict[tuple[str, int], Contents] = field(default_factory=dict)


_watched = file_state.part(WatchedCopies)


def watch(active: Object | None) -> None:
    """Note how an object's copies are, before the user can edit them."""
    trees = (getattr(each, "node_group", None) for each in active.modifiers) if active else ()
    for block in (*(data_of(active) if active else ()), *filter(None, trees)):
        key = block.id_type, block.session_uid
        if block.get(TEMPORARY) and block.id_type in KINDS and key not in _watched.contents:
            _watched.contents[key] = _contents(block)


def restore_scene() -> None:
    """Undo whatever any play has done to the open file, but for what the user has edited."""
    for (kind, uid), before in _watched.contents.items():
        blocks = {each.session_uid: each for each in getattr(bpy.data, KINDS[kind])}
        if (copy := blocks.get(uid)) and copy.get(TEMPORARY):
            _save_edits(copy, blocks.get(copy.get(ORIGINAL)), before)
    _watched.contents.clear()
    authored_values.restore_all()


def _save_edits(copy: ID, original: ID | None, before: Contents) -> None:
    now = _contents(copy)
    edits = {at: value for at, value in now.values.items() if before.values.get(at, value) != value}
    taken = [_give(original, at, before.values[at], value) for at, value in edits.items()]
    if not all(taken) or now.structure != before.structure:
        _keep(copy, (original or copy).name)


def _give(original: ID | None, at: Address, old: FieldValue, new: FieldValue) -> bool:
    """Change a value in an original, unless the copy had moved or replaced it. Say whether."""
    with suppress(*GONE):
        own = Field(original, at.attribute, path=at.path)
        if own.get() == old and not own.owner().id_data.library:
            own.set(new)
            return True
    return False


def _keep(copy: ID, name: str) -> None:
    for each in (copy, *(tree for _, tree in _trees(copy))):
        each.pop(TEMPORARY, None)
    copy.name, copy.use_fake_user = KEPT.format(name), True
    message = f"Play showed a copy of {name}. Your edits to it are kept as {copy.name}."
    print(f"Flowgraph: {message}")
    if bpy.context.window and bpy.context.window_manager and not bpy.app.background:
        bpy.context.window_manager.popup_menu(
            lambda menu, _: given(menu.layout).label(text=message, translate=False), icon="INFO"
        )


def _contents(block: ID) -> Contents:
    found, owners = Contents({}, set()), list[tuple[str, Any]]([("", block)])
    for prefix, tree in _trees(block):
        for node in tree.nodes:
            owners += [(prefix + each.path_from_id(), each) for each in (node, *node.inputs)]
            owners += [(prefix + each.path_from_id(), each) for each in node.outputs[:1]]
        found.structure.update((prefix, each.name) for each in tree.nodes)
        ends = ((each.from_socket, each.to_socket) for each in tree.links)
        found.structure.update((prefix, a.path_from_id(), b.path_from_id()) for a, b in ends)
    played = set(_played(block))
    for path, owner in owners:
        for name, value in _settings(owner):
            if isinstance(value, ID) or value is None:
                found.structure.add((path, name, value and value.session_uid))
            elif (owner.as_pointer(), name) not in played:
                found.values[Address(path, name)] = value
    return found


def _played(block: ID) -> Iterator[tuple[int, str]]:
    """Yield the owner's address and the name of each property that a graph has changed."""
    for each in authored_values.recorded_on(block) if not isinstance(block, NodeTree) else ():
        with suppress(*GONE):
            yield each.owner().as_pointer(), each.attribute


def _trees(owner: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a block's node tree and the temporary groups in it, each with the start of its path."""
    is_tree = isinstance(owner, NodeTree)
    if tree := owner if is_tree else getattr(owner, "node_tree", None):
        prefix += "" if is_tree else "node_tree."
        yield prefix, tree
        for node in tree.nodes:
            if getattr(node, "node_tree", None) and node.node_tree.get(TEMPORARY):
                yield from _trees(node, f"{prefix}{node.path_from_id()}.")


def _settings(owner: Any) -> Iterator[tuple[str, FieldValue]]:
    properties = owner.bl_rna.properties
    if isinstance(owner, bpy.types.NodeSocket):
        names = ["default_value"] if "default_value" in properties else []
    else:
        own = (e for e in properties if not (e.is_readonly or e.is_runtime))
        names = [e.identifier for e in own if e.identifier not in UNEDITABLE]
    for name in names:
        value = getattr(owner, name)
        yield name, value[:] if getattr(properties[name], "is_array", False) else value
