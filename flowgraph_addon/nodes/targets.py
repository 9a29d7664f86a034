"""Goes between Blender's data-blocks and the targets that plain trees name."""

import bpy
from bpy.types import ID

from ...core.authoring.model import Target

REMOVED = 0
"""The id of a target whose data-block is gone from the file. No data-block has it."""


def target_of(block: ID, bone: str = "") -> Target:
    """Return the target for an object, material, Action, light, camera or collection."""
    return Target(block.id_type.lower(), block.session_uid, block.name, bone)


def block_of(target: Target) -> ID | None:
    """Return the data-block that a target names, unless it is gone from the file."""
    blocks = getattr(bpy.data, f"{target.kind}s")
    named: ID | None = blocks.get(target.name)
    if named is not None and named.session_uid == target.id:
        return named
    return next((each for each in blocks if each.session_uid == target.id), None)


def is_deleted(block: ID) -> bool:
    """Whether the user has deleted an object that a pointer keeps in the file."""
    if not isinstance(block, bpy.types.Object):
        return block.is_missing
    scene = bpy.context.scene
    is_in_scene = scene is not None and scene.objects.get(block.name) == block
    return not (is_in_scene or block.users_collection)
