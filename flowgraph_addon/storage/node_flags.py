"""The visible, selectable and hoverable flags of objects and bones.

Each flag is stored on its own object or pose bone, and so follows renaming, duplicating, appending
and deleting. docs/architecture.md describes the format.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field

import bpy

from ...core.scene.model import VISIBLE
from ..bindings.fields import OutlinerEye
from ..scene_map.dependencies import has_driven_visibility

PROPERTY, FORMAT = "flowgraph_flags", 1
Owner = bpy.types.Object | bpy.types.PoseBone
"""What a glTF node has become in Blender."""


@dataclass
class StoredFlags:
    """The flags of one object or pose bone."""

    values: dict[str, bool] = field(default_factory=dict)
    """By flag, the node's own value, if it has that extension."""
    required: list[str] = field(default_factory=list)
    """The flags whose extensions its file required."""
    follows_hide_render: bool = False
    """Whether disabling the object in renders makes its node invisible."""
    is_apart: bool = False
    """Whether it is a skinned mesh that does not inherit the flags of its armature."""


def properties() -> list[tuple[type[Owner], str, object]]:
    """Return the owner, name and definition of the properties that hold the flags."""
    about = "The glTF node flags that it was imported with"
    return [
        (owner, PROPERTY, bpy.props.StringProperty(description=about, options={"HIDDEN"}))
        for owner in (bpy.types.Object, bpy.types.PoseBone)
    ]


def has_flags(owner: Owner) -> bool:
    return bool(getattr(owner, PROPERTY))


def read(owner: Owner) -> StoredFlags:
    """Return the flags of an object or bone. Damaged ones, or a newer format, count as none."""
    with suppress(ValueError, TypeError):
        stored = {**json.loads(getattr(owner, PROPERTY) or "{}")}
        if stored.pop("format", None) == FORMAT:
            return StoredFlags(**stored)
    return StoredFlags()


def write(owner: Owner, flags: StoredFlags) -> None:
    """Replace the flags stored on an object or bone."""
    setattr(owner, PROPERTY, json.dumps({"format": FORMAT, **asdict(flags)}))


def allows(owner: Owner | None, flag: str) -> bool:
    """Whether a flag is on for an object or bone, and for all that is above it."""
    return all(_current_value(each, flag) for each in ancestry(owner))


def own_value(owner: Owner, flag: str) -> bool:
    """Return a node's own flag. Below an invisible node all is hidden, so the stored one counts."""
    if allows(parent_of(owner), flag):
        return _current_value(owner, flag)
    return read(owner).values.get(flag, True)


def change(block: bpy.types.Object, flag: str, is_on: bool, layer: bpy.types.ViewLayer) -> None:
    """Set an object's flag, and show or hide it and its descendants to match."""
    objects = [block, *block.children_recursive] if flag == VISIBLE else []
    owners = {above for each in objects for above in ancestry(each)}
    visible = {each: own_value(each, VISIBLE) for each in owners} | {block: is_on}
    store_value(block, flag, is_on)
    for each in objects:
        if visible[each] != read(each).values.get(VISIBLE, True):
            store_value(each, VISIBLE, visible[each])
        show(each, all(visible[above] for above in ancestry(each)), layer)


def store_value(owner: Owner, flag: str, is_on: bool) -> None:
    """Store one flag, without showing or hiding anything."""
    flags = read(owner)
    flags.values[flag] = is_on
    write(owner, flags)


def show(block: bpy.types.Object, is_shown: bool, layer: bpy.types.ViewLayer) -> None:
    """Show or hide an object in renders and the viewport. Visibility does not apply to cameras."""
    if block.type != "CAMERA":
        flags = read(block)
        flags.follows_hide_render = True
        write(block, flags)
        block.hide_render = not is_shown
        assert isinstance(layer.id_data, bpy.types.Scene)
        OutlinerEye(block, layer.id_data, layer.name).set(not is_shown)


def parent_of(owner: Owner) -> Owner | None:
    """Return the object or bone that stands for a node's parent, or None."""
    if isinstance(owner, bpy.types.PoseBone):
        armature = owner.id_data
        assert isinstance(armature, bpy.types.Object)
        return owner.parent or armature
    if owner.parent and owner.parent.pose and owner.parent_type == "BONE":
        return owner.parent.pose.bones.get(owner.parent_bone) or owner.parent
    return None if is_apart(owner) else owner.parent


def is_apart(block: bpy.types.Object) -> bool:
    """Whether an object is the child of its armature only because Blender's importer made it so."""
    return bool(block.parent and block.parent.pose and read(block).is_apart)


def ancestry(owner: Owner | None) -> Iterator[Owner]:
    """Yield an object or bone, and then its parents."""
    while owner is not None:
        yield owner
        owner = parent_of(owner)


def _current_value(owner: Owner, flag: str) -> bool:
    """Return a flag's stored value, or for visibility what Disable in Renders says of it."""
    flags = read(owner)
    follows = flag == VISIBLE and flags.follows_hide_render
    if follows and isinstance(owner, bpy.types.Object) and not has_driven_visibility(owner):
        return not owner.hide_render
    return flags.values.get(flag, True)
